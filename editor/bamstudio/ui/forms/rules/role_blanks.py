"""This module lays out a rule's roles of one kind as blanks, such as "Resolved or Closed"."""

from collections.abc import Iterator
from functools import partial

from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.structure import remove
from bamstudio.editing.rules.roles import activity_operands, choose_source, read_role
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind
from bamstudio.ui.forms.rules import parts
from bamstudio.ui.forms.rules.condition_blanks import ConditionBlanks
from bamstudio.ui.forms.rules.parts import Blank, Clause, Option, RuleState
from bamstudio.ui.kit.icons import IconStyle, icon_style_of

_ACTIVITY = IconStyle("play-circle-outline", "#2a9657")


class RoleBlanks:
    """This class builds a blank for each role of a kind, with its condition, and one that adds a role."""

    def __init__(self, state: RuleState, kind: Kind) -> None:
        self._state, self._kind = state, kind
        self._roles = state.rule.of_kind(kind)

    def clause(self, hint: str) -> Clause:
        clause, label, count = Clause(), self._kind.label, len(self._roles)
        for position, role in enumerate(self._roles):
            clause.parts += ["or"] if position else []
            self._add_role(clause, position, role)
        options = partial(self._source_options, count)
        if self._roles:
            last = Blank(self._key(count), f"Add to {label}", "", options, style=parts.ADD)
        else:
            is_required = self._kind in rule_kinds.NEEDED_ROLES.get(self._state.rule.kind, ())
            last = Blank(self._key(0), label, "", options, hint=hint, is_required=is_required)
        clause.parts.append(last)
        return clause

    def _key(self, position: int) -> str:
        return f"{self._kind.tag}/{position}"

    def _add_role(self, clause: Clause, position: int, role: Element) -> None:
        state, key = self._state, f"{self._key(position)}/if"
        source, reading = state.analysis.target(role), read_role(role, state.analysis, state.logs)
        is_expression = reading.condition is None or parts.expression_key(key) in state.opened
        activity, hidden = ("", 0) if is_expression else reading[1:]
        has_more = reading.condition is None or len(reading.condition.comparisons) > hidden
        shows_condition = has_more or is_expression or f"{key}/{hidden}" in state.opened
        removal = partial(_remove, Place.of(role))

        def options() -> Iterator[Option]:
            yield Option("Remove", removal, style=parts.REMOVE)
            if not shows_condition:
                yield Option("Only if…", style=IconStyle("filter-outline"), leads_to=f"{key}/{hidden}")
            yield from self._source_options(position)

        clause.parts.append(
            Blank(
                self._key(position),
                self._kind.label,
                activity or (_name_of(source) if source else role.get(rule_kinds.SOURCE)),
                options,
                Place.of(role, rule_kinds.SOURCE),
                "choose…",
                removal=removal,
                style=_ACTIVITY if activity else icon_style_of(source) if source else None,
            )
        )
        if shows_condition:
            condition = ConditionBlanks(state, role, rule_kinds.ONLY_IF, key, hidden).clause("choose a value…")
            clause.parts += ["if", *condition.parts]
            clause.below += condition.below

    def _source_options(self, position: int) -> Iterator[Option]:
        """Yield the activities and the events, most frequent first, and then the triggers and the other rules."""
        rule, analysis, logs = self._state.rule, self._state.analysis, self._state.logs
        assert self._state.snapshot.project
        looping = {rule, *self._state.snapshot.project.flow.driven_by(rule)}
        inside = [element for element in (rule.context or rule).walk() if element.id and element not in looping]
        activities: list[tuple[int, Element, str]] = []
        events = [(logs.count_of(event, analysis), event, "") for event in inside if event.kind is kinds.INBOUND]
        for _, event, _ in events:
            operand, _ = activity_operands(event, rule, analysis, logs)
            texts = logs.texts_of(operand, analysis) if operand else {}
            activities += ((count, event, text) for text, count in texts.items())
        others = [(0, element, "") for element in inside if element.kind in (kinds.TRIGGER, *rule_kinds.RULES)]
        for group in (activities, events, others):
            for count, source, activity in sorted(group, key=lambda entry: -entry[0]):
                details = [parts.event_count(count) or ("activity" if activity else source.kind.noun)]
                details += [f"as {source.name}"] if activity and len(events) > 1 else []
                details += [f"in {source.context.name}"] if source.context and source.parent is not rule.parent else []
                plan = partial(self._choose, position, Place.of(source), activity)
                style = _ACTIVITY if activity else icon_style_of(source)
                yield Option(activity or _name_of(source), plan, ", ".join(details), style)

    def _choose(self, position: int, source: Place, activity: str, snapshot: ProjectSnapshot) -> Edit:
        assert snapshot.project
        rule, analysis = snapshot.require(self._state.place), snapshot.project.analysis
        return choose_source(rule, self._kind, position, snapshot.require(source), activity, analysis, self._state.logs)


def _name_of(source: Element) -> str:
    return f"a violation of {source.name}" if source.kind in rule_kinds.RULES else source.name


def _remove(role: Place, snapshot: ProjectSnapshot) -> Edit:
    edit = remove(snapshot.require(role))
    edit.label, edit.leads_to = "Remove from the rule", None
    return edit
