from importlib.util import find_spec

import pytest

from tests.support.browser import CHROMIUM, Browser
from tests.support.receivers import HttpReceiver, make_certificate
from tests.support.serving import Service


@pytest.fixture(scope="session")
def postgres():
    if not find_spec("psycopg"):
        pytest.skip("needs the extra postgres")
    from tests.support.postgres import PROGRAMS, Postgres

    if PROGRAMS is None:
        pytest.skip("needs Debian's package postgresql")
    server = Postgres()
    yield server
    server.remove()


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "test.store.sqlite")
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def serve(tmp_path_factory):
    services = []

    def start(model, *options, state="ready", **environment):
        services.append(Service(model, tmp_path_factory.mktemp("service") / "log", *options, **environment))
        return services[-1].start(state)

    yield start
    for service in services:
        service.discard()
    assert not [log for each in services if "Traceback" in (log := each.log.read_text())]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("needs Debian's package chromium")
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("certificate"))


@pytest.fixture
def receiver():
    server = HttpReceiver()
    yield server
    server.stop()
