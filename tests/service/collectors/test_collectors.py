import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from itertools import count, takewhile
from threading import Event

import pytest
import sqlalchemy

from bamstudio.service.store.connecting import Store, database_at, parsed_url
from bamstudio.service.store.schema import IDENTITIES, write_note
from tests.support import models as m
from tests.support.serving import eventually, json_lines
from tests.support.sources import append, logrotate

TIME = "2026-01-05T09:00:00Z"


@pytest.fixture
def collecting(serve, tmp_path, store):
    def start(source, **environment):
        log = m.metric("log", "string", "concat(log, ' ', step/extendedData/text)")
        model = m.write_model(tmp_path, m.thing(m.inbound("step"), log))
        (tmp_path / "service.yaml").write_text(
            f"{{idle_sleep: PT0.02S, query_batch_size: 2, sources: {{s: {source}}}}}"
        )
        return serve(model, "--clock", "event", "--store", store, **environment)

    return start


def wait_for_log(service, expected):
    def log():
        return "".join(each["values"]["log"] or "" for each in service.get("/instances")["items"]).strip()

    eventually(lambda: len(log()) >= len(expected))
    assert log() == expected


def steps(texts):
    return json_lines({"type": "Step", "time": TIME, "data": {"id": "a", "text": text}} for text in texts)


def test_a_file_is_followed_through_half_lines_kills_and_rotation(collecting, tmp_path):
    path, service = tmp_path / "live.jsonl", collecting("{file: live.jsonl}")
    eventually(lambda: "Cannot read this file" in service.get("/status")["sources"]["s"]["problem"])
    append(path, json_lines([{"type": "Open", "time": TIME, "data": {"id": "a"}}]) + steps("123") + steps("4")[:20])
    wait_for_log(service, "1 2 3")
    service.kill()
    append(path, steps("4")[20:] + "broken\nbroken\nbroken\n" + steps("5").strip())
    path.rename(tmp_path / "live.1")
    append(path, steps("678"))
    wait_for_log(service.start(), "1 2 3 4 5 6 7 8")
    assert [each["source"] for each in service.get("/failed")["items"]] == [f"live.jsonl:{line}" for line in (6, 7, 8)]
    path.write_text(steps("9"))
    wait_for_log(service, "1 2 3 4 5 6 7 8 9")
    path.rename(tmp_path / "live.1")
    append(path, steps("b"))
    time.sleep(0.3)
    append(tmp_path / "live.1", steps("a"))
    wait_for_log(service, "1 2 3 4 5 6 7 8 9 a b")


def test_a_table_file_keeps_its_header(collecting, tmp_path):
    path, service = tmp_path / "live.csv", collecting("{file: live.csv, type_column: What}")
    append(path, f'\ufeffMy export\r\n\r\nWHAT;Time;ID;Text\r\nOpen;{TIME};a;\r\nStep;{TIME};a;1\r\nStep;{TIME};a;"2\n')
    wait_for_log(service, "1")
    service.kill()
    append(path, f'3"\r\nStep;never;a;x\r\nStep;{TIME};a;4"\r\n')
    wait_for_log(service.start(), '1 2\n3 4"')
    assert [each["source"] for each in service.get("/failed")["items"]] == ["live.csv:8"]


def test_a_database_table_is_read_in_order_with_its_ties(collecting, tmp_path, store, request):
    is_sqlite = "://" not in store
    url = f"sqlite:///{tmp_path / 'source'}" if is_sqlite else request.getfixturevalue("postgres").new_database()

    def execute(statement):
        with Store(url).database.begin() as connection:
            connection.execute(sqlalchemy.text(statement))

    def insert(*rows):
        values = (f"('2026-01-05 09:0{minute}:00', '{type}', 'a', '{text}')" for minute, type, text in rows)
        execute(f'INSERT INTO "Audit log" VALUES {", ".join(values)}')

    execute('CREATE TABLE "Audit log" ("At" timestamp, type text, id text, text text)')
    insert((2, "Step", "4"), (0, "Open", ""), (1, "Step", "x"), (1, "Step", "x"), (1, "Step", "x"))
    service = collecting("{url_variable: AUDIT, table: Audit log, order_by: At, time_column: At}", AUDIT=url)
    wait_for_log(service, "x x x 4")
    service.kill()
    insert((3, "Step", "5"))
    wait_for_log(service.start(), "x x x 4 5")


def test_a_stray_line_fails_alone_and_an_unfinished_one_is_pointed_out(collecting, tmp_path):
    path = tmp_path / "live.log"
    opening = json_lines([{"type": "Open", "time": TIME, "data": {"id": "a"}}])
    append(path, opening + steps("1") + "{\n" + steps("2") + "a,b\n<c>\n" + steps("34").strip())
    os.utime(path, (0, 0))
    service = collecting("{file: live.log}")
    wait_for_log(service, "1 2 3")
    eventually(
        lambda: "live.log:8: This line waits for a line feed" in service.get("/status")["sources"]["s"]["problem"]
    )


@pytest.mark.parametrize("store", ["sqlite"], indirect=True)
def test_times_that_python_lacks_hold_up_no_table(collecting, postgres):
    url = postgres.new_database()

    def execute(statement):
        with Store(url).database.begin() as connection:
            connection.exec_driver_sql(statement)

    execute("CREATE TABLE log (done timestamptz, until date, type text, time text, id text, text text)")
    rows = [("-infinity", "Open", ""), (TIME, "Step", "1"), ("infinity", "Step", "2"), ("infinity", "Step", "never")]
    for done, type, text in rows:
        execute(f"INSERT INTO log VALUES ('{done}', 'infinity', '{type}', '{TIME}', 'a', '{text}')")
    service = collecting("{url_variable: LOG, table: log, order_by: done}", LOG=url)
    wait_for_log(service, "1")
    execute("UPDATE log SET done = '2026-01-06', until = '0044-03-15 BC' WHERE text = '2'")
    wait_for_log(service, "1 2")


@pytest.fixture
def cases(serve, tmp_path, store):
    """Start a service in which each event opens an instance or counts as a repeat."""

    def start(settings, clock="event", **environment):
        opened = m.inbound("open", creates=True)
        context = m.context("Thing", opened, m.key("open/extendedData/id"), m.counter("seen", incrementedWhen="open"))
        model = m.write_model(tmp_path, context)
        (tmp_path / "service.yaml").write_text(f"{{idle_sleep: PT0.05S, grace: PT0S, resend_wait: PT0S, {settings}}}")
        return serve(model, "--clock", clock, "--store", store, **environment)

    return start


def wait_for_cases(service, names):
    eventually(lambda: service.get("/status")["active_instances"] >= len(names))
    seen = {one["key"][0]: one["values"]["seen"] for one in service.get("/state")["instances"]}
    assert seen == dict.fromkeys(names, 1)


def openings(names, has_ids=False):
    events = ({"type": "Open", "time": TIME, "data": {"id": name}} for name in names)
    return json_lines(event | {"id": event["data"]["id"]} if has_ids else event for event in events)


def connected(url):
    return database_at(parsed_url(url)).connect()


def insert_opening(connection, name):
    connection.exec_driver_sql(f"INSERT INTO audit (type, time, id) VALUES ('Open', '{TIME}', '{name}')")


@pytest.fixture
def audit_url(postgres):
    with connected(url := postgres.new_database()) as connection:
        connection.exec_driver_sql("CREATE TABLE audit (seq bigserial PRIMARY KEY, type text, time text, id text)")
        connection.commit()
    return url


AUDIT = "{url_variable: AUDIT, table: audit, order_by: seq}"


def test_concurrent_writers_and_kills_lose_and_repeat_no_row(cases, audit_url):
    service, committed, done = cases(f"query_batch_size: 20, sources: {{s: {AUDIT}}}", AUDIT=audit_url), [], Event()

    def write(writer):
        chance = random.Random(writer)
        with connected(audit_url) as connection:
            for number in takewhile(lambda _: not done.is_set(), count()):
                insert_opening(connection, name := f"{writer}-{number}")
                time.sleep(chance.uniform(0.005, 0.1))
                if chance.random() < 0.1:
                    connection.rollback()
                else:
                    connection.commit()
                    committed.append(name)

    with ThreadPoolExecutor() as pool, connected(audit_url) as slow:
        insert_opening(slow, "slow")
        writers = [pool.submit(write, writer) for writer in range(4)]
        try:
            for _ in range(2):
                eventually(lambda: service.get("/status")["sources"]["s"]["collected"] > 50)
                service.kill()
                service.start()
        finally:
            done.set()
        slow.commit()
    assert [writer.result() for writer in writers] == [None] * 4
    wait_for_cases(service, [*committed, "slow"])
    assert service.get("/status")["sources"]["s"]["gaps"] == []


def test_a_gap_is_logged_and_shown_and_outlasts_a_restart(cases, tmp_path):
    append(path := tmp_path / "live.jsonl", openings("ab", has_ids=True))
    service = cases("sources: {s: {file: live.jsonl}}")
    wait_for_cases(service, "ab")
    path.write_text(openings("cba", has_ids=True))
    wait_for_cases(service, "abc")
    service.kill()
    for names in ("de", "fg"):
        append(path, openings(names))
        logrotate(path, "copytruncate, compress", keep=1)
    wait_for_cases(service.start(), "abcfg")
    (gap,) = eventually(lambda: service.get("/status")["sources"]["s"]["gaps"])
    assert "live.jsonl was emptied, replaced or rotated away after line 3 had been read" in gap
    eventually(lambda: "The source s has a gap: live.jsonl was emptied" in service.log.read_text())
    service.kill()
    service.start()
    assert eventually(lambda: service.get("/status")["sources"]["s"]["gaps"]) == [gap]


@pytest.mark.parametrize("store", ["sqlite"], indirect=True)
def test_a_database_that_does_not_answer_holds_up_no_other_source(cases, audit_url, tmp_path):
    with connected(audit_url) as blocker:
        blocker.exec_driver_sql("LOCK TABLE audit")
        insert_opening(blocker, "b")
        sources = f"sources: {{stuck: {AUDIT}, s: {{file: live.jsonl}}}}"
        service = cases(f"collectors: 1, source_wait: PT1S, {sources}", "wall", AUDIT=audit_url)
        eventually(lambda: "has not answered" in service.get("/status")["sources"]["stuck"]["problem"])
        append(tmp_path / "live.jsonl", openings("a"))
        wait_for_cases(service, "a")
        blocker.commit()
    wait_for_cases(service, "ab")


def write_as_version_2(store, positions):
    """Leave the store as if the last release had collected its events: with such positions, and no identities."""
    with Store(store).database.begin() as connection:
        write_note(connection, "positions", positions)
        connection.execute(IDENTITIES.delete())


@pytest.mark.parametrize("change", ["create, compress", "rewritten"])
def test_a_file_position_of_version_2_goes_on(cases, tmp_path, store, change):
    append(path := tmp_path / "live.jsonl", openings("z"))
    logrotate(path, "create, compress")
    append(path, read := openings("ab", has_ids=True))
    wait_for_cases(service := cases("sources: {s: {file: live.jsonl}}"), "ab")
    service.kill()
    head = sha256(2 * read.encode()).hexdigest()
    position = {"file": path.stat().st_ino, "offset": len(read), "line": 3, "header": None, "head": head}
    write_as_version_2(store, {"s": position})
    if change == "rewritten":
        path.write_text(openings("dcba", has_ids=True))
    else:
        for name in "cd":
            append(path, openings(name))
            logrotate(path, change)
    wait_for_cases(service.start(), "abcd")
    assert service.get("/status")["sources"]["s"]["gaps"] == []


@pytest.mark.parametrize("store", ["sqlite"], indirect=True)
@pytest.mark.parametrize("change", ["tie", "emptied"])
def test_a_table_position_of_version_2_goes_on(cases, audit_url, store, change):
    order_by, highest = ("time", TIME) if change == "tie" else ("seq", 3)
    with connected(audit_url) as connection:
        for name in "abc":
            insert_opening(connection, name)
        connection.commit()
        source = f"{{url_variable: AUDIT, table: audit, order_by: {order_by}}}"
        wait_for_cases(service := cases(f"query_batch_size: 2, sources: {{s: {source}}}", AUDIT=audit_url), "abc")
        service.kill()
        write_as_version_2(store, {f"s: audit, {order_by}": highest})
        if change == "emptied":
            connection.exec_driver_sql("TRUNCATE audit RESTART IDENTITY")
        for name in "de":
            insert_opening(connection, name)
        if change == "emptied":
            connection.exec_driver_sql("UPDATE audit SET time = '2026-01-05T10:00:00Z'")
        connection.commit()
    wait_for_cases(service.start(), "abcde")
