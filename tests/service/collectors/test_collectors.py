import os
import time

import pytest
import sqlalchemy

from bamstudio.service.store.connecting import Store
from tests.support import models as m
from tests.support.serving import eventually, json_lines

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


def append(path, text):
    with path.open("a", newline="") as file:
        file.write(text)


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
