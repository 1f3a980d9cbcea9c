import json
import random
from datetime import UTC, datetime

import pytest

from bamstudio.service.collectors import row_ranges
from bamstudio.service.store.connecting import database_at, parsed_url
from tests.support.sources import Collecting

TIME = "2026-01-05 09:00:00"
on_postgres = pytest.mark.parametrize("store", ["postgresql"], indirect=True)


class Audit:
    """This is a table of events in a database of the kind that the fixture `store` gives."""

    def __init__(self, store, folder):
        self.is_postgres, self._folder, self.written = "://" in store, folder, []
        self.url = store if self.is_postgres else f"sqlite:///{store}"
        self.database = database_at(parsed_url(self.url))
        self.connection = self.database.connect().execution_options(isolation_level="AUTOCOMMIT")
        self.execute("SET synchronous_commit = off" if self.is_postgres else "PRAGMA synchronous = off")

    def create(self, has_key=True, time="timestamp"):
        key = f"seq {'bigserial' if self.is_postgres else 'integer'} PRIMARY KEY, " * has_key
        self.execute(f"CREATE TABLE audit ({key}type text DEFAULT 'Step', time {time}, id text, text text, done int)")

    def execute(self, statement):
        self.connection.exec_driver_sql(statement)

    def insert(self, count=1, time=TIME, connection=None, **values):
        texts = [f"t{number}" for number in range(len(self.written), len(self.written) + count)]
        self.written += texts
        rows = [{"time": time, "id": text, "text": text} | values for text in texts]
        listed = ", ".join(f"({', '.join(map(repr, row.values()))})" for row in rows)
        (connection or self.connection).exec_driver_sql(f"INSERT INTO audit ({', '.join(rows[0])}) VALUES {listed}")

    def empty(self):
        self.execute("TRUNCATE audit RESTART IDENTITY" if self.is_postgres else "DELETE FROM audit")

    def source(self, order_by="seq", **options):
        return Collecting(self._folder, f"{{url: '{self.url}', table: audit, order_by: {order_by}}}", **options)


@pytest.fixture
def audit(store, tmp_path):
    audit = Audit(store, tmp_path)
    yield audit
    audit.connection.close()


@on_postgres
@pytest.mark.parametrize(("order_by", "has_key"), [("seq", True), ("time", True), ("time", False)])
def test_a_long_transaction_is_read_when_it_commits_and_a_rollback_holds_nothing_up(audit, order_by, has_key):
    audit.create(has_key)
    source = audit.source(order_by, batch_size=40)
    with audit.database.connect() as slow, audit.database.connect() as undone:
        audit.insert(2, connection=slow)
        audit.insert(2, connection=undone)
        for minute in range(12):
            audit.insert(25, f"2026-01-05 09:{minute:02}:00")
            assert sorted(source.drain()) == sorted(audit.written[4:])
        undone.rollback()
        slow.commit()
    assert sorted(source.restart().drain()) == sorted(audit.written[:2] + audit.written[4:])
    assert source.gaps == []


@pytest.mark.parametrize("batch_size", [2, 1000])
@pytest.mark.parametrize("has_key", [True, False])
def test_rows_of_one_second_are_all_read_even_if_they_are_alike(audit, has_key, batch_size):
    audit.create(has_key)
    source = audit.source("time", batch_size=batch_size)
    for count in range(1, 6):
        audit.insert(id="a", text="same")
        audit.insert(id="a", text=f"other {count}")
        audit.execute("UPDATE audit SET done = 1")
        assert len(source.restart().drain()) == 2 * count
    assert sorted(source.texts) == [f"other {count}" for count in range(1, 6)] + ["same"] * 5


def test_the_hour_that_comes_twice_is_read_twice_with_the_right_times(audit):
    audit.create(has_key=False)
    source = audit.source("time", batch_size=2, zone="Europe/Berlin")
    for written in ("02:10", "02:35", "02:59", "02:10", "02:35", "02:59", "03:01"):
        audit.insert(time=f"2026-10-25 {written}:00", id="a", text="same")
        source.drain()
    expected = ["00:10", "00:35", "00:59", "01:10", "01:35", "01:59", "02:01"]
    assert [f"{event.time:%H:%M}" for event in source.events] == expected


@on_postgres
def test_the_zone_of_the_database_does_not_confuse_the_two_hours(audit):
    audit.create(has_key=False, time="timestamptz")
    audit.execute(f"ALTER DATABASE {audit.database.url.database} SET timezone = 'Europe/Berlin'")
    source = audit.source("time", batch_size=2)
    for written in ("00:10", "00:30", "01:30", "01:30", "01:40"):
        audit.insert(time=f"2026-10-25 {written}Z")
        assert source.drain() == audit.written
    audit.execute(f"ALTER DATABASE {audit.database.url.database} SET timezone = 'Asia/Tokyo'")
    assert source.restart().drain() == audit.written
    assert source.events[2].time == datetime(2026, 10, 25, 1, 30, tzinfo=UTC)


@pytest.mark.parametrize("is_down", [False, True])
@pytest.mark.parametrize("refill", [20, 50, 130])
def test_ids_that_start_again_are_read_in_order(audit, monkeypatch, refill, is_down):
    monkeypatch.setattr(row_ranges, "_CHEAP_ROWS", 25)
    audit.create()
    source = audit.source(batch_size=16)
    audit.insert(50)
    source.drain()
    audit.empty()
    audit.insert(refill)
    assert (source.restart() if is_down else source).drain() == audit.written
    audit.insert(3)
    assert source.drain() == audit.written
    assert ["emptied after seq 50 had been read, and now begins at 1" in gap for gap in source.gaps] == [True] * is_down


def test_rows_that_went_unread_while_the_service_was_down_are_a_gap(audit):
    audit.create()
    source = audit.source()
    audit.insert(3)
    source.drain()
    audit.insert(4)
    audit.execute("DELETE FROM audit WHERE seq < 6")
    assert source.restart().drain() == ["t0", "t1", "t2", "t5", "t6"]
    assert ["after seq 3 had been read, and now begins at 6" in gap for gap in source.gaps] == [True]


def test_updates_deletions_and_changed_columns_repeat_nothing(audit, monkeypatch):
    monkeypatch.setattr(row_ranges, "_CHEAP_ROWS", 25)
    audit.create()
    source = audit.source(batch_size=16)
    audit.insert(90)
    changes = [
        "UPDATE audit SET text = 'changed', done = 1",
        "DELETE FROM audit WHERE seq < 20",
        "DELETE FROM audit WHERE seq > 88",
        "ALTER TABLE audit ADD COLUMN more int DEFAULT 1",
        'ALTER TABLE audit RENAME COLUMN type TO "Type"',
        *["ALTER TABLE audit ALTER time TYPE timestamptz"] * audit.is_postgres,
    ]
    for change in changes:
        source.drain()
        audit.execute(change)
        audit.insert()
        assert source.restart().drain() == audit.written
    assert source.gaps == []


@pytest.mark.parametrize("store", ["sqlite"], indirect=True)
def test_the_position_stays_small_among_late_rows_and_deletions(audit):
    audit.create()
    source, chance, waiting = audit.source(batch_size=8), random.Random(1), []
    for number in range(1, 1200, 6):
        waiting += range(number, number + 6)
        for seq in [seq for seq in waiting if chance.random() < 0.6]:
            waiting.remove(seq)
            audit.insert(seq=seq)
        source.drain()
        audit.execute(f"DELETE FROM audit WHERE seq < {number - 900}")
        assert len(source.stored) < 1500
    assert sorted(source.texts) == sorted(audit.written)


@on_postgres
def test_json_and_other_types_of_column_become_their_usual_text(audit):
    audit.execute("CREATE TABLE audit (seq real, type text, text jsonb, part bytea, n int[], x numeric)")
    values = ['{"a": [true, null, "ö"], "b": 0.12345678901234567890123}', "[1, 2]", '"plain"', "null", "1.50"]
    for number, value in enumerate(values):
        audit.execute(f"INSERT INTO audit VALUES (0.{number + 1}, 'Step', '{value}', 'AB', '{{1,2}}', 1.234)")
    source = audit.source(batch_size=2)
    assert source.drain() == [values[0], "[1, 2]", "plain", None, "1.50"]
    assert json.loads(source.texts[0])["a"] == [True, None, "ö"]
    data = source.events[0].data
    assert (data["part"], data["n"], str(data["x"])) == ("4142", [1, 2], "1.234")


@pytest.mark.parametrize("order_by", ["seq", "time"])
def test_a_table_that_has_not_changed_is_not_read_again(audit, order_by):
    audit.create()
    source = audit.source(order_by, batch_size=40)
    for minute in (3, 1, 2, 0, 5, 4):
        audit.insert(30, f"2026-01-05 09:0{minute}:00")
    source.drain()
    audit.execute("UPDATE audit SET done = 1 WHERE seq < 100 AND seq / 2 * 2 <> seq")
    position = source.stored
    assert source.restart().step().is_drained
    assert source.stored == position
