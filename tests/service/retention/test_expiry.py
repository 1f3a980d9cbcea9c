"""Retention drops old instances and alerts, and all totals stay those of a service that drops nothing."""

from contextlib import ExitStack
from dataclasses import replace
from datetime import timedelta
from random import Random

import pytest
from msgspec import structs
from sqlalchemy import func, select

from bamstudio.errors import ErrorCode, InputError
from bamstudio.events.event import Event
from bamstudio.project.folders import dashboard_file
from bamstudio.project.formats.dashboard_layout import Gadget, layout_text
from bamstudio.project.formats.service_settings import ServiceSettings, read_settings
from bamstudio.project.loading import load_project
from bamstudio.service.alerts.api import Resolution
from bamstudio.service.batches import Batch
from bamstudio.service.options import ServiceOptions
from bamstudio.service.processor import Processor
from bamstudio.service.retention.case_key import CaseKey
from bamstudio.service.retention.erasure import erase_from_store
from bamstudio.service.retention.expiry import drop_instances
from bamstudio.service.store.connecting import Store
from bamstudio.service.store.schema import HAS_KEY, INBOX, INSTANCES, write_note
from bamstudio.validation.validator import require_valid
from tests.support import models as m
from tests.support import summaries as s
from tests.support.changes import version
from tests.support.erasing import START, life, places_with, write_cases
from tests.support.promised_cases import random_events
from tests.support.serving import eventually, json_lines

GADGETS = (
    Gadget("kpis"),
    Gadget("rules"),
    Gadget("pivot", cube="Cube", by="team"),
    Gadget("bar", cube="Cube", by="when:hour", measure="sum_x"),
    Gadget("bar", cube="Thing", by="n"),
    Gadget("tile", cube="Line", measure="sum_size"),
    Gadget("trend", kpi="total"),
    Gadget("trend", kpi="northern"),
    Gadget("trend", rule="reply"),
)


def options_for(folder, *kpis, members=(), **more):
    project = require_valid(load_project(write_cases(folder, *kpis, members=members)))
    return ServiceOptions(project, ServiceSettings(ended_in_memory=5), GADGETS, follows_wall=False, **more)


def figures(processor, gadgets=GADGETS):
    builder, evicted, engine = processor.recorder.figure_builder, processor.recorder.retirer.evicted, processor.engine
    assert not evicted or builder.catch_up(gadgets, evicted, 60)
    shown = builder.figures(gadgets, [], 0, evicted=evicted)
    assert not any(figure.is_broken for figure in shown)
    return engine.kpis.read_all(engine.now), engine.verdicts.read_all(engine.now), shown


def drop_ended(processor):
    for entry in processor.recorder.inbox.changing(processor.connection.scalars(select(INBOX.c.id)).all()):
        entry.resolve(Resolution.BY_HAND, 0)
    ended = select(INSTANCES.c.number).where(INSTANCES.c.ended.is_not(None))
    drop_instances(processor, list(processor.connection.scalars(ended)))
    processor.commit()


def traffic(seed, count):
    random = Random(seed)
    for team in ("north", "south", "east", "west"):  # A text that only an erased case has would be replaced.
        yield Event("Open", START, {"id": f"lasting {team}", "text": team})
    for event in random_events(seed, count):
        event.data["x"] = f"{random.randrange(900)}.5"
        yield event
        if random.random() < 0.2:
            yield structs.replace(event, type="Add")


@pytest.mark.parametrize("seed", [1, 2])
def test_totals_are_those_of_a_service_that_drops_nothing(store, tmp_path, seed):
    random, events = Random(seed), list(traffic(seed, 900))
    first, second = options_for(tmp_path / "1"), options_for(tmp_path / "2", s.kpi("most", s.aggregate("max", "x")))
    with ExitStack() as stack:
        connections = [stack.enter_context(Store(own).writing()) for own in (store, str(tmp_path / "control"))]
        options, erased = first, 0
        dropping, control = (Processor(connection, options) for connection in connections)
        for start in range(0, len(events), 60):
            for processor in (dropping, control):
                processor.take(Batch([structs.replace(event) for event in events[start : start + 60]]))
                processor.commit()
            context = dropping.recorder.layouts.by_id["Thing"].context
            if random.random() < 0.6:
                drop_ended(dropping)
            elif ended := sorted(set("abcde") - context.by_key.keys()):
                key = CaseKey(options.project, context, [ended[0]])
                erased += erase_from_store(dropping, key, [], "test").instances
            if dropping.is_outdated or start % 300 == 240:
                options = second if start > 500 else first
                dropping, control = (Processor(connection, options) for connection in connections)
            assert figures(dropping) == figures(control)
        assert erased
        assert connections[0].scalar(select(func.count()).where(~HAS_KEY)) > 80
        assert dropping.losses.incomplete_figures == []


def test_a_new_figure_of_a_dropped_value_is_refused_or_says_so(store, tmp_path):
    heavy = s.kpi("heavy", s.aggregate("sum", "weight"))
    derived = s.kpi("doubled", s.aggregate("sum", "twice")), m.metric("twice", "integer", "2 * weight")
    with Store(store).writing() as connection:
        processor = Processor(connection, options_for(tmp_path / "1"))
        processor.take(Batch(list(traffic(1, 200))))
        processor.commit()
        drop_ended(processor)
        [ad_hoc] = figures(processor, [Gadget("bar", cube="Thing", by="remark")])[2]
        assert ad_hoc.note.startswith("Incomplete")
        for kpi, members, words in ((heavy, (), "heavy reads weight"), (derived[0], derived[1:], "reads twice")):
            with pytest.raises(InputError, match=words) as refusal:
                Processor(connection, options_for(tmp_path / "2", kpi, members=members))
            assert refusal.value.code is ErrorCode.VALUES_DROPPED
            connection.rollback()
        options = options_for(tmp_path / "2", heavy)
        Processor(connection, replace(options, accepts_loss=True))
        processor = Processor(connection, options)
        assert processor.statistics()["incomplete_figures"] == ["KPI heavy"]
        lacking, whole = figures(processor, [Gadget("tile", kpi="heavy"), Gadget("tile", kpi="total")])[2]
        assert lacking.note.startswith("Incomplete")
        assert "Incomplete" not in whole.note
        assert Processor(connection, replace(options, rebuilds=True)).statistics()["incomplete_figures"] == []


def test_the_service_drops_what_is_old_and_settled(serve, store, tmp_path):
    settings = "retention: {ended_instances: PT5H, alerts: PT5H, every: PT0S}"
    model = write_cases(tmp_path / "model", settings=settings)
    service = serve(model, "--store", store, "--clock", "event")
    lives = life("settled", 0), life("unsettled", 30), life("active", 60, closes=False), life("recent", 500)
    service.post("/events", json_lines(event for events in lives for event in events))
    alerts, kpis = service.get("/alerts")["items"], service.get("/kpis")
    of_case = {one["id"]: one["case"]["key"][0] for one in alerts}
    service.post("/alerts/resolve", {"ids": [id_ for id_, key in of_case.items() if key in ("settled", "recent")]})
    still_open = {one["id"] for one in service.get("/alerts?state=open")["items"]}
    wanted = still_open | {id_ for id_, key in of_case.items() if key == "recent"}

    def keys():
        return [one["key"][0] for one in service.get("/instances?context=Thing")["items"]]

    eventually(lambda: {one["id"] for one in service.get("/alerts")["items"]} == wanted)
    eventually(lambda: keys() == ["unsettled", "active", "recent"])
    assert service.get("/kpis") == kpis
    assert service.get("/status")["alerts"] == len(alerts)
    assert not {"bam_history", "bam_instances", "context_thing"} & set(places_with('"settled"', store, model.parent))
    service.kill()
    assert serve(model, "--store", store, "--clock", "event").get("/kpis") == kpis


def test_the_default_keeps_everything_and_a_wrong_setting_is_refused(tmp_path):
    def retention(text):
        return read_settings(load_project(write_cases(tmp_path, settings=text))).retention

    assert (retention("").ended_instances, retention("").alerts) == (None, None)
    assert retention("retention: {alerts: P30D}").alerts == timedelta(days=30)
    for wrong in ("retention: P30D", "retention: {instances: P1D}", "retention: {alerts: -P1D}"):
        with pytest.raises(InputError):
            retention(wrong)


def test_a_query_keeps_the_columns_that_it_names_and_a_later_one_says_what_it_lacks(serve, tmp_path):
    model = write_cases(tmp_path / "model", settings="retention: {ended_instances: PT0S, every: PT0S}")

    def start(column, *options):
        gadget = Gadget("tile", query=f"select 7000 + count({column}) as cases from context_thing")
        dashboard_file(model).write_text(layout_text([gadget]))
        return serve(model, "--clock", "event", *options)

    service = start("weight")
    service.post("/events", json_lines([*life("old", 0), *life("new", 100, closes=False)]))
    service.post("/alerts/resolve", {"up_to": 100})
    eventually(lambda: len(service.get("/instances?context=Thing")["items"]) == 1)
    assert "7,002" in (page := service.get("/"))
    assert "Incomplete" not in page
    service.stop()
    assert "Incomplete" in start("remark", "--accept-loss").get("/")


def test_under_the_event_clock_an_old_store_need_not_wait_after_a_restart(serve, tmp_path):
    service = serve(write_cases(tmp_path), "--clock", "event")
    service.post("/events", json_lines([*life("first", 0), *life("second", 100)]))
    assert service.get("/instances?context=Thing&key=first")["items"]
    service.post("/alerts/resolve", {"state": "open"})
    service.stop()
    service = serve(write_cases(tmp_path, settings="retention: {ended_instances: PT0S}"), "--clock", "event")
    eventually(lambda: not service.get("/instances?context=Thing&key=first")["items"])
    status, answer = service.request("GET", "/cases/1")
    assert (status, "dropped because of its age" in answer["error"]) == (404, True)


def test_an_erasure_finds_an_alert_from_before_the_upgrade_by_the_field_that_has_its_short_key(tmp_path):
    text = m.metric("text", "string", "open/extendedData/text")
    project = require_valid(load_project(version(tmp_path, text, m.outbound("bye", "ends", id="key", text="text"))))
    options = ServiceOptions(project, ServiceSettings(), follows_wall=False)
    with Store(str(tmp_path / "store")).writing() as connection:
        processor = Processor(connection, options)
        events = [Event(name, START, {"id": key, "text": "17"}) for key in ("17", "18") for name in ("Open", "Close")]
        processor.take(Batch(events))
        processor.commit()
        INBOX.drop(connection)
        write_note(connection, "version", 3)
        processor = Processor(connection, options)
        key = CaseKey(project, processor.recorder.layouts.by_id["Thing"].context, ["17"])
        assert erase_from_store(processor, key, [], "test").alerts == 1
        assert [alert.data["id"] for alert in Processor(connection, options).recorder.latest_alerts] == ["18"]
