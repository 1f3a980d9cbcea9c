"""This module writes the short summary that says what an element does."""

from collections.abc import Callable, Iterable
from datetime import timedelta

from bamstudio.analysis.agents import events_emitted_by, inputs_of, metrics_set_by
from bamstudio.analysis.causes import Causes
from bamstudio.errors import counted
from bamstudio.model import definition_kinds, fields, kinds, rule_kinds
from bamstudio.model.elements import Element, RuleValue
from bamstudio.model.metamodel import Kind
from bamstudio.sentences import connectivity
from bamstudio.sentences.calendars import calendar_days_text
from bamstudio.sentences.expressions import expression_text
from bamstudio.sentences.kpis import kpi_sentence
from bamstudio.sentences.rules import rule_sentence
from bamstudio.sentences.timers import schedule_text

_VERBS = {
    kinds.INCREMENT: "goes up by one",
    kinds.DECREMENT: "goes down by one",
    kinds.SET_TO_ZERO: "returns to zero",
    kinds.START: "starts",
    kinds.STOP: "stops",
    kinds.RESET: "is reset",
}
_HAPPENINGS = {kinds.INBOUND: "arrives", kinds.TRIGGER: "fires", **dict.fromkeys(rule_kinds.RULES, "is violated")}
_KEPT = {
    fields.LATEST_KNOWN: "the latest value that",
    "first": "the first value that",
    "highest": "the highest value that",
    "lowest": "the lowest value that",
    "sum": "the sum of the values that",
    "average": "the average of the values that",
}
_MAX_LISTED = 4


def summary(element: Element, causes: Causes) -> str:
    """Describe what an element does in a sentence or two. If that cannot be said, return the help text of its kind."""
    element = element.rule if isinstance(element, RuleValue) else element
    describe = _DESCRIBERS.get(element.kind)
    sentence = describe(element, causes) if describe else None
    return f"{sentence[0].upper()}{sentence[1:]}." if sentence else element.kind.help


def _trigger(trigger: Element, causes: Causes) -> str | None:
    moments = [_when(trigger.of_kind(*kinds.SOURCES), causes), *map(schedule_text, trigger.of_kind(*kinds.TIMERS))]
    if not any(moments):
        return None
    sentence = f"fires {' and '.join(filter(None, moments))}"
    if condition := expression_text(trigger, fields.CONDITION, causes):
        sentence += f", if {condition}"
    if not trigger.flag(fields.IS_REPEATABLE):
        sentence += (
            "; then not again until that has been false"
            if condition
            else ", only once"
            if trigger.is_in_kpi_context
            else ", once for each instance"
        )
    return sentence + (". It ends the instance" if trigger.flag(fields.TERMINATES) else "")


def _inbound(event: Element, causes: Causes) -> str | None:
    if not event.get(fields.EVENT_TYPE):
        return None
    sentence = f"takes {event.get(fields.EVENT_TYPE)} events"
    if condition := expression_text(event, fields.FILTER, causes):
        sentence += f" if {condition}"
    if event.is_in_kpi_context:
        return sentence
    if correlation := expression_text(event, fields.CORRELATION, causes):
        sentence += f", for the instance where {correlation}"
    creates = event.choice(fields.NO_MATCH) == "createNewContext"
    return sentence + (". If there is none, it creates one" if creates else "")


def _outbound(event: Element, causes: Causes) -> str | None:
    when = _when_or_by(event, causes)
    condition = expression_text(event, fields.FILTER, causes)
    emits = f"emits {event.get(fields.EVENT_TYPE) or 'an event'}" + (" if told to" if when.startswith("by ") else "")
    return when and f"{emits} {when}" + (f", if {condition}" if condition else "")


def _metric(metric: Element, causes: Causes) -> str | None:
    when = _when_or_by(metric, causes)
    if not when or metric.value_type is None:
        return None
    role = " that identifies the instance" if metric.flag(fields.IS_KEY) else ""
    kept = _KEPT.get(metric.get(fields.KEEP))
    return f"{metric.value_type.with_article}{role}, " + (f"{kept} it is given {when}" if kept else f"set {when}")


def _python_agent(agent: Element, causes: Causes) -> str | None:
    when = _when(agent.of_kind(*kinds.SOURCES), causes)
    effects = {"set": metrics_set_by(agent), "emit": events_emitted_by(agent)}
    may = ", and ".join(f"{verb} {_names(elements)}" for verb, elements in effects.items() if elements)
    return when and f"runs {agent.get(fields.AGENT_CLASS) or 'a class'} {when}" + (f". It may {may}" if may else "")


def _scoring_agent(agent: Element, causes: Causes) -> str | None:
    when, inputs, score = _when(agent.of_kind(*kinds.SOURCES), causes), inputs_of(agent), metrics_set_by(agent)
    return f"works out {_names(score)} from {_names(inputs)} {when}" if when and inputs and score else None


def _table(table: Element, _causes: Causes) -> str | None:
    others = [column for column in table.children if column not in table.keys]
    return f"gives {_names(others)} for each {_names(table.keys)}" if others and table.keys else None


def _names(elements: list[Element]) -> str:
    *first, last = (element.name for element in elements)
    return f"{', '.join(first)} and {last}" if first else last


def _controlled(element: Element, causes: Causes) -> str:
    clauses = ((verb, _when(element.of_kind(kind), causes)) for kind, verb in _VERBS.items())
    condition = expression_text(element, fields.RUNS_WHILE, causes)
    runs = [f"runs while {condition}"] if condition else []
    sentence = "; ".join([*runs, *(f"{verb} {when}" for verb, when in clauses if when)])
    calendar = causes.analysis.target(element, fields.STOPWATCH_CALENDAR)
    return f"{sentence}. It counts only the opening hours of {calendar.name}" if sentence and calendar else sentence


def _calendar(element: Element, causes: Causes) -> str | None:
    if calendar := causes.analysis.calendars.get(element.id):
        weekly = sum((closes - opens for day in calendar.week for opens, closes in day), timedelta())
        return f"is open for {weekly / timedelta(hours=1):g} hours a week, and has {calendar_days_text(element)}"
    return None


def _context(context: Element, _causes: Causes) -> str | None:
    values = counted(len(context.of_kind(*kinds.VALUES)), "value")
    keys = " and ".join(key.name for key in context.keys)
    rules = context.of_kind(*rule_kinds.RULES)
    follows = f" and is checked against {counted(len(rules), 'rule')}" if rules else ""
    return keys and f"has one instance for each {keys}, which keeps {values}{follows}"


def _imports(_element: Element, causes: Causes) -> str:
    catalog = causes.analysis.catalog
    elements = catalog.schemas.names(of_types_too=False) if catalog.has_schemas else []
    available = f"{counted(len(catalog.definitions), 'event type')} and {counted(len(elements), 'XML element')}"
    return f"with these files, inbound events can choose among {available}"


def _definition(element: Element, causes: Causes) -> str | None:
    parent = causes.analysis.catalog.find(element.get(definition_kinds.PARENT))
    if parent is None or not parent.fields:
        return None
    return f"has the fields of {parent.name} ({', '.join(parent.fields)}), and those below"


def _when_or_by(element: Element, causes: Causes) -> str:
    agents = causes.agents_of.get(element)
    ways = _when(element.of_kind(kinds.MAP, kinds.EMISSION), causes), f"by {_names(agents)}" if agents else ""
    return ", and ".join(filter(None, ways))


def _when(effects: Iterable[Element], causes: Causes) -> str:
    its_causes = ((cause, effect) for effect in effects for cause in causes.causes[effect])
    happenings = list(dict.fromkeys(_happening(cause, effect, causes) for cause, effect in its_causes))
    if len(happenings) > _MAX_LISTED:
        happenings[_MAX_LISTED - 1 :] = [f"one of {len(happenings) - _MAX_LISTED + 1} other things happens"]
    return f"when {' or '.join(happenings)}" if happenings else ""


def _happening(cause: Element, effect: Element, causes: Causes) -> str:
    condition = expression_text(effect, fields.CONTROL_IF, causes)
    return f"{cause.name} {_HAPPENINGS.get(cause.kind, 'is updated')}" + (f" (if {condition})" if condition else "")


_DESCRIBERS: dict[Kind, Callable[[Element, Causes], str | None]] = {
    kinds.TRIGGER: _trigger,
    kinds.INBOUND: _inbound,
    kinds.OUTBOUND: _outbound,
    kinds.METRIC: _metric,
    kinds.COUNTER: _controlled,
    kinds.STOPWATCH: _controlled,
    kinds.CONTEXT: _context,
    kinds.KPI: kpi_sentence,
    kinds.PYTHON_AGENT: _python_agent,
    kinds.SCORING_AGENT: _scoring_agent,
    kinds.TABLE: _table,
    kinds.CALENDAR: _calendar,
    kinds.EVENT_MODEL: _imports,
    definition_kinds.DEFINITION: _definition,
    **dict.fromkeys(rule_kinds.RULES, rule_sentence),
    **connectivity.DESCRIBERS,
}
