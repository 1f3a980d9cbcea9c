"""This module copies all stored instances into an engine that gets no events, so that the window's code can read it."""

from collections import Counter
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, func, select

from bamstudio.dashboard.figure_builder import FigureBuilder
from bamstudio.dashboard.html_page import subtitle_of
from bamstudio.dashboard.selection import selection_of
from bamstudio.errors import counted
from bamstudio.events.event import Event
from bamstudio.explore.case_log import CaseLog
from bamstudio.explore.queries import CaseLogs
from bamstudio.expressions.local_times import localized
from bamstudio.model import kinds
from bamstudio.project.digest import digest_of
from bamstudio.project.loading import Project
from bamstudio.runtime.engine import Engine, EngineOptions
from bamstudio.runtime.instances import Instance
from bamstudio.service.alerts.entries import newest_alerts
from bamstudio.service.cases.questions import Answer, Board, Progress, Question
from bamstudio.service.cases.stored_steps import StoredSteps
from bamstudio.service.changes.record import read_record
from bamstudio.service.store.connecting import Store
from bamstudio.service.store.evicted_instances import CHUNK
from bamstudio.service.store.schema import HAS_KEY, INBOX, INSTANCES, NO_KEY, read_note
from bamstudio.service.store.stored_instances import Layouts
from bamstudio.service.store.value_json import decode


class Mirror:
    """A mirror has every kept instance of a store, as of its last update, which reads only what has changed."""

    def __init__(self, project: Project, store: Store) -> None:
        self._store = store
        has_functions = bool(project.model.of_kind(kinds.PYTHON_FUNCTION))  # Figures may call these, but no agent.
        self._engine = engine = Engine(project, EngineOptions(loads_agents=has_functions))
        self._layouts = Layouts(engine.population)
        self._instances: dict[int, Instance] = {}
        self._steps = StoredSteps()
        self._alerts: list[Event] = []
        """These are newest first, and have their numbers as their lines."""
        self._logs = CaseLogs(engine, self._steps.of)
        self._builder = FigureBuilder(engine)
        self._removed = Counter[str]()
        """This counts the dropped and erased instances of each context."""
        self._mark: int | None = None
        with store.snapshot() as connection:
            record = read_record(connection)
        self._has_other_files = bool(record and record.digest != digest_of(project))

    @property
    def size(self) -> int:
        return len(self._instances)

    def update(self, progress: Progress) -> None:
        """Read what has changed in the store. After an error, the mirror must not be used again."""
        engine = self._engine
        with self._store.snapshot() as connection:
            stored, counts = read_note(connection, "engine"), read_note(connection, "counts")
            if not (stored and stored["clock"]):
                return
            changed, removed = self._read_instances(connection)
            self._steps.update(connection, changed, removed, counts["steps"])
            self._read_alerts(connection)
            if removed or self._mark is None:
                self._count_removed(connection)
        if changed or removed:
            engine.population.refill(list(self._instances.values()), stored["admitted"])
        for own in engine.population.implicit.values():
            own.values, own.created = own.context.initial.copy(), stored["started"]
            self._layouts.of[own.context].fill(own, decode(stored["kpi_contexts"]).get(own.context.id, {}))
        engine.started, engine.tally[:] = stored["started"], stored["tally"]
        engine.agenda.resume(max(stored["clock"], progress.clock or stored["clock"]), [])
        self._builder.history.samples[:] = progress.kpi_samples
        self._mark = progress.mark

    def answer(self, question: Question) -> Answer[Any]:
        """Answer a question as the window would. Raises `InputError`."""
        engine, log = self._engine, self._logs.log(question.case_filter)
        zone = engine.project.model.zone
        if isinstance(question.wanted, tuple):
            figures = self._builder.figures(question.wanted, self._alerts, len(self._alerts), selection_of(log))
            value: Any = Board(subtitle_of(engine), figures)
        else:
            value = localized(question.wanted.answer(log), zone)
        clock = localized(engine.clock, zone)
        return Answer(value, log.cases.height, len(log.instances), clock, self._limits(log), is_counting=False)

    def _limits(self, log: CaseLog) -> tuple[str, ...]:
        limits, incomplete = [], self._steps.incomplete
        if removed := self._removed[log.context.id]:
            limits.append(f"This covers only the kept cases, and leaves out {removed:,} dropped or erased.")
        elif self._removed.total():
            limits.append("This covers only the kept instances. Some of other contexts were dropped or erased.")
        if count := incomplete and sum(instance.number in incomplete for instance in log.instances):
            limits.append(
                f"Until a rebuild, the activities of {counted(count, 'case')} from before an upgrade are missing."
            )
        if self._has_other_files:
            limits.append("A table or a code file has changed since the service started, and this uses the new one.")
        return tuple(limits)

    def _read_instances(self, connection: Connection) -> tuple[list[int], set[int]]:
        """Read the rows that are new or have changed. Return the numbers of those that are kept, and of the others."""
        query, instances = select(INSTANCES), self._instances
        if self._mark is None:
            query = query.where(HAS_KEY).order_by(INSTANCES.c.number)
            rows: Any = connection.execute(query.execution_options(yield_per=CHUNK))
        else:  # Asked for this order, the database would pass over its index of marks.
            rows = sorted(connection.execute(query.where(INSTANCES.c.changed > self._mark)), key=itemgetter(0))
        changed, removed = [], set()
        for row in rows:
            parent = instances.get(row.parent)
            if row.key == NO_KEY or (row.parent and not parent):
                instances.pop(row.number, None)
                removed.add(row.number)
                continue
            fresh = self._layouts.instance(row, parent)[0]
            known = instances.setdefault(fresh.number, fresh)
            if known is not fresh:
                known.values, known.ended, known.is_active = fresh.values, fresh.ended, fresh.is_active
                known.touch()
            changed.append(fresh.number)
        return changed, removed

    def _count_removed(self, connection: Connection) -> None:
        remains = select(func.count()).where(INSTANCES.c.key == NO_KEY)
        for context in self._engine.population.contexts.values():
            self._removed[context.id] = connection.scalar(remains.where(INSTANCES.c.context == context.id)) or 0

    def _read_alerts(self, connection: Connection) -> None:
        """Add the new alerts, each with the instance that raised it, and drop those that have been deleted."""
        self._alerts[:0] = newest_alerts(
            connection, self._engine.population, self._alerts[0].line if self._alerts else 0
        )
        if connection.scalar(select(func.count()).select_from(INBOX)) != len(self._alerts):
            kept = set(connection.scalars(select(INBOX.c.id)))
            self._alerts = [alert for alert in self._alerts if alert.line in kept]
