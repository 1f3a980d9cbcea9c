"""Neither idle connections nor slow pages keep the service from answering others."""

import http.client
import select
from contextlib import ExitStack, closing

import pytest

from tests.support.bindings import echo_model, step

resource = pytest.importorskip("resource")
TIME = "2026-01-05T09:00:00Z"


@pytest.fixture
def connect():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(limits[0], 2_048), limits[1]))
    with ExitStack() as stack:

        def connect(service, path=None):
            connection = stack.enter_context(closing(http.client.HTTPConnection("127.0.0.1", service.port, timeout=60)))
            connection.connect()
            if path:
                connection.request("GET", path)
            return connection

        yield connect
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def with_file_limit(soft, hard):
    return f"import resource; resource.setrlimit(resource.RLIMIT_NOFILE, ({soft}, {hard}))"


def health_on(connection):
    connection.request("GET", "/health")
    with connection.getresponse() as response:
        return response.read() and response.status


def test_over_a_thousand_connections_stay_open_under_the_usual_limit_on_files(serve, tmp_path, connect):
    service = serve(echo_model(tmp_path), "--clock", "event", prelude=with_file_limit(1_024, 4_096))
    connections = [connect(service) for _ in range(1_100)]
    assert service.get("/health") == {"state": "ready"}
    assert service.post("/events", step(1, time=TIME))["accepted"] == 1
    assert {health_on(connection) for connection in connections[::50]} == {200}


def test_at_the_limit_the_connection_that_is_idle_longest_makes_room(serve, tmp_path, connect):
    service = serve(echo_model(tmp_path), prelude=with_file_limit(200, 200))
    connections = [connect(service) for _ in range(250)]
    assert service.get("/health") == {"state": "ready"}
    assert connections[0].sock.recv(1) == b""
    assert health_on(connections[-1]) == 200


def test_viewers_of_a_slow_page_hold_up_nobody_else(serve, tmp_path, postgres, connect):
    import psycopg

    model, store = echo_model(tmp_path), postgres.new_database()
    model.with_suffix(".dashboard.yaml").write_text("gadgets: [{show: tile, query: SELECT count(*) FROM slow}]")
    service = serve(model, "--clock", "event", "--store", store)
    with psycopg.connect(store) as other:
        other.execute("CREATE TABLE slow (n int)")
        other.commit()
        other.execute("LOCK TABLE slow")
        viewers = [connect(service, "/") for _ in range(100)]
        assert service.get("/health") == {"state": "ready"}
        assert service.post("/events", step(1, time=TIME))["accepted"] == 1
        assert (service.get("/status")["alerts"], len(service.get("/alerts")["items"])) == (1, 1)
        waiting = select.poll()
        for viewer in viewers:
            waiting.register(viewer.sock, select.POLLIN)
        assert not waiting.poll(0)
    assert {viewer.getresponse().status for viewer in viewers} == {200}
