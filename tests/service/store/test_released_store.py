"""A store that the first release wrote opens whole and goes on. The dumps are of real stores, and are never edited."""

import gzip
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import sqlalchemy

from bamstudio.service.store.connecting import Store
from tests.support.commands import as_json, bamstudio
from tests.support.deadlines import deadline_model, event
from tests.support.serving import eventually, json_lines

DUMPS = Path(__file__).with_name("released")
START = datetime(2026, 1, 5, 9, tzinfo=UTC)
SETTINGS = {"ended_in_memory": 2, "sources": "{log: {file: log.jsonl}}", "summaries": "{opened: {event: Open, sum: n}}"}


def events(keys):
    """Return the events of cases that open each minute. Every third one is closed too late, after the next opens."""
    opened = (event("Open", key, START + timedelta(minutes=key), n=key) for key in keys)
    closed = (event("Close", key, START + timedelta(minutes=key, seconds=10 if key % 3 else 70)) for key in keys)
    return [
        each | {"id": f"{each['type']} {each['data']['id']}"}
        for each in sorted([*opened, *closed], key=lambda each: each["time"])
    ]


EVENTS = events(range(24))
SENT, LOGGED, LATER = EVENTS[:30], EVENTS[30:37], EVENTS[37:]
"""The service of the dumps was sent the first, archived five minutes, and then collected the second."""


@pytest.fixture
def model(tmp_path, store):
    (log := tmp_path / "log.jsonl").write_text(json_lines(LOGGED))
    kind = "postgresql" if store.startswith("postgresql") else "sqlite"
    # The source's position names its file by the inode, which no copy of the file can have.
    dump = re.sub(r'"file":\d+', f'"file":{log.stat().st_ino}', (DUMPS / f"{kind}.sql").read_text())
    with closing(Store(store).database.raw_connection()) as pooled:
        connection = pooled.driver_connection
        (connection.execute if kind == "postgresql" else connection.executescript)(dump)
        connection.commit()
    (tmp_path / "archive").mkdir()
    (tmp_path / "archive/20260105T093000.000000Z.jsonl.gz").write_bytes(
        gzip.compress((DUMPS / "archive.jsonl").read_bytes())
    )
    return deadline_model(tmp_path, 60, **SETTINGS)


def assert_as_a_run(service, model, events):
    (log := model.with_name("all.jsonl")).write_text(json_lines(events))
    expected = as_json("run", model, log)
    del expected["data"]
    assert service.get("/state") == expected
    [month] = service.get("/summaries/opened?per=month")["items"]
    assert month["sums"] == {"n": expected["kpis"]["total"]}


def test_it_opens_whole_and_goes_on(serve, model, store):
    service = serve(model, "--clock", "event", "--store", store)
    assert_as_a_run(service, model, SENT + LOGGED)
    assert service.post("/events", SENT) == {"accepted": 0, "duplicates": len(SENT)}
    assert [step["cause"] for step in service.get("/instances/2/history")["items"]] == ["Open", "Close"]
    with model.with_name("log.jsonl").open("a") as log:
        log.write(json_lines(LATER))
    eventually(lambda: service.get("/status")["sources"]["log"]["collected"] == len(LATER))
    assert_as_a_run(service, model, EVENTS)
    service.stop()
    with Store(store).database.connect() as connection:
        assert connection.scalar(sqlalchemy.text("SELECT count(*) FROM context_thing")) == 24


def test_a_rebuild_reads_its_archive(serve, model, store):
    assert_as_a_run(serve(model, "--clock", "event", "--store", store, "--rebuild"), model, SENT + LOGGED)


def test_it_can_be_backed_up_before_it_is_upgraded(serve, model, store, tmp_path):
    for command in (
        ("backup", store, "-o", tmp_path / "backup"),
        ("restore", tmp_path / "backup", "--store", tmp_path / "new"),
    ):
        assert bamstudio(*command).exit_code == 0
    with closing(sqlite3.connect(tmp_path / "new")) as connection:
        assert connection.execute("SELECT value FROM bam_notes WHERE name = 'version'").fetchall() == [("2",)]
    assert_as_a_run(serve(model, "--clock", "event", "--store", tmp_path / "new"), model, SENT + LOGGED)


def test_its_alerts_are_resolved_and_one_that_is_reopened_stays_so_in_a_rebuild(serve, model, store):
    service = serve(model, "--clock", "event", "--store", store)
    alerts = service.get("/alerts")["items"]
    assert {(alert["state"], alert["resolution"]) for alert in alerts} == {("resolved", "upgrade")}
    assert service.get("/status")["alerts_by_state"] == {"open": 0, "acknowledged": 0, "resolved": len(alerts)}
    service.post("/alerts/2/reopen", {"note": "Still matters"})
    service.stop()
    service = serve(model, "--clock", "event", "--store", store, "--rebuild")
    [kept] = service.get("/alerts?state=open")["items"]
    assert (kept["data"], kept["note"]["text"]) == (alerts[1]["data"], "Still matters")
    service.post("/events", LATER)
    assert [alert["case"]["key"] for alert in service.get("/alerts?state=open")["items"]] == [["3"], ["18"], ["21"]]
