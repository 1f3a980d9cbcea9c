"""The service goes on after a read fails, after an error of its own, and when its disk has room again."""

import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.deadlines import deadline_model, event, now
from tests.support.receivers import free_port
from tests.support.serving import Service, eventually

BROKEN_READ = "from bamstudio.service import queries; queries.kpis = lambda _: 1 / 0"
BROKEN_COMMIT = """
from bamstudio.service.store.recorder import Recorder
save, failures = Recorder.save, [ZeroDivisionError]
def fail_once(self):
    save(self)
    if self.counts["inputs"] == 3 and failures:
        raise failures.pop()
Recorder.save = fail_once
"""


@pytest.fixture
def model(tmp_path):
    return deadline_model(tmp_path, 3_600)


@pytest.fixture
def faulty(model, tmp_path):
    """Start a service with a planted fault, whose log may therefore hold a traceback."""
    services = []

    def start(prelude, *options):
        services.append(Service(model, tmp_path / "log", "--clock", "event", *options, prelude=prelude))
        return services[-1].start()

    yield start
    for service in services:
        service.kill()


def test_a_read_that_fails_does_not_restart_the_writer(faulty):
    service = faulty(BROKEN_READ)
    for key in range(3):
        assert [service.request("GET", path)[0] for path in ("/kpis", "/state")] == [500, 500]
        service.post("/events", event("Open", key))
    assert service.log.read_text().count("Ready.") == 1


def test_an_internal_error_undoes_its_transaction_and_no_more(faulty, store):
    service, events = faulty(BROKEN_COMMIT, "--store", store), [event("Open", key, n=1) | {"id": key} for key in "abc"]
    service.post("/events", events[0])
    assert service.request("POST", "/events", events[1:])[0] == 503
    service.wait_for("ready")
    assert service.get("/kpis")["total"] == 1
    assert service.post("/events", events) == {"accepted": 2, "duplicates": 1}
    assert service.get("/kpis")["total"] == 3
    assert "An internal error undid a transaction" in service.log.read_text()


def fill(service, seconds=-9, at_once=200):
    """Send events of a kilobyte until they are refused, and return how many were accepted."""
    chance, count = random.Random(1), 0
    while (
        service.request(
            "POST", "/events", [event("Add", 0, now(seconds), text=chance.randbytes(500).hex()) for _ in range(at_once)]
        )[0]
        == 200
    ):
        count += at_once
    return count


def test_a_full_disk_is_not_ready_and_a_purge_frees_space(serve, model, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    on_a_small_disk = "unshare", "-rm", "sh", "-c", f'mount -t tmpfs -o size=12m disk {disk} && exec "$@"', "sh"
    if subprocess.run([*on_a_small_disk, "true"], check=False, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small disk")
    service = serve(model, "--clock", "event", "--store", disk / "store", prelude="pass", wrapper=on_a_small_disk)
    count = fill(service)
    assert {service.request("GET", "/health")[0] for _ in range(20)} == {503}
    assert "purge old events" in service.get("/status")["problem"]
    assert service.post("/purge", {"to": now().isoformat()})["purged"] == count > 1_000
    service.wait_for("ready")
    service.post("/events", event("Open", "a", n=1))
    other = Path(f"/proc/{service.pid}/root{disk}/other")
    with pytest.raises(OSError, match="No space"):
        other.write_bytes(os.urandom(12_000_000))
    service.wait_for("full")
    assert service.get("/kpis")["total"] == 1
    other.unlink()
    service.wait_for("ready")


def test_a_purge_frees_a_disk_that_the_largest_requests_have_filled(serve, model, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    on_a_disk = "unshare", "-rm", "sh", "-c", f'mount -t tmpfs -o size=100m disk {disk} && exec "$@"', "sh"
    if subprocess.run([*on_a_disk, "true"], check=False, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small disk")
    service = serve(model, "--clock", "event", "--store", disk / "store", prelude="pass", wrapper=on_a_disk)
    count = fill(service, at_once=7_000)
    assert service.post("/purge", {"to": now().isoformat()})["purged"] == count > 7_000
    service.wait_for("ready")


def test_a_quota_is_a_full_disk_too(serve, model):
    service = serve(model, "--clock", "event", prelude="pass")
    resource.prlimit(service.pid, resource.RLIMIT_FSIZE, (1_000_000, resource.RLIM_INFINITY))
    count = fill(service)
    end = now(3)
    while now() < end:
        assert service.request("GET", "/health") == (503, {"state": "full"})
        time.sleep(0.05)
    resource.prlimit(service.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    service.wait_for("ready")
    assert sum(service.get("/status")["events"].values()) == count


def test_a_full_store_can_purge_what_was_held_or_unpublished_when_it_starts_again(serve, tmp_path):
    model = deadline_model(tmp_path, 3_600, publishing_interval="PT1H", resend_wait="PT0S")
    (disk := tmp_path / "disk").mkdir()
    # The first service is killed when the test asks for it, and the second starts on the same disk.
    twice = f'mount -t tmpfs -o size=12m disk {disk} && {{ "$@" & echo $! >{tmp_path}/pid; wait; exec "$@"; }}'
    if subprocess.run(["unshare", "-rm", "true"], check=False, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small disk")
    wrapper = "unshare", "-rm", "sh", "-c", twice, "sh"
    service = serve(model, "--store", disk / "store", "--port", free_port(), prelude="pass", wrapper=wrapper)
    try:
        count = fill(service, 0)
    finally:
        os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
    eventually(lambda: service.log.read_text().count("Full") == 2)
    eventually(lambda: not service.get("/status")["held_events"])
    assert service.post("/purge", {"to": now().isoformat()})["purged"] == count
    service.wait_for("ready")


def test_a_service_stops_although_it_is_held_up_while_it_takes_the_signal(serve, tmp_path):
    slow = "import signal, time; signal.signal(signal.SIGUSR2, lambda *_: time.sleep(0.5))"
    service = serve(deadline_model(tmp_path, 60), "--clock", "event", prelude=slow)
    time.sleep(0.3)  # By now the writer waits for work.
    os.kill(service.pid, signal.SIGUSR2)
    service.process.terminate()
    assert service.process.wait(20) == 0
