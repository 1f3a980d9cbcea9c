"""This module gives each kind of rule its sentence, as lines of words and blanks."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.refactorings.usages import users
from bamstudio.editing.rules import settings
from bamstudio.editing.rules.operands import operands_of
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.expressions.types import Type
from bamstudio.model import fields, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, Kind
from bamstudio.sentences.rule_settings import setting_text
from bamstudio.ui.forms.rules import parts
from bamstudio.ui.forms.rules.condition_blanks import ConditionBlanks
from bamstudio.ui.forms.rules.limit_blanks import LimitBlanks
from bamstudio.ui.forms.rules.parts import Blank, Clause, ExpressionLine, Line, Option, RuleState
from bamstudio.ui.forms.rules.role_blanks import RoleBlanks
from bamstudio.ui.kit.icons import IconStyle, icon_style_of

_Lines = Iterator[Line | ExpressionLine]
_USUAL_WARNINGS = ("50%", "80%", "90%")
_USUAL_TARGETS = ("80%", "90%", "95%", "99%", "100%")
_REPEATS = {"": "once for each case", "true": "each time that it begins anew"}


def lines_of(state: RuleState) -> list[Line | ExpressionLine]:
    """Return the sentence of a rule, with its main clause first."""
    rule, limit = state.rule, LimitBlanks(state)

    def role(kind: Kind, hint: str) -> Clause:
        return RoleBlanks(state, kind).clause(hint)

    def condition(field: Field, hint: str) -> Clause:
        return ConditionBlanks(state, rule, field, field.label).clause(hint)

    main: list[str | Clause]
    further: list[list[str | Clause]] = []
    match rule.kind:
        case rule_kinds.PROMISE:
            start = role(rule_kinds.FROM, "the start of the case")
            main = [role(rule_kinds.UNTIL, "what must happen…"), "within", limit.clause("any time"), "of", start]
            further = [
                ["paused while", condition(rule_kinds.PAUSED_WHILE, "nothing")],
                ["cancelled by", role(rule_kinds.CANCELLED_BY, "nothing"), "and checked", Clause([_repeats(state)])],
            ]
        case rule_kinds.SUSTAINED:
            main = [
                "Never",
                condition(rule_kinds.CONDITION, "which value…"),
                "for longer than",
                limit.clause("how long…"),
            ]
            further = [["all clear when", condition(rule_kinds.CLEARS_WHEN, "that is no longer so")]]
        case rule_kinds.HEARTBEAT:
            main = [role(rule_kinds.ON, "what must keep coming…"), "at least every", limit.clause("how long…")]
        case rule_kinds.REQUIRES:
            earlier = role(rule_kinds.AFTER, "what must come first…")
            main = [role(rule_kinds.ON, "what may happen…"), "only after", earlier, "within", limit.clause("any time")]
        case rule_kinds.FORBIDS:
            main = [
                "Never",
                role(rule_kinds.ON, "what must not happen…"),
                "after",
                role(rule_kinds.AFTER, "the start of the case"),
            ]
            if rule.of_kind(rule_kinds.AFTER) or rule.get(rule_kinds.WITHIN):
                main += ["within", limit.clause("any time")]
        case _:
            main = [
                role(rule_kinds.ON, "what is counted…"),
                "at most",
                _count(state),
                "within",
                limit.clause("the whole case"),
            ]
    if rule.kind in rule_kinds.TIMED_RULES:
        further.append(["counting", Clause([limit.calendar()]), _warning(state)])
    elif rule.get(rule_kinds.WITHIN) or rule.get(rule_kinds.CALENDAR):
        further.append(["counting", Clause([limit.calendar()])])
    further.append(["to be kept", _target(state)])
    return [*_lines("main", main), *(line for clauses in further for line in _lines(str(clauses[0]), clauses))]


def _lines(key: str, clauses: list[str | Clause]) -> _Lines:
    whole = [Clause([clause]) if isinstance(clause, str) else clause for clause in clauses]
    notes = " ".join(filter(None, (clause.note for clause in whole)))
    yield Line(key, [part for clause in whole for part in clause.parts], notes)
    yield from (line for clause in whole for line in clause.below)


def _setting(place: Place, text: str, snapshot: ProjectSnapshot) -> Edit:
    assert place.field
    return set_field(snapshot.require(place), place.field, text)


def _repeats(state: RuleState) -> Blank:
    place = Place.of(state.rule, rule_kinds.REPEATS)
    options = [Option(words, partial(_setting, place, text)) for text, words in _REPEATS.items()]
    text = _REPEATS["true" if state.rule.flag(rule_kinds.REPEATS) else ""]
    return Blank("repeats", rule_kinds.REPEATS.label, text, lambda: options, place)


def _warning(state: RuleState) -> Clause:
    text = settings.warning_text(state.rule)
    blank = _share(Place.of(state.rule, rule_kinds.WARN_AT), "warning", text, _USUAL_WARNINGS, settings.type_warning)
    return Clause(["with a warning at", blank, "of the limit"] if text else ["with", blank])


def _target(state: RuleState) -> Clause:
    text = setting_text(state.rule, rule_kinds.TARGET)
    blank = _share(Place.of(state.rule, rule_kinds.TARGET), "target", text, _USUAL_TARGETS, settings.type_target)
    return Clause(["in at least", blank, "of cases"] if text else ["with", blank])


def _share(place: Place, noun: str, text: str, usual: Sequence[str], plan: Callable[[Element, str], Edit]) -> Blank:
    """Return the blank for a share that a rule may leave out."""
    assert place.field

    def typing(typed: str, snapshot: ProjectSnapshot) -> Edit:
        return plan(snapshot.require(place), typed)

    options = [Option(share, partial(typing, share)) for share in usual]
    options += [Option(f"No {noun}", partial(typing, ""), style=parts.REMOVE)] if text else []
    return Blank(noun, place.field.label, text, lambda: options, place, f"no {noun}", typing)


def _count(state: RuleState) -> Clause:
    rule, key, label = state.rule, "count", rule_kinds.COUNT.label
    place, parameter = Place.of(rule, rule_kinds.COUNT), settings.count_parameter(rule)
    text = (parameter.get(fields.PARAMETER_VALUE) if parameter else rule.get(rule_kinds.COUNT)).strip()
    is_plain = bool(parameter or not text or text.isdecimal())
    if not is_plain or parts.expression_key(key) in state.opened:
        back = [Option("Choose from lists again", leads_to=key)] if is_plain else []
        back.append(Option("Remove the expression", partial(_setting, place, ""), style=parts.REMOVE))
        blank = Blank(key, label, "the number below", lambda: back, style=parts.TYPE_IN)
        return Clause([blank, "times"], [ExpressionLine(parts.expression_key(key), place)])

    def options() -> Iterator[Option]:
        if parameter:
            plan = partial(_setting, place, text)
            yield Option("Use a fixed number", plan, "and leave the parameter", IconStyle("pin-outline"))
        for operand in operands_of(rule, state.analysis).values():
            if operand.is_parameter and operand.type is Type.INTEGER:
                yield parts.operand_option(operand, partial(_setting, place, operand.path))
        yield parts.expression_option(key)

    def typing(typed: str, snapshot: ProjectSnapshot) -> Edit:
        return settings.type_count(snapshot.require(place), typed)

    style = icon_style_of(parameter) if parameter else None
    blank = Blank(key, label, text, options, place, "how many…", typing, style=style, is_required=True)
    others = [user for user in users(state.snapshot, parameter) if user is not rule] if parameter else []
    note = parts.parameter_note(parameter, others) if parameter else ""
    return Clause([blank, "time" if text == "1" else "times"], note=note)
