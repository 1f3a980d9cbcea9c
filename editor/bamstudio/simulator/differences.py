"""This module finds what comes out differently when the same events meet a changed model."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import tzinfo
from typing import NamedTuple

from bamstudio.comparison.pairs import Pairs
from bamstudio.expressions.display import readable
from bamstudio.expressions.local_times import localized
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.activity import Passage
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance
from bamstudio.simulator.run import Run
from bamstudio.simulator.snapshot import MOST_ROWS, Difference
from bamstudio.simulator.trace_text import alert_details, shown_kpis

_ACTING_KINDS = (kinds.INBOUND, kinds.TRIGGER, kinds.OUTBOUND, *rule_kinds.RULES, *kinds.AGENTS)


class Comparison(NamedTuple):
    """A comparison has the first differences between two runs, and the first of each element by its path."""

    differences: list[Difference]
    changed: dict[str, Difference]


def compare_runs(before: Run, after: Run) -> Comparison:
    """Compare two runs by their KPIs, alerts, failures and instances, and by how often each element acted."""
    zone, changed = after.project.model.zone, dict(_acting_differently(before, after))
    differences: list[Difference] = []
    for path, difference in _all(before, after, zone):
        changed.setdefault(path, difference)
        if len(differences) < MOST_ROWS:
            differences.append(difference)
    changed.pop("", None)
    return Comparison(localized(differences, zone), localized(changed, zone))


def has_changed_results(before: Engine, after: Engine, elements: Pairs) -> bool:
    """Tell whether two engines differ in their instances, or in a value or a KPI that both models have."""
    old_kpis = shown_kpis(before)
    return any(old_kpis.get(id_, value) != value for id_, value in shown_kpis(after).items()) or any(
        _of_instances(before, after, elements)
    )


def counterparts(before: Engine, after: Engine, elements: Pairs) -> list[tuple[Instance, Instance]]:
    """Return the instances that both engines have, in pairs."""
    old = _instances(before, elements)
    return [(old[name], instance) for name, instance in _instances(after).items() if name in old]


def flipped_verdicts(
    pairs: Iterable[tuple[Instance, Instance]], elements: Pairs
) -> Iterator[tuple[Instance, Element, str | None, str | None]]:
    """Yield each later instance and rule that has another verdict, with the earlier verdict and the later."""
    for earlier, later in pairs:
        for rule in later.context.rules:
            if old_rule := earlier.context.rules.get(elements.old(rule) or rule):
                before, after = earlier.values[old_rule.verdict], later.values[later.context.rules[rule].verdict]
                yield from [(later, rule, before, after)] if before != after else ()


def _acting_differently(before: Run, after: Run) -> Iterator[tuple[str, Difference]]:
    """Yield the elements of both models that were delivered, fired, emitted or violated more or less often."""
    old, new = (
        {element.path: counts[Passage(None, element)] for element in run.project.model.of_kind(*_ACTING_KINDS)}
        for run in (before, after)
        for counts in [run.timeline.activity.counts(run.timeline.position)]
    )
    return (
        (path, Difference("How often", old[path], count))
        for path, count in new.items()
        if old.get(path, count) != count
    )


def _all(before: Run, after: Run, zone: tzinfo) -> Iterator[tuple[str, Difference]]:
    """Yield each difference, after the path of the element that it is about, if there is one.

    KPIs come first, since the alerts of a log alone can fill the list.
    """
    old_kpis, new_kpis = (shown_kpis(run.engine) for run in (before, after))
    for id_, value in new_kpis.items():
        if old_kpis.get(id_) != value:
            path = after.engine.kpis.by_id[id_].path if id_ in old_kpis else ""
            yield path, Difference(f"KPI {id_}", old_kpis.get(id_), value)
    old, new = _outputs(before, zone), _outputs(after, zone)
    origins = {(what, detail): path for what, detail, path in (*old, *new)}
    lost, gained = (Counter(output[:2] for output in outputs) for outputs in (old, new))
    outputs = [
        *((origins[what, detail], Difference(what, detail, None)) for what, detail in (lost - gained).elements()),
        *((origins[what, detail], Difference(what, None, detail)) for what, detail in (gained - lost).elements()),
    ]
    yield from sorted(outputs, key=lambda output: output[1].what.rpartition(" at ")[2])
    yield from _of_instances(before.engine, after.engine)


def _of_instances(before: Engine, after: Engine, elements: Pairs | None = None) -> Iterator[tuple[str, Difference]]:
    old_instances, new_instances = _instances(before, elements), _instances(after)
    for name in old_instances | new_instances:
        earlier, later = old_instances.get(name), new_instances.get(name)
        if earlier is None or later is None:
            yield "", Difference(name, earlier.state if earlier else None, later.state if later else None)
            continue
        if earlier.state != later.state:
            yield "", Difference(f"state of {name}", earlier.state, later.state)
        old_values, members = earlier.shown_values(before.now), later.context.element.by_id
        for id_, value in later.shown_values(after.now).items():
            if old_values.get(id_, value) != value:
                yield members[id_].owner.path, Difference(f"{id_} of {name}", old_values[id_], value)


def _outputs(run: Run, zone: tzinfo) -> list[tuple[str, str, str]]:
    """Return the title and the details of each alert and failure, with the path of the element that emitted it."""
    marked = run.project.analysis.working_times.marked_alert
    alerts = (
        (
            f"{alert.type} at {readable(alert.time)}",
            alert_details(alert.type, marked(alert).data) or "emitted",
            alert.file,
        )
        for _, alert in localized(run.timeline.alerts, zone)
    )
    failures = (
        (f"Failure at {readable(localized(failure.time, zone))}", failure.reason, "")
        for _, failure in run.timeline.failures
    )
    return [*alerts, *failures]


def _instances(engine: Engine, elements: Pairs | None = None) -> dict[str, Instance]:
    """Return the instances by name. Those that use a key again are numbered, so that none hides another.

    With the pairs of elements, an earlier engine's instances are named after the later model's contexts.
    """
    ids = {own: ((elements and elements.new(own)) or own).id for own in engine.population.contexts}
    instances: dict[str, Instance] = {}
    uses: Counter[str] = Counter()
    for instance in engine.population.instances:
        uses[name := f"{ids[instance.context.element]} {instance.label}"] += 1
        instances[name if uses[name] == 1 else f"{name} ({uses[name]})"] = instance
    return instances
