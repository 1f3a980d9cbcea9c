"""This module works out the values that expression fields show while a run is at hand."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.reads import FieldRead
from bamstudio.events.event import Event
from bamstudio.expressions.errors import ExpressionError
from bamstudio.expressions.terms import Constant, Read
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.inspection import Inspection
from bamstudio.runtime.instances import Instance
from bamstudio.simulator.followed import followed, holder_in, latest_alert, latest_arrival, latest_delivery
from bamstudio.simulator.instance_ref import InstanceRef
from bamstudio.simulator.run import Run
from bamstudio.simulator.snapshot import Probe
from bamstudio.simulator.trace_text import shown

_WITHOUT_VALUE = (fields.ASSIGNED_FIELD,)


def probes_for(owner: Element, analysis: Analysis) -> tuple[Probe, ...]:
    """Return a probe for each expression on an element's form that reads something."""
    parts = (part for part in owner.walk() if part.owner is owner and part.kind is not kinds.AGGREGATION)
    return tuple(
        Probe(owner.path, owner.context.path, part.get(field), owner.kind is kinds.INBOUND)
        for part in parts
        for field in part.texts
        if owner.context and field not in _WITHOUT_VALUE and (term := analysis.term(part, field))
        if not isinstance(term, Constant) and any(isinstance(read, Read) for read in term.walk())
    )


def probed(run: Run, probes: Iterable[Probe], chosen: InstanceRef | None) -> Iterator[tuple[str, str]]:
    """Yield each expression with its value in words. In an unrelated context, the newest instance stands in."""
    instance = followed(run, chosen)
    by_path = {element.path: element for element in run.project.model.of_kind(*kinds.CONTEXTS, kinds.OUTBOUND)}
    for probe in probes:
        if context := by_path.get(probe.context):
            holder = holder_in(run, context, instance)
            if holder is None and not (chosen and instance is None):
                holder = next(reversed(run.engine.population.context_of(context).instances), None)
            with suppress(ExpressionError):  # The expression may read what the running model does not have yet.
                outbound = by_path.get(probe.owner, context)
                is_outbound = outbound.kind is kinds.OUTBOUND
                scope = run.project.analysis.scope(outbound, fields.FILTER, outbound) if is_outbound else None
                if text := _in_words(run, probe, Inspection(run.engine, context, probe.expression, scope), holder):
                    yield probe.expression, text


def _in_words(run: Run, probe: Probe, inspection: Inspection, holder: Instance | None) -> str:
    reads = [read for read in inspection.term.walk() if isinstance(read, Read)]
    sources = dict.fromkeys(read.event for read in reads if isinstance(read, FieldRead))
    events = {source: event for source in sources if (event := _event(run, probe, source, holder))}
    needs_instance = not (probe.is_filter and all(isinstance(read, FieldRead) for read in reads))
    if (sources and not events) or (needs_instance and holder is None):
        return ""
    latest = " and ".join(f"the latest {source.name}" for source in events)
    whose = f"for {holder.label}" if holder and needs_instance else ""
    subject = f"On {latest} {whose}".strip() if events else f"Now, {whose}"
    stand_in = Instance(run.engine.population.context_of(inspection.context), None, run.clock)
    try:
        value = inspection.value(holder or stand_in, run.clock, events=events)
    except ExpressionError as error:
        return f"{subject}: {error.message}"
    marked = run.project.analysis.working_times.marked(inspection.term, value)
    return f"{subject}: {shown(marked, run.project.model.zone)}"


def _event(run: Run, probe: Probe, source: Element, holder: Instance | None) -> Event | None:
    if source.kind is kinds.OUTBOUND:
        number = latest_alert(run, source, holder)
        return None if number is None else run.timeline.alerts[number][1]
    return latest_arrival(run, source) if probe.is_filter else latest_delivery(run, source, holder)
