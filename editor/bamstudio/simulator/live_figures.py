"""This module works out what a run shows on the nodes and edges of the canvas."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from bamstudio.errors import counted
from bamstudio.expressions.display import readable
from bamstudio.expressions.local_times import localized
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.kpi_scales import scale_of
from bamstudio.runtime.activity import Passage
from bamstudio.runtime.instances import Instance
from bamstudio.simulator.explanations import Explainer
from bamstudio.simulator.followed import followed, has_text, holder_in, latest_alert, latest_delivery, reference_to
from bamstudio.simulator.likely_events import field_values, texts_from_run
from bamstudio.simulator.node_explanations import EXPLAINED_KINDS, node_answer
from bamstudio.simulator.run import Run
from bamstudio.simulator.snapshot import (
    LiveFigures,
    LiveRequest,
    NodeFigure,
    SnapshotRequest,
    WhyAlert,
    WhyNode,
    node_key,
)
from bamstudio.simulator.trace_text import alert_details, shown_kpis

_MAX_CHOICES = 100
_ACTS = {kinds.INBOUND: "event", kinds.TRIGGER: "firing", kinds.OUTBOUND: "alert", **dict.fromkeys(kinds.AGENTS, "run")}


def live_figures(run: Run, view: SnapshotRequest, request: LiveRequest, is_busy: bool) -> LiveFigures:
    """Return the figures of the chosen instance, or of all. While the run is busy, slow ones are left out."""
    timeline = run.timeline
    if request.moment is None or request.moment + 1 >= timeline.position or is_busy:
        return _FigureWriter(run, view, request, is_busy).figures()
    with timeline.as_of(request.moment + 1):
        return _FigureWriter(run, view, request, is_busy).figures()


def _found(run: Run, search: str) -> Iterator[Instance]:
    """Yield the instances whose key is the searched text, and then those that contain it, each the newest first."""
    newest_first, key = run.engine.population.instances[::-1], search.casefold()
    named = [instance for instance in newest_first if instance.label.casefold() == key] if search else []
    yield from named
    yield from (instance for instance in newest_first if has_text(instance, search) and instance not in named)


class _FigureWriter:
    """This class reads the figures of the state that the engine is in."""

    def __init__(self, run: Run, view: SnapshotRequest, request: LiveRequest, is_busy: bool) -> None:
        self._run, self._request, self._is_busy = run, request, is_busy
        self._zone, chosen = run.project.model.zone, view.instance
        # At full speed, the latest instance would be another one at each look.
        is_of_all = view.is_of_all or (is_busy and chosen is None)
        self._followed = None if is_busy and is_of_all else followed(run, chosen)
        if isinstance(request.question, WhyAlert) and not is_busy:
            self._followed = Explainer(run).instance_of(request.question) or self._followed
        self._is_of_all = is_of_all or (chosen is None and self._followed is None)
        self._instance = None if self._is_of_all else self._followed
        activity, position = run.timeline.activity, run.timeline.position
        self._counts: Counter[Passage] = Counter()
        self._lit: set[Passage] = set()
        shown = [self._instance, *run.engine.population.implicit.values()] if self._instance else []
        for instance in [None] if self._is_of_all else shown:
            self._counts += activity.counts(position, instance)
            self._lit |= activity.passages(position - 1, instance) if position and not is_busy else set()
        self._reached = {passage.target for passage in self._lit}

    def figures(self) -> LiveFigures:
        run, request = self._run, self._request
        figures = LiveFigures(
            reference_to(self._instance) if self._instance else None,
            dict(self._nodes()) if run.engine.clock else {},
            {(node_key(source), target.path): count for (source, target), count in self._counts.items() if source},
            frozenset((node_key(source), target.path) for source, target in self._lit if source),
        )
        if request.search is not None:
            figures.choices = list(map(reference_to, islice(_found(run, request.search), _MAX_CHOICES)))
        if self._is_busy:
            return figures
        if isinstance(request.question, WhyNode):
            figures.answer = node_answer(run, request.question.path, self._followed)
        elif request.question:
            figures.answer = Explainer(run).answer(request.question)
        inbound_events = run.project.analysis.inbound_events
        figures.samples = {inbound.path: texts_from_run(run, inbound, self._followed) for inbound in inbound_events}
        return figures

    def _nodes(self) -> Iterator[tuple[str, NodeFigure]]:
        for source, _ in self._lit:
            if source and source.kind in kinds.TIMERS:
                yield node_key(source), NodeFigure(is_lit=True)
        kpis = {} if self._is_busy else shown_kpis(self._run.engine)
        for element in self._run.project.model.of_kind(*EXPLAINED_KINDS):
            if element.kind is kinds.KPI:
                value = kpis.get(element.id)
                figure = NodeFigure(self._kpi_text(element, value) if kpis else "", is_blank=value is None)
            else:
                figure = self._figure(element)._replace(is_lit=element in self._reached)
            yield element.path, figure

    def _figure(self, element: Element) -> NodeFigure:
        count, holder = self._counts[Passage(None, element)], holder_in(self._run, element.context, self._instance)
        if element.kind in rule_kinds.RULES:
            return self._rule(element, holder, count)
        if element.kind in kinds.VALUES:
            value = holder.shown(element, self._run.clock) if holder else None
            updates = counted(count, "update") if self._is_of_all and count else ""
            return NodeFigure(self._in_words(value) if holder else updates, is_blank=bool(holder) and value is None)
        if not count:
            return NodeFigure()
        text = counted(count, _ACTS[element.kind])
        if element.kind is kinds.OUTBOUND:
            return NodeFigure(text, is_alarming=True, alert=self._alert(element))
        is_read = element.kind is kinds.INBOUND and not self._is_busy
        event = latest_delivery(self._run, element, self._instance) if is_read else None
        values = field_values(event, self._run.sendable[element.get(fields.EVENT_TYPE) or element.id]) if event else {}
        return NodeFigure(text, fields={label: self._in_words(value) for label, value in values.items()})

    def _rule(self, rule: Element, holder: Instance | None, violations: int) -> NodeFigure:
        run, alert = self._run, self._alert(rule) if violations else ""
        if holder:
            verdict = holder.read(rule.by_id["verdict"], run.clock)
            times = f" {violations:,} times" if violations > 1 and verdict == rule_kinds.VIOLATED else ""
            return NodeFigure(
                f"{verdict or 'not begun'}{times}", False, verdict == rule_kinds.VIOLATED, alert, is_blank=not verdict
            )
        if self._is_busy or not self._is_of_all:
            return NodeFigure(counted(violations, "violation") if violations else "", False, bool(violations), alert)
        verdicts = run.engine.verdicts.read(rule, run.clock)
        violated, total = verdicts[rule_kinds.VIOLATED], sum(verdicts.values())
        return NodeFigure(f"{violated:,} of {total:,} violated" if total else "", False, bool(violated), alert)

    def _alert(self, origin: Element) -> str:
        number = None if self._is_busy else latest_alert(self._run, origin, self._instance)
        if number is None:
            return ""
        marked = self._run.project.analysis.working_times.marked_alert(self._run.timeline.alerts[number][1])
        alert = localized(marked, self._zone)
        return f"{readable(alert.time)}: {alert_details(alert.type, alert.data) or alert.type}"

    def _kpi_text(self, kpi: Element, value: object) -> str:
        return "empty" if value is None else scale_of(kpi).text(localized(value, self._zone))

    def _in_words(self, value: object) -> str:
        return "empty" if value is None else readable(localized(value, self._zone))
