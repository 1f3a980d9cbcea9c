"""This module answers "why?" about a node of the flow, for the instance that the user follows."""

from collections.abc import Iterator

from bamstudio.analysis.reads import values_read
from bamstudio.errors import counted
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.trace import StepKind
from bamstudio.sentences.elements import summary
from bamstudio.simulator.explanations import Explainer
from bamstudio.simulator.followed import holder_in, latest_alert, latest_arrival
from bamstudio.simulator.run import Run
from bamstudio.simulator.snapshot import TraceLine, WhyAlert, WhyNode, WhyNotFired, WhyRule, WhyStep, WhyValue
from bamstudio.simulator.trace_text import moment_line, shown, shown_kpis, step_line

EXPLAINED_KINDS = (
    kinds.INBOUND,
    kinds.TRIGGER,
    kinds.OUTBOUND,
    kinds.KPI,
    *kinds.VALUES,
    *rule_kinds.RULES,
    *kinds.AGENTS,
)


def node_answer(run: Run, path: str, instance: Instance | None) -> list[TraceLine]:
    """Return the lines that say how a node came by what it shows."""
    element = next((node for node in run.project.model.of_kind(*EXPLAINED_KINDS) if node.path == path), None)
    if element is None:
        return [TraceLine("The model that ran does not have this element yet.")]
    return list(_lines(run, element, holder_in(run, element.context, instance)))


def _lines(run: Run, element: Element, holder: Instance | None) -> Iterator[TraceLine]:
    explainer = Explainer(run)
    if element.kind is kinds.KPI:
        yield from _kpi(run, element)
    elif element.kind is kinds.INBOUND:
        yield from _latest_occurrence(run, element, holder) or [_never(element, "delivered an event", holder)]
        yield from _turned_away(run, element)
    elif holder is None:
        context = element.context.name if element.context else ""
        yield TraceLine(f"Choose an instance of {context} to see why.")
    elif element.kind in rule_kinds.RULES:
        yield from explainer.answer(WhyRule(holder.number, element.id))
    elif element.kind in kinds.VALUES:
        yield from explainer.answer(WhyValue(holder.number, element.id))
    elif element.kind is kinds.OUTBOUND and (alert := latest_alert(run, element, holder)) is not None:
        yield from explainer.answer(WhyAlert(alert))
    elif element.kind is kinds.TRIGGER:
        yield from _latest_occurrence(run, element, holder) or [_never(element, "fired", holder)]
        yield from explainer.answer(WhyNotFired(holder.number, element.id))
    elif lines := _latest_occurrence(run, element, holder):
        yield from lines
    else:
        yield _never(element, "been emitted" if element.kind is kinds.OUTBOUND else "run", holder)
        yield TraceLine(summary(element, run.project.causes), "", element.address)
        for cause in run.project.causes.driven_by().get(element, ()):
            yield TraceLine(f"Ask why of {cause.name}", "", cause.address, 1, node=WhyNode(cause.owner.path))


def _never(element: Element, what: str, holder: Instance | None) -> TraceLine:
    return TraceLine(f"{element.name} has not {what}{f' for {holder.label}' if holder else ''}", is_heading=True)


def _latest_occurrence(run: Run, element: Element, holder: Instance | None) -> list[TraceLine]:
    timeline = run.timeline
    if (found := timeline.activity.latest(element, timeline.position, holder)) is None:
        return []
    moment, number = found
    steps = [
        position
        for position, step in enumerate(timeline.trace(moment))
        if step.site[:2] == (StepKind.OCCURRENCE, element) and step.instance and step.instance.number == number
    ]
    return Explainer(run).answer(WhyStep(moment, steps[-1])) if steps else []


def _turned_away(run: Run, inbound: Element) -> Iterator[TraceLine]:
    """Yield what became of the latest event of an inbound event's type, if the inbound event did not deliver it."""
    timeline, event = run.timeline, latest_arrival(run, inbound)
    if event is None:
        return
    moment = next(number for number in reversed(range(timeline.position)) if timeline.moments[number].action is event)
    if (None, inbound) not in timeline.activity.passages(moment):
        yield TraceLine("It did not deliver the latest event of its type", is_heading=True)
        yield moment_line(timeline.moments[moment], moment, run.project.model.zone)
        steps = (step for step in timeline.trace(moment) if step.site.element is inbound)
        yield from (step_line(step, run.project.analysis.working_times) for step in steps)
        yield from (TraceLine("Failed", failure.reason) for at, failure in timeline.failures[-100:] if at == moment)


def _kpi(run: Run, kpi: Element) -> Iterator[TraceLine]:
    engine, analysis, zone = run.engine, run.project.analysis, run.project.model.zone
    values = shown_kpis(engine)
    yield TraceLine(f"{kpi.name} = {shown(values[kpi.id], zone)}", summary(kpi, run.project.causes), kpi.address)
    for part in kpi.walk():
        for read in values_read(analysis.term(part, fields.CALCULATION)):
            if read.kind is kinds.KPI:
                text = f"{read.name} = {shown(values[read.id], zone)}"
                yield TraceLine(text, "", read.address, 1, node=WhyNode(read.path))
    targets = (target for (part, _), target in analysis.targets.items() if part.owner is kpi)
    for context in dict.fromkeys(target for target in targets if target.kind is kinds.CONTEXT):
        count = len(engine.population.contexts[context].instances)
        yield TraceLine(f"{context.name} has {counted(count, 'instance')} so far", "", context.address, 1)
