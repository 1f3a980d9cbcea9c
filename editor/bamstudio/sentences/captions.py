"""This module writes the few words that stand under a node's name on the canvas."""

from collections.abc import Callable, Sequence

from bamstudio.analysis.causes import Causes
from bamstudio.analysis.reads import FieldRead
from bamstudio.errors import counted
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind
from bamstudio.sentences.elements import summary
from bamstudio.sentences.formulas import UNKNOWN, formula_text
from bamstudio.sentences.kpis import kpi_phrase
from bamstudio.sentences.rules import demand_text

_MAX_NAMED = 3
_VERBS = {
    **dict.fromkeys((kinds.METRIC, kinds.KPI), "worked out from"),
    kinds.TRIGGER: "tests",
    kinds.CUBE: "sums up",
    kinds.VISUALIZATION: "shows",
}
_SUMMARISING = {"sum": "sum of", "average": "average of", "first": "first", "highest": "highest", "lowest": "lowest"}


def captions(element: Element, inputs: Sequence[Element], causes: Causes) -> list[str]:
    """Return ever shorter ways to put a node's condition or formula into plain words. `inputs` are what it reads.

    The list is empty if the node's name says everything. It leaves out any expression that could not be checked.
    """
    full = _DESCRIBERS.get(element.kind, _summary)(element, causes)
    if not full:
        return []
    verb = _VERBS.get(element.kind, "uses")
    shorter = [full.partition(". ")[0]]
    shorter += [f"{verb} {listed(inputs)}", f"{verb} {counted(len(inputs), 'input')}"] if inputs else []
    if element.kind is kinds.VISUALIZATION and inputs:
        return shorter[1:]
    if element.kind is kinds.INBOUND:
        shorter = [f"some {element.get(fields.EVENT_TYPE)} events"]
    elif element.kind is kinds.OUTBOUND:
        shorter = [_emits(element)]
    return [text for text in dict.fromkeys([full, *shorter]) if text and UNKNOWN not in text]


def listed(elements: Sequence[Element]) -> str:
    """Return the names of a few elements, and a count in place of any further ones."""
    return _joined([element.name for element in elements], "and")


def _joined(names: list[str], joint: str) -> str:
    names = list(dict.fromkeys(names))
    if len(names) > _MAX_NAMED:
        names[_MAX_NAMED - 1 :] = [f"{len(names) - _MAX_NAMED + 1} others"]
    return f"{', '.join(names[:-1])} {joint} {names[-1]}" if len(names) > 1 else "".join(names)


def _summary(element: Element, causes: Causes) -> str:
    sentence = summary(element, causes)
    return element.kind.noun if sentence == element.kind.help else sentence[0].lower() + sentence[1:].removesuffix(".")


def _drivers(element: Element, causes: Causes, *effect_kinds: Kind) -> str:
    """Return the names of what sets off these rows of an element, each with the condition that its row has."""
    names = []
    for effect in element.of_kind(*effect_kinds):
        condition = formula_text(effect, fields.CONTROL_IF, causes) if fields.CONTROL_IF in effect.kind.fields else ""
        names += [cause.name + (condition and f" (if {condition})") for cause in causes.causes[effect]]
    return _joined(names, "or")


def _inbound(event: Element, causes: Causes) -> str:
    condition = formula_text(event, fields.FILTER, causes)
    creates = not event.is_in_kpi_context and event.choice(fields.NO_MATCH) == "createNewContext"
    clauses = [condition and f"if {condition}", "may start an instance" if creates else ""]
    return "; ".join(filter(None, clauses)) or (event.get(fields.EVENT_TYPE) and f"any {event.get(fields.EVENT_TYPE)}")


def _trigger(trigger: Element, causes: Causes) -> str:
    condition, drivers = formula_text(trigger, fields.CONDITION, causes), _drivers(trigger, causes, *kinds.SOURCES)
    when = f"if {condition}" if condition else drivers and f"on {drivers}"
    if not when and not trigger.of_kind(*kinds.TIMERS):
        when = "nothing fires it yet"
    return "; ".join(filter(None, [when, "ends the instance" if trigger.flag(fields.TERMINATES) else ""]))


def _emits(event: Element) -> str:
    return f"emits {event.get(fields.EVENT_TYPE) or 'an event'}"


def _outbound(event: Element, causes: Causes) -> str:
    condition = formula_text(event, fields.FILTER, causes)
    return _emits(event) + (condition and f" if {condition}")


def _metric(metric: Element, causes: Causes) -> str:
    maps = metric.of_kind(kinds.MAP)
    # Of several maps, the first ones usually only give a starting value.
    formulas = dict.fromkeys(formula_text(part, fields.MAP_VALUE, causes) for part in reversed(maps))
    written = "; or ".join(filter(None, formulas))
    if not written and (agents := causes.agents_of.get(metric)):
        return f"set by {listed(agents)}"
    if not written:
        return f"always {fixed}" if (fixed := formula_text(metric, fields.DEFAULT, causes)) else "nothing sets it yet"
    if metric.flag(fields.IS_KEY):
        return f"the key: {written}"
    if word := _SUMMARISING.get(metric.get(fields.KEEP)):
        return f"{word} {written}"
    is_copied = all(isinstance(causes.analysis.term(part, fields.MAP_VALUE), FieldRead) for part in maps)
    return f"latest {written}" if is_copied else f"= {written}"


def _counter(counter: Element, causes: Causes) -> str:
    up, down = _drivers(counter, causes, kinds.INCREMENT), _drivers(counter, causes, kinds.DECREMENT)
    return ", ".join(filter(None, [up and f"counts {up}", down and f"less {down}"])) or "counts nothing yet"


def _stopwatch(stopwatch: Element, causes: Causes) -> str:
    if condition := formula_text(stopwatch, fields.RUNS_WHILE, causes):
        return f"runs while {condition}"
    start, stop = _drivers(stopwatch, causes, kinds.START), _drivers(stopwatch, causes, kinds.STOP)
    if not start:
        return "nothing starts it yet"
    return f"{start} to {stop}" if stop else f"time since {start}"


def _cube(cube: Element, _causes: Causes) -> str:
    measures, dimensions = cube.of_kind(kinds.MEASURE), cube.of_kind(kinds.DIMENSION)
    return (listed(measures) or "no measures") + (f" by {listed(dimensions)}" if dimensions else "")


_DESCRIBERS: dict[Kind, Callable[[Element, Causes], str | None]] = {
    kinds.INBOUND: _inbound,
    kinds.TRIGGER: _trigger,
    kinds.OUTBOUND: _outbound,
    kinds.METRIC: _metric,
    kinds.COUNTER: _counter,
    kinds.STOPWATCH: _stopwatch,
    kinds.KPI: lambda kpi, causes: kpi_phrase(kpi, causes, formula_text),
    kinds.CUBE: _cube,
    **dict.fromkeys(kinds.TIMERS, lambda _timer, _causes: ""),
    kinds.AT_DEADLINE: lambda timer, causes: formula_text(timer, fields.DUE_TIME, causes),
    **dict.fromkeys(rule_kinds.RULES, lambda rule, causes: demand_text(rule, causes, formula_text)),
}
