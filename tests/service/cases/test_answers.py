"""A service answers under any filter as the simulator does, although most of its instances have left memory."""

import multiprocessing
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import partial
from random import Random
from urllib.parse import parse_qsl

import pytest
from sqlalchemy import select, update

from bamstudio.dashboard.case_conditions import CountsIn, RelatedTo
from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.explore.case_list import CasePage, Listing
from bamstudio.explore.filter_choices import Extremes, FoundConditions, Path, PathChoices, ValueChoices
from bamstudio.explore.filters import CaseFilter, FollowsVariant, HasValue, InRange, PassesThrough
from bamstudio.explore.queries import CaseLogs
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.formats.service_settings import ServiceSettings
from bamstudio.project.loading import load_project
from bamstudio.replay.inputs import Advance, Send
from bamstudio.runtime.engine import Engine, EngineOptions
from bamstudio.service.batches import Batch
from bamstudio.service.cases import answers
from bamstudio.service.cases.address import filter_of, query_of
from bamstudio.service.cases.mirror import Mirror
from bamstudio.service.cases.questions import Progress
from bamstudio.service.options import ServiceOptions
from bamstudio.service.retention.expiry import drop_instances
from bamstudio.service.retention.jobs import erase
from bamstudio.service.status import State
from bamstudio.service.store.connecting import Store
from bamstudio.service.store.schema import HISTORY, INBOX, INSTANCES
from bamstudio.service.store.value_json import decode, encode
from bamstudio.service.writer import Writer
from tests.dashboard.test_filtered_figures import GADGETS, START, random_conditions, random_inputs
from tests.support import models as m
from tests.support.filtered_model import write_filtered_model
from tests.support.serving import eventually
from tests.support.simulating import Simulating

SEED = 2
QUERIES = (
    CasePage(Listing(), 0),
    CasePage(Listing("NOR", "@duration", is_descending=True), 0),
    CasePage(Listing("", "x"), 0),
    ValueChoices("", None, "text"),
    ValueChoices("", None, "@activity"),
    PathChoices("", None, Path.VARIANT),
    FoundConditions("o", None),
    Extremes("age", None),
)
MORE_CONDITIONS = (
    PassesThrough("step"),
    PassesThrough("step", "close", is_negated=True),
    FollowsVariant(("open", "close"), is_negated=True),
    InRange("@duration", timedelta(hours=1), None),
    HasValue("@state", ("closed",)),
    CountsIn("middle"),
    RelatedTo(CaseFilter("Part", (InRange("weight", 2, None),))),
)
EVERY_CASE = CaseFilter("", (HasValue("@state", (None,), is_negated=True),))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write_filtered_model(tmp_path_factory.mktemp("model"))


@contextmanager
def running(model, store):
    options = ServiceOptions(load_project(model), ServiceSettings(ended_in_memory=1), follows_wall=False)
    writer = Writer(Store(store), options)
    thread = threading.Thread(target=writer.run)
    thread.start()
    try:
        eventually(lambda: writer.status.state is State.READY)
        yield writer
    finally:
        writer.stopping.set()
        thread.join()


def current(ask, *arguments):
    return eventually(lambda: not ((answer := ask(*arguments)).is_counting or answer.age) and answer)


def send_to_both(writer, simulation, inputs):
    events = []
    for given in inputs:
        simulation.add(given)
        simulation.work(float("inf"))
        if not isinstance(given, Advance):
            events.append(Event(given.type, simulation._run.engine.now, given.data))
    writer.submit(Batch(events))


def without_history(figures):
    """Leave out what comes from the samples of KPIs, which only the simulator takes in this test."""
    return [
        own._replace(content=own.content._replace(trend=(), change="")) if hasattr(own.content, "trend") else own
        for own in figures
    ]


def test_figures_lists_and_choices_equal_the_simulators_through_a_restart(model, store):
    random, simulation, counts = Random(SEED), Simulating(model, START), set()
    for _ in range(2):
        with running(model, store) as writer:
            project = writer.options.project
            send_to_both(writer, simulation, [Send("Begin", {"id": "first"})])  # Both clocks start together.
            for extra in MORE_CONDITIONS:
                send_to_both(writer, simulation, random_inputs(random, 25))
                wanted = CaseFilter("", (extra, *list(random_conditions(random))[:1]))
                case_filter = filter_of(parse_qsl(query_of(wanted, project), keep_blank_values=True), project)
                expected = simulation.after(gadgets=GADGETS, filter=wanted).figures
                answer = current(answers.figures, writer, GADGETS, case_filter)
                assert without_history(answer.value.figures) == without_history(expected)
                explored = simulation._run.case_logs.explore(wanted, QUERIES)
                assert (answer.count, answer.total, answer.notes) == (explored.count, explored.total, [])
                assert {
                    own: current(answers.ask, writer, case_filter, own).value for own in QUERIES
                } == explored.answers
                counts.add(answer.count)
            assert current(answers.figures, writer, GADGETS[:1], CaseFilter()).count == answer.total
            with writer.store.snapshot() as connection:
                loaded = connection.scalars(select(INSTANCES.c.is_loaded).where(INSTANCES.c.context == "Thing")).all()
    assert sum(loaded) < len(loaded) * 2 / 3
    assert len(counts) > 4


def test_what_an_answer_cannot_cover_is_said_and_a_lost_process_is_replaced(model, tmp_path):
    def forget_steps(processor):
        for row in processor.connection.execute(select(HISTORY)).all():
            changes = encode({name: part for name, part in decode(row.changes).items() if name != "steps"}).decode()
            processor.connection.execute(update(HISTORY).where(HISTORY.c.step == row.step).values(changes=changes))

    with running(model, str(tmp_path / "store.sqlite")) as writer:
        assert current(answers.ask, writer, CaseFilter(), QUERIES[0]).value.rows == []
        writer.submit(Batch([Event("Open", START, {"id": "old", "x": Decimal(2)})]))
        writer.call(forget_steps)
        writer.submit(Batch([Event("Open", datetime(2026, 3, 1, tzinfo=UTC), {"id": "new", "x": Decimal(3)})]))
        answer = current(answers.ask, writer, CaseFilter("", (PassesThrough("open"),)), QUERIES[0])
        assert [row.label for row in answer.value.rows] == ["new"]
        assert answer.notes == ["Until a rebuild, the activities of 1 case from before an upgrade are missing."]
        with pytest.raises(InputError, match="no value"):
            current(answers.ask, writer, CaseFilter(), CasePage(Listing("", "nothing"), 0))

        [process] = [own for own in multiprocessing.active_children() if own.name == "cases"]
        process.kill()
        process.join()
        gadgets = Gadget("tile", kpi="total"), Gadget("tile", query="select 7")
        total, query = current(answers.figures, writer, gadgets, EVERY_CASE).value.figures
        assert (total.content.value, query.content.value, query.is_beyond_filter) == (5, 7, True)
    eventually(lambda: not [own for own in multiprocessing.active_children() if own.name == "cases"])


def test_dropped_and_erased_cases_leave_the_lists_but_not_the_totals(model, tmp_path):
    with running(model, str(tmp_path / "store.sqlite")) as writer:
        data = [{"id": name, "x": Decimal(1), "part": "p", "n": 4} for name in ("first", "second", "third")]
        writer.submit(Batch([Event(type_, START, own) for own in data for type_ in ("Open", "Add", "Close")]))

        def listed():
            answer = current(answers.ask, writer, CaseFilter(), QUERIES[0])
            total, alerts = current(answers.figures, writer, gadgets, EVERY_CASE).value.figures
            assert total.content.value == len(answer.value.rows)
            assert {case[2][0] for case in alerts.content.cases} == {row.label for row in answer.value.rows}
            assert current(answers.figures, writer, gadgets, CaseFilter()).value.figures[0].content.value == 3
            return [row.label for row in answer.value.rows], answer.notes

        gadgets = Gadget("tile", kpi="total"), Gadget("alerts")
        assert listed() == (["first", "second", "third"], [])
        writer.call(lambda processor: processor.recorder.inbox.delete(INBOX.c.instance.in_([1, 2])))
        writer.call(partial(drop_instances, numbers=[1, 2]))
        note = "This covers only the kept cases, and leaves out {} dropped or erased."
        assert listed() == (["second", "third"], [note.format(1)])
        erase(writer, "Thing", ["third"], "someone")
        assert listed() == (["second"], [note.format(2)])


def test_named_activities_with_starts_and_late_events_give_the_windows_steps(tmp_path):
    named = {"bs:activity": "open/extendedData/text", "bs:lifecycle": "open/extendedData/part"}
    context = m.context(
        "Thing",
        m.inbound("open", creates=True, oneCorrelationMatch="deliverEvent"),
        m.key("open/extendedData/id"),
        **named,
    )
    model, random = m.write_model(tmp_path, context), Random(SEED)
    events = [
        Event(
            "Open",
            START + timedelta(minutes=minute - random.randrange(9)),
            {
                "id": random.choice("abcdef"),
                "text": random.choice(["check", "pay", None]),
                "part": random.choice(["START", "complete", "assign", None]),
            },
        )
        for minute in range(90)
    ]
    engine = Engine(load_project(model), EngineOptions(records_steps=True))
    engine.replay(events)
    expected = CaseLogs(engine).log(CaseFilter())
    with running(model, str(tmp_path / "store.sqlite")) as writer:
        mirror = Mirror(writer.options.project, writer.store)
        for part in (events[:40], events[40:]):
            writer.submit(Batch(part))
            mirror.update(Progress(writer.read(lambda processor: processor.recorder.seal()), None, []))
        assert mirror._logs.log(CaseFilter()).steps.rows() == expected.steps.rows()
    assert expected.steps["started"].count() > 3
