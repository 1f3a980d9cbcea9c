"""Other versions of the model, and of the store's format."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy
from sqlalchemy.exc import SQLAlchemyError

from bamstudio.service.store import schema
from bamstudio.service.store.connecting import Store
from tests.support import models as m
from tests.support.bindings import bound, echo_model
from tests.support.changes import amount, event, version
from tests.support.commands import bamstudio, refusal
from tests.support.folders import replace_in
from tests.support.serving import TIMEOUT_SECONDS, Service, eventually
from tests.support.summaries import aggregate, kpi, kpis

VERSION_2 = Path(__file__).with_name("store-version-2.sql")
STEPS = m.inbound("step"), m.counter("steps", incrementedWhen="step")
LAST = m.metric("last", "integer", "step/extendedData/n")


def values(service):
    return [each["values"] for each in service.get("/state")["instances"]]


def test_a_compatible_model_takes_over(serve, tmp_path, store):
    options = "--clock", "event", "--store", store
    members = *STEPS, m.stopwatch("age", startedWhen="open")
    service = serve(m.write_model(tmp_path, m.thing(*members)), *options)
    service.post("/events", [event("Open", 0), event("Step", 1, n=5)])
    service.stop()
    late = m.trigger("late", m.deadline("duration('PT10M')", "age")), m.outbound("alert", "late")
    total = kpis(kpi("total", aggregate("sum", "steps")))
    service = serve(m.write_model(tmp_path, m.thing(LAST, *members, *late), more=total), *options)
    assert values(service) == [{"key": "a", "last": None, "steps": 1, "age": "PT1M"}]
    service.post("/events", event("Step", 20, n=6))
    assert service.get("/kpis") == {"total": 2}
    assert [each["time"] for each in service.get("/alerts")["items"]] == ["2026-01-05T09:10:00Z"]


@pytest.mark.parametrize(
    ("before", "after", "minutes"),
    [
        (["current-dateTime() + duration('PT10M')"], ["current-dateTime() + duration('PT10M')"], [10]),
        (["at + duration('PT10M')"], ["at + duration('PT50M')", "at + duration('PT10M')"], [10, 50]),
        (["at + duration('PT10M')"], ["at + duration('PT15M')"], [10]),
        (["at + duration('PT30M')"], ["at + duration('PT40M')"], [40]),
    ],
)
def test_an_edit_does_not_repeat_the_alert_of_a_deadline(serve, tmp_path, before, after, minutes):
    for deadlines, more, events in (
        (before, (), [event("Open", 0), event("Add", 20)]),
        (after, STEPS, [event("Add", 59)]),
    ):
        at = m.metric("at", "dateTime", "open/predefinedData/creationTime")
        late = m.trigger("late", *map(m.deadline, deadlines)), m.outbound("alert", "late")
        service = serve(m.write_model(tmp_path, m.thing(at, *late, *more)), "--clock", "event")
        service.post("/events", events)
        alerts = service.get("/alerts")["items"]
        service.stop()
    assert [each["time"] for each in alerts] == [f"2026-01-05T09:{minute}:00Z" for minute in minutes]


def test_another_model_is_refused_with_the_reason_and_can_rebuild(serve, tmp_path, store):
    options = "--clock", "event", "--store", store
    service = serve(m.write_model(tmp_path, m.thing(*STEPS, LAST)), *options)
    service.post("/events", [event("Open", 0), event("Step", 1, n=5), event("Open", 2, "b")])
    service.post("/instances/2/end")
    service.stop()
    model = m.write_model(tmp_path, m.thing(*STEPS, m.metric("last", "string", "concat('#', step/extendedData/n)")))
    message = refusal("serve", model, "--port", 0, *options)
    assert "last of Thing was an integer and is now a string" in message
    assert "--rebuild" in message
    service = serve(model, *options, "--rebuild")
    assert [each["last"] for each in values(service)] == ["#5", None]
    assert service.get("/instances?state=ended")["items"][0]["key"] == ["b"]
    assert service.post("/purge", {"event": "Step", "to": "2027-01-01"})["purged"] == 1
    service.stop()
    assert "--accept-loss" in refusal("serve", model, "--port", 0, *options, "--rebuild")
    assert values(serve(model, *options, "--rebuild", "--accept-loss"))[0]["steps"] == 0


def test_held_events_outlive_a_kill(serve, tmp_path, store):
    log = m.metric("log", "string", "concat(log, step/extendedData/n)")
    model = m.write_model(tmp_path, m.thing(m.inbound("step"), log, eventSequenceIDPath="*/extendedData/n"))
    service = serve(model, "--clock", "event", "--store", store, "--reorder-delay", "PT2M")
    service.post("/events", [event("Step", 0, n=3), event("Open", 0, n=1)])
    assert (values(service), service.get("/status")["waiting_events"]) == ([], 2)
    service.kill()
    assert "holds 2 events" in refusal("serve", model, "--port", 0, "--clock", "event", "--store", store)
    service.start().post("/events", [event("Step", 1, n=2), event("Add", 3)])
    service.kill()
    service.start().post("/events", event("Step", 4, n=1))
    assert values(service) == [{"key": "a", "log": "23"}]
    assert "is late" in service.get("/failed")["items"][0]["reason"]


def first_model(folder, more=""):
    (folder / "service.yaml").write_text("version: 1\nsummaries: {steps: {event: Step, sum: n}}\n")
    timed = m.stopwatch("age", startedWhen="open"), m.trigger("late", m.deadline("duration('PT10M')", "age"))
    members = *STEPS, LAST, *timed, m.outbound("alert", "late")
    return m.write_model(folder, m.thing(*members, eventSequenceIDPath="*/extendedData/n"), more=more)


def second_model(folder):
    total = m.metric("total", "integer", m.mapping("bs:recent-sum(step/extendedData/n, duration('PT1H'))", "step"))
    return echo_model(folder, bound("outbound", "hook", "http", urlVariable="HOOK"), members=[total])


def test_a_store_of_version_2_opens_whole(serve, tmp_path, receiver):
    """The dump is of a real store with two remembered events and two unsent messages, and must never be edited."""
    with closing(sqlite3.connect(tmp_path / "M.store.sqlite")) as connection:
        connection.executescript(VERSION_2.read_text())
    service = serve(second_model(tmp_path), "--clock", "event", HOOK=f"{receiver.url}/alerts")
    service.post("/events", event("Step", 65, n=4))
    assert values(service)[0]["total"] == 6
    assert [each["data"]["n"] for each in eventually(lambda: receiver.taken()[2:] and receiver.taken())] == [1, 2, 4]


def test_a_store_of_version_2_is_planned_for_and_takes_a_rename(serve, tmp_path, receiver):
    with closing(sqlite3.connect(tmp_path / "M.store.sqlite")) as connection:
        connection.executescript(VERSION_2.read_text())
    replace_in(model := second_model(tmp_path), 'id="total"', 'id="sum"')
    assert "--rename total=sum" in refusal("serve", model, "--clock", "event", "--dry-run")
    options = "--clock", "event", "--rename", "total=sum"
    assert "total of Thing is renamed to sum" in bamstudio("serve", model, *options, "--dry-run").stdout
    assert values(serve(model, *options, HOOK=f"{receiver.url}/alerts"))[0]["sum"] == 3


def test_what_version_2_left_of_a_removed_metric_is_no_rename_and_is_kept(serve, tmp_path, store):
    options = "--clock", "event", "--store", store
    service = serve(version(tmp_path, amount()), *options)
    service.post("/events", [event("Open", 0, n=5), event("Close", 1), event("Open", 2, "b", n=6)])
    service.stop()
    with Store(store).database.begin() as connection:  # Version 2 dropped a removed value from active instances.
        shape = {"parent": "", "keys": ["key"], "members": {"key": "a string", "amount": "an integer"}}
        schema.write_note(connection, "model", {"shape": {"Thing": shape}, "digest": "", "wall": False})
        without = {"state": '[["b"],{"key":"b"}]', "changed": schema.INSTANCES.c.changed + 1}
        connection.execute(schema.INSTANCES.update().where(schema.INSTANCES.c.number == 2).values(without))
    serve(version(tmp_path, *STEPS), *options).stop()
    service = serve(version(tmp_path, amount()), *options)
    assert [each["amount"] for each in values(service)] == [5, None]
    assert "stale" in service.log.read_text()
    assert service.get("/status")["stale_values"] == ["Thing/amount"]


def test_a_migrated_store_has_the_tables_of_a_new_one(tmp_path):
    def layout(name, dump):
        with closing(sqlite3.connect(tmp_path / name)) as connection:
            connection.executescript(dump)
        with Store(str(tmp_path / name)).database.begin() as connection:
            schema.migrate(connection)
            own = connection.exec_driver_sql("SELECT sql FROM sqlite_master WHERE name LIKE 'bam%'").scalars()
            return schema.read_note(connection, "version"), {" ".join(each.split()) for each in own}

    assert layout("old.sqlite", VERSION_2.read_text()) == layout("new.sqlite", "")


def test_migrations_run_once_and_all_or_not_at_all(store, tmp_path, monkeypatch):
    real_migrations = schema.MIGRATIONS

    def migrate(*statements):
        steps = [lambda connection, each=each: connection.exec_driver_sql(each) for each in statements]
        monkeypatch.setattr(schema, "MIGRATIONS", steps)
        with Store(store).database.begin() as connection:
            schema.migrate(connection)
            return schema.read_note(connection, "version"), sqlalchemy.inspect(connection).has_table("added")

    assert migrate() == (2, False)
    with pytest.raises(SQLAlchemyError):
        migrate("CREATE TABLE added (n integer)", "nonsense")
    assert migrate() == (2, False)
    assert migrate("CREATE TABLE added (n integer)") == migrate("nonsense") == (3, True)
    newer = len(real_migrations) + 3
    migrate(*["SELECT 1"] * (newer - 2))
    monkeypatch.undo()
    assert f"has version {newer}" in refusal("serve", first_model(tmp_path), "--port", 0, "--store", store)


def test_a_standby_that_could_not_take_over_is_refused_at_its_start(serve, tmp_path, store):
    first = serve(m.write_model(tmp_path, m.thing(*STEPS, LAST)), "--store", store)
    changed = m.write_model(tmp_path, m.thing(*STEPS, m.metric("last", "string", "step/extendedData/text")))
    second = Service(changed, tmp_path / "log", "--store", store)
    second.launch()
    try:
        assert second.process.wait(TIMEOUT_SECONDS) == 2
    finally:
        second.kill()
    assert "last of Thing was an integer and is now a string" in second.log.read_text()
    serve(changed, "--store", store, "--rebuild", state="standby")
    assert first.post("/events", event("Open", 0))["accepted"] == 1
