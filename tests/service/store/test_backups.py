"""A store can be copied while it is in use, and a new one made from the copy, in either database."""

import sqlite3
import threading
from contextlib import closing

import pytest
import sqlalchemy

from bamstudio.service.store.connecting import Store
from tests.support import models as m
from tests.support.commands import bamstudio, refusal
from tests.support.deadlines import deadline_model, event, now

SUMMARIES = "{opened: {event: Open, by: [text, at], sum: x}}"


@pytest.fixture
def model(tmp_path):
    values = m.metric("at", "dateTime", "open/extendedData/at"), m.metric("x", "decimal", "open/extendedData/x")
    return deadline_model(tmp_path, 5, *values, m.metric("big", "boolean", "x gt 1"), summaries=SUMMARIES)


def opening(key):
    return event("Open", key, now(key - 1_000), n=1, x="0.000000125", text="Köln", at="2026-01-05T09:00:00.5Z") | {
        "id": key
    }


def done(*arguments):
    result = bamstudio(*arguments)
    assert result.exit_code == 0, result.stderr
    return result.stderr


def test_a_restored_store_goes_on_in_either_database(serve, model, store, postgres, tmp_path):
    service, backup = serve(model, "--clock", "event", "--store", store), tmp_path / "backup"
    service.post("/events", list(map(opening, range(60))))
    service.post("/purge", {"to": now(-980).isoformat()})
    state, summary = service.get("/state"), service.get("/summaries/opened?per=second")
    assert "as of 60 events and 55 alerts" in done("backup", store, "-o", backup)
    for target in (str(tmp_path / "new.sqlite"), postgres.new_database()):
        done("restore", backup, "--store", target)
        copy = serve(model, "--clock", "event", "--store", target)
        assert (copy.get("/state"), copy.get("/summaries/opened?per=second")) == (state, summary)
        assert copy.post("/events", list(map(opening, range(50, 70)))) == {"accepted": 10, "duplicates": 10}
        copy.stop()
        with Store(target).database.connect() as connection:
            assert connection.scalar(sqlalchemy.text("SELECT sum(amount) FROM context_thing WHERE NOT big")) == 70


def test_a_backup_under_load_is_of_one_moment(serve, model, store, tmp_path):
    service, is_done = serve(model, "--clock", "event", "--store", store), threading.Event()
    service.post("/events", list(map(opening, range(300))))

    def send():
        key = 300
        while not is_done.is_set():
            service.post("/events", opening(key := key + 1))

    (sender := threading.Thread(target=send)).start()
    try:
        for _ in range(5):
            done("backup", store, "-o", tmp_path / "backup")
            with closing(sqlite3.connect(tmp_path / "backup")) as copy:
                counts = {
                    copy.execute(f"SELECT count(*) FROM bam_{name}").fetchone()
                    for name in ("inputs", "instances", "identities")
                }
            assert len(counts) == 1
    finally:
        is_done.set()
        sender.join()


def test_nothing_is_overwritten(serve, model, store, tmp_path):
    service, backup = serve(model, "--clock", "event", "--store", store), tmp_path / "backup"
    service.post("/events", opening(1))
    done("backup", store, "-o", backup)
    assert "A service is using this store" in refusal("restore", backup, "--store", store)
    service.stop()
    assert "There is a store here already" in refusal("restore", backup, "--store", store)
    done("restore", backup, "--store", tmp_path / "other")
    for taken in (model, tmp_path / "other"):
        assert "something other than a backup" in refusal("backup", store, "-o", taken)
    assert "something other than an SQLite database" in refusal("restore", backup, "--store", model)
    assert "This is a backup" in refusal("serve", model, "--port", 0, "--store", backup)


def test_what_is_no_store_or_no_whole_backup_is_refused(serve, model, tmp_path, postgres):
    backup, target = tmp_path / "backup", tmp_path / "new"
    assert "There is no such file" in refusal("backup", tmp_path / "none", "-o", backup)
    assert "This holds no store" in refusal("backup", postgres.new_database(), "-o", backup)
    assert "not a database" in refusal("restore", model, "--store", target)
    serve(model, "--clock", "event").post("/events", list(map(opening, range(300))))
    done("backup", tmp_path / "M.store.sqlite", "-o", backup)
    backup.write_bytes(backup.read_bytes()[:-20_000])
    assert "malformed" in refusal("restore", backup, "--store", target)
    assert not target.exists()
