import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from decimal import Decimal

import pytest

import bamstudio
from tests.support.bindings import echo_model, step
from tests.support.receivers import free_port
from tests.support.serving import eventually


def test_each_event_counts_once_although_the_service_is_killed(serve, tmp_path):
    service = serve(echo_model(tmp_path), "--port", free_port())
    gateway = bamstudio.Gateway(service.url)
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(gateway.submit_all, map(step, range(6_500)))
        eventually(lambda: service.get("/status")["accepted"])
        service.kill()
        service.start()
        sending.result()
    for _ in range(2):
        gateway.submit("Step", {"id": "b", "n": Decimal(7)}, datetime(2026, 1, 5, tzinfo=UTC), id="once")
    assert [each["data"]["n"] for each in service.get("/state")["outbound"]] == [*range(6_500), 7]


def test_refusals_say_why(serve, tmp_path):
    service = serve(echo_model(tmp_path), BAMSTUDIO_TOKEN="secret")
    gateway = bamstudio.Gateway(service.url, "secret", timeout=0.2)
    for call, expected in (
        (lambda: bamstudio.Gateway(service.url).submit("Step"), "Give the service's token"),
        (lambda: bamstudio.Gateway("localhost:9763"), "Write the address like"),
        (lambda: gateway.submit("Step", time="soon"), "'soon'"),
        (lambda: gateway.submit("Step", {"n": object()}), "of the type object"),
        (lambda: gateway.submit_all([step(1), {"type": "Step", "n": 2}]), "Event 2 has the unknown key 'n'"),
    ):
        with pytest.raises(bamstudio.InputError, match=expected):
            call()
    service.kill()
    with pytest.raises(ConnectionError, match="has not confirmed the events: Connection refused"):
        gateway.submit("Step")


def test_a_retry_has_the_same_id_and_a_redirect_is_not_followed(receiver):
    statuses = iter((429, 503, 307))
    receiver.answer = lambda *_: next(statuses)
    with pytest.raises(bamstudio.InputError, match="status 307"):
        bamstudio.Gateway(receiver.url, "secret").submit("Step")
    [(path, text)] = {(each.path, each.text) for each in receiver.requests}
    assert (path, '"id":' in text, len(receiver.requests)) == ("/events", True, 3)


def test_it_loads_neither_the_service_nor_the_engine():
    code = "import sys; from bamstudio import Gateway; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout.split()
    assert not {"flask", "sqlalchemy", "PySide6", "lxml"} & set(loaded)
