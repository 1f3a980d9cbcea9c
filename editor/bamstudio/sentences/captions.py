"""This module writes the few words that stand under a node's name on the canvas."""

from collections.abc import Callable, Sequence

from bamstudio.analysis.causes import Causes
from bamstudio.errors import counted
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind
from bamstudio.sentences.elements import summary
from bamstudio.sentences.formulas import formula_text
from bamstudio.sentences.kpis import kpi_sentence
from bamstudio.sentences.rules import demand_text

_MAX_NAMED = 3


def caption(element: Element, causes: Causes) -> str:
    """Return a node's condition or formula in plain words. It is blank if the node's name says everything."""
    if element.kind in kinds.TIMERS:
        return ""
    if describe := _DESCRIBERS.get(element.kind):
        return describe(element, causes) or ""
    sentence = summary(element, causes)
    return element.kind.noun if sentence == element.kind.help else sentence[0].lower() + sentence[1:].removesuffix(".")


def listed(elements: Sequence[Element], joint: str = "and") -> str:
    """Return the names of a few elements, and a count in place of any further ones."""
    names = list(dict.fromkeys(element.name for element in elements))
    if len(names) > _MAX_NAMED:
        names[_MAX_NAMED - 1 :] = [f"{len(names) - _MAX_NAMED + 1} others"]
    return f"{', '.join(names[:-1])} {joint} {names[-1]}" if len(names) > 1 else "".join(names)


def _drivers(element: Element, causes: Causes, *effect_kinds: Kind) -> str:
    return listed([cause for effect in element.of_kind(*effect_kinds) for cause in causes.causes[effect]], "or")


def _inbound(event: Element, causes: Causes) -> str:
    condition = formula_text(event, fields.FILTER, causes)
    creates = not event.is_in_kpi_context and event.choice(fields.NO_MATCH) == "createNewContext"
    clauses = [condition and f"if {condition}", "may start an instance" if creates else ""]
    return "; ".join(filter(None, clauses)) or (event.get(fields.EVENT_TYPE) and f"any {event.get(fields.EVENT_TYPE)}")


def _trigger(trigger: Element, causes: Causes) -> str:
    condition, drivers = formula_text(trigger, fields.CONDITION, causes), _drivers(trigger, causes, *kinds.SOURCES)
    when = f"if {condition}" if condition else drivers and f"on {drivers}"
    return "; ".join(filter(None, [when, "ends the instance" if trigger.flag(fields.TERMINATES) else ""]))


def _outbound(event: Element, causes: Causes) -> str:
    condition = formula_text(event, fields.FILTER, causes)
    return f"emits {event.get(fields.EVENT_TYPE) or 'an event'}" + (condition and f" if {condition}")


def _metric(metric: Element, causes: Causes) -> str:
    formulas = dict.fromkeys(formula_text(part, fields.MAP_VALUE, causes) for part in metric.of_kind(kinds.MAP))
    # Of several maps, the first ones usually only give a starting value.
    written = "; or ".join(reversed(list(filter(None, formulas))))
    if not written:
        return f"set by {listed(agents)}" if (agents := causes.agents_of.get(metric)) else ""
    if metric.flag(fields.IS_KEY):
        return f"the key: {written}"
    kept = metric.get(fields.KEEP)
    if kept in ("sum", "average"):
        return f"{kept} of {written}"
    return f"{kept} {written}" if kept in ("first", "highest", "lowest") else f"= {written}"


def _counter(counter: Element, causes: Causes) -> str:
    up, down = _drivers(counter, causes, kinds.INCREMENT), _drivers(counter, causes, kinds.DECREMENT)
    return ", ".join(filter(None, [up and f"counts {up}", down and f"less {down}"]))


def _stopwatch(stopwatch: Element, causes: Causes) -> str:
    if condition := formula_text(stopwatch, fields.RUNS_WHILE, causes):
        return f"runs while {condition}"
    start, stop = _drivers(stopwatch, causes, kinds.START), _drivers(stopwatch, causes, kinds.STOP)
    return f"{start} to {stop}" if start and stop else start and f"time since {start}"


def _cube(cube: Element, _causes: Causes) -> str:
    measures, dimensions = cube.of_kind(kinds.MEASURE), cube.of_kind(kinds.DIMENSION)
    return counted(len(measures), "measure") + (f" by {listed(dimensions)}" if dimensions else "")


_DESCRIBERS: dict[Kind, Callable[[Element, Causes], str | None]] = {
    kinds.INBOUND: _inbound,
    kinds.TRIGGER: _trigger,
    kinds.OUTBOUND: _outbound,
    kinds.METRIC: _metric,
    kinds.COUNTER: _counter,
    kinds.STOPWATCH: _stopwatch,
    kinds.KPI: kpi_sentence,
    kinds.CUBE: _cube,
    **dict.fromkeys(rule_kinds.RULES, demand_text),
}
