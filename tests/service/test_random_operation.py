"""Whatever an operator does to a service, it ends with the instances and alerts of a replay."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import models as m
from tests.support.commands import as_json
from tests.support.deadlines import clock_of, deadline_model, event, now
from tests.support.serving import eventually, json_lines
from tests.support.sources import logrotate

psycopg = pytest.importorskip("psycopg", reason="needs the extra postgres")
DEADLINE_SECONDS = 0.5
WRITERS = 3
SOURCES = "{opened: {file: logs/opened.jsonl}, closed: {url_variable: DESK, table: closed, order_by: seq}}"
ROTATIONS = ("create", "create, compress", "copytruncate", "copytruncate, compress", "create, compress, delaycompress")


class Business:
    """Several threads open cases in a log, and close them in a table with slow transactions, some of them too late."""

    def __init__(self, folder, url, seed):
        self.events, self.log, self.is_over = [], folder / "logs/opened.jsonl", threading.Event()
        self.log_lock = threading.Lock()
        self._url, self._seed = url, seed
        self.log.parent.mkdir()
        self.log.touch()
        with psycopg.connect(url) as connection:
            connection.execute("CREATE TABLE closed (seq bigserial PRIMARY KEY, type text, time timestamptz, id text)")

    def work(self, writer):
        chance, count = random.Random(f"{self._seed} {writer}"), 0
        with psycopg.connect(self._url) as connection:
            while not self.is_over.is_set():
                keys = [f"{writer}-{(count := count + 1)}" for _ in range(chance.randint(1, 4))]
                for key in keys:
                    self._open(key, chance.randrange(100))
                for key in keys:
                    time.sleep(chance.uniform(0, DEADLINE_SECONDS * 0.6))
                    self._close(connection, key, chance)

    def _open(self, key, amount):
        with self.log_lock, self.log.open("a") as log:
            self.events.append(opened := event("Open", key, n=amount))
            log.write(json_lines([opened]))

    def _close(self, connection, key, chance):
        for is_final in [False] * (chance.random() < 0.2) + [True]:
            closed = event("Close", key)
            connection.execute("INSERT INTO closed (type, time, id) VALUES ('Close', %s, %s)", (closed["time"], key))
            time.sleep(chance.uniform(0.005, 0.1))
            connection.commit() if is_final else connection.rollback()
        self.events.append(closed)


class Operator:
    """An operator stops, kills and changes a service, and rotates its log."""

    def __init__(self, serve, folder, store, url, business, chance):
        self._serve, self._folder, self._store, self._url = serve, folder, store, url
        self._business, self._chance = business, chance
        self._amount, self._factors, self._rotation = "amount", [], chance.choice(ROTATIONS)
        self._start()

    def stop(self):
        self._pause(self.service.stop)
        self._start()

    def kill(self):
        self._pause(self.service.kill)
        self._start()

    def rotate(self):
        with (
            self._business.log_lock
        ):  # With copytruncate, logrotate itself would lose a line that is written meanwhile.
            logrotate(self._business.log, self._rotation)

    def rename(self):
        self._pause(self.service.kill)
        old, self._amount = self._amount, "worth" if self._amount == "amount" else "amount"
        self._start("--rename", f"{old}={self._amount}")

    def add_a_derived_value(self):
        self._pause(self.service.stop)
        self._factors.append(len(self._factors) + 2)
        self._start()

    def _pause(self, end):
        end()
        time.sleep(self._chance.uniform(0, 2 * DEADLINE_SECONDS))
        if self._chance.random() < 0.5:
            self.rotate()

    def _start(self, *options):
        derived = (m.metric(f"times_{factor}", "integer", f"{factor} * {self._amount}") for factor in self._factors)
        settings = {
            "sources": SOURCES,
            "grace": "PT3S",
            "resend_wait": "PT0S",
            "idle_sleep": "PT0.2S",
            "ended_in_memory": 5,
        }
        self.model = deadline_model(self._folder, DEADLINE_SECONDS, *derived, amount=self._amount, **settings)
        self.service = self._serve(self.model, "--store", self._store, *options, DESK=self._url)


@pytest.mark.parametrize("seed", [1, 2])
def test_it_ends_as_a_replay_does(serve, tmp_path, store, postgres, seed):
    chance, url = random.Random(f"{seed} {store[:4] == 'post'}"), postgres.new_database()
    business = Business(tmp_path, url, seed)
    operator = Operator(serve, tmp_path, store, url, business, chance)
    eventually(lambda: operator.service.get("/status")["clock"])
    actions = [operator.stop, operator.kill, operator.rotate, operator.rename, operator.add_a_derived_value]
    with ThreadPoolExecutor(WRITERS) as pool:
        writers = [pool.submit(business.work, writer) for writer in range(WRITERS)]
        try:
            for action in chance.sample(actions + chance.choices(actions, k=2), len(actions) + 2):
                time.sleep(chance.uniform(0.1, 1.5))
                action()
        finally:
            business.is_over.set()
    for writer in writers:
        writer.result()
    end = now(DEADLINE_SECONDS)
    eventually(lambda: clock_of(operator.service) > end)
    (log := tmp_path / "all.jsonl").write_text(json_lines(business.events))
    expected, state = as_json("run", operator.model, log), operator.service.get("/state")
    assert 0 < len(expected["outbound"]) < len(expected["instances"])
    for part in ("instances", "outbound", "failed", "kpis"):
        assert state[part] == expected[part]
    status = operator.service.get("/status")
    assert (status["late_events"], [source["gaps"] for source in status["sources"].values()]) == (0, [[], []])
