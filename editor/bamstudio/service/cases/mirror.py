"""This module copies all stored instances into an engine that gets no events, so that the window's code can read it."""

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
from bamstudio.project.loading import Project
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance
from bamstudio.service.cases.questions import Answer, Board, Progress, Question
from bamstudio.service.cases.stored_steps import StoredSteps
from bamstudio.service.store.connecting import Store
from bamstudio.service.store.evicted_instances import CHUNK
from bamstudio.service.store.schema import INSTANCES, read_note
from bamstudio.service.store.stored_instances import Layouts


class Mirror:
    """A mirror has every instance of a store, as of its last update. An update reads only those that have changed."""

    def __init__(self, project: Project, store: Store) -> None:
        self._store = store
        self._engine = engine = Engine(project)
        self._layouts = Layouts(engine.population)
        self._instances: dict[int, Instance] = {}
        self._steps = StoredSteps()
        self._alerts: list[Event] = []
        """These are newest first."""
        self._logs = CaseLogs(engine, self._steps.of)
        self._builder = FigureBuilder(engine)
        self._mark: int | None = None

    def update(self, progress: Progress) -> None:
        """Read what has changed in the store. After an error, the mirror must not be used again."""
        engine = self._engine
        with self._store.snapshot() as connection:
            stored, counts = read_note(connection, "engine"), read_note(connection, "counts")
            if not (stored and stored["clock"]):
                return
            changed = self._read_instances(connection)
            self._steps.update(connection, changed, counts["steps"])
            has_erased = self._drop_erased(connection)
        if changed or has_erased:
            engine.population.refill(list(self._instances.values()), stored["admitted"])
        engine.started, engine.tally[:] = stored["started"], stored["tally"]
        engine.agenda.resume(max(stored["clock"], progress.clock or stored["clock"]), [])
        self._builder.history.samples[:] = progress.kpi_samples
        self._mark = progress.mark

    def answer(self, question: Question) -> Answer[Any]:
        """Answer a question as the window would. Raises `InputError`."""
        engine, log = self._engine, self._logs.log(question.case_filter)
        zone, value = engine.project.model.zone, None
        if isinstance(question.wanted, tuple):
            figures = self._builder.figures(question.wanted, self._alerts, len(self._alerts), selection_of(log))
            value = Board(subtitle_of(engine), figures)
        else:
            value = localized(question.wanted.answer(log), zone)
        clock = localized(engine.clock, zone)
        return Answer(value, log.cases.height, len(log.instances), clock, self._limits(log), is_counting=False)

    def _limits(self, log: CaseLog) -> tuple[str, ...]:
        incomplete = self._steps.incomplete
        if not (count := incomplete and sum(instance.number in incomplete for instance in log.instances)):
            return ()
        return (f"The activities of {counted(count, 'case')} from an earlier release are not known until a rebuild.",)

    def _read_instances(self, connection: Connection) -> list[int]:
        """Read the instances that are new or have changed, and return their numbers."""
        query, instances = select(INSTANCES), self._instances
        if self._mark is None:
            rows: Any = connection.execute(query.order_by(INSTANCES.c.number).execution_options(yield_per=CHUNK))
        else:  # Asked for this order, the database would pass over its index of marks.
            rows = sorted(connection.execute(query.where(INSTANCES.c.changed > self._mark)), key=lambda row: row[0])
        numbers = []
        for row in rows:
            fresh = self._layouts.instance(row, instances.get(row.parent))[0]
            known = instances.setdefault(fresh.number, fresh)
            if known is not fresh:
                known.values, known.ended, known.is_active = fresh.values, fresh.ended, fresh.is_active
                known.touch()
            numbers.append(fresh.number)
        return numbers

    def _drop_erased(self, connection: Connection) -> bool:
        if connection.scalar(select(func.count()).select_from(INSTANCES)) == len(self._instances):
            return False
        erased = self._instances.keys() - connection.scalars(select(INSTANCES.c.number))
        for number in erased:
            del self._instances[number]
        self._steps.drop(erased)
        return True
