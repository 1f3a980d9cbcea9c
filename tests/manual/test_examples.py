"""Runs the commands and the Python of the README and the manual, as they are written there."""

import shlex
import shutil

import pytest

import bamstudio as api
from bamstudio.cli.main import commands
from tests.support.commands import bamstudio
from tests.support.folders import ROOT
from tests.support.manual import DOCS, PAGES, code_blocks, command_lines
from tests.support.serving import Service

WITH_THEIR_OWN_TESTS = ("api-traffic.md", "installing.md", "operating.md", "spark.md", "tutorial.md")
RUN_HERE = [page for page in PAGES if command_lines(page) and page.name not in WITH_THEIR_OWN_TESTS]
LOG = """ticket,activity,time
1,Opened,2026-{month}-05T09:00:00Z
2,Opened,2026-{month}-05T09:30:00Z
1,Answered,2026-{month}-05T10:00:00Z
1,Closed,2026-{month}-06T10:00:00Z
"""
BUSINESS_MODEL = """a customer is a business entity identified by a name.
a purchase is a business event related to a customer.
"""
AGENT = """'till' is an agent related to a customer,
processing events:
- purchase, where this customer comes from the customer of this purchase"""
READERS_FILES = {
    "january.csv": LOG.format(month="01"),
    "february.csv": LOG.format(month="02"),
    "BusinessModel.bmd": BUSINESS_MODEL,
    "agent.adsc": AGENT,
    "old-workspace/model/BusinessModel.bmd": BUSINESS_MODEL,
}


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "models", tmp_path / "models", ignore=shutil.ignore_patterns("*.store.sqlite*"))
    (tmp_path / "old-workspace/model").mkdir(parents=True)
    for name, text in READERS_FILES.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", RUN_HERE, ids=lambda page: page.name)
def test_the_commands_of_a_page(page):
    for line in command_lines(page):
        _, name, *arguments = shlex.split(line.partition(" > ")[0], comments=True)
        if name == "serve":  # It would take the usual port. tests/service/test_api_traffic.py serves this model.
            commands.get_command(None, name).make_context(name, arguments)
        else:
            result = bamstudio(name, *arguments)
            assert result.exit_code == 0, f"{line}\n{result.output}"


def test_the_commands_of_an_operator(tmp_path):
    service = Service(tmp_path / "models/orders", tmp_path / "log")
    try:
        service.start()
        for line in command_lines(DOCS / "operating.md"):
            result = bamstudio(*shlex.split(line)[1:])
            assert result.exit_code == 0, f"{line}\n{result.output}"
    finally:
        service.kill()
    assert (tmp_path / "Restored.store.sqlite").is_file()


def test_the_example_of_a_scenario(tmp_path):
    file = tmp_path / "models/atm/example.scenario.yaml"
    file.write_text(code_blocks(DOCS / "scenarios.md", "yaml")[0])
    assert bamstudio("test", file).stdout.endswith("1 passed, 0 failed\n")


def test_no_python_example_is_left_out_below():
    counts = {page.name: len(blocks) for page in PAGES if (blocks := code_blocks(page, "python"))}
    assert counts == {"agents.md": 1, "connectivity.md": 1, "python-api.md": 1}


def test_the_example_of_the_python_api():
    names = {}
    exec(*code_blocks(DOCS / "python-api.md", "python"), names)
    assert names["monitor"].state()["failed"] == []


def test_the_example_of_the_gateway(tmp_path):
    [code] = code_blocks(DOCS / "connectivity.md", "python")
    service = Service(tmp_path / "models/atm", tmp_path / "log")
    try:
        assert "http://127.0.0.1:9763" in code
        exec(code.replace("http://127.0.0.1:9763", service.start().url), {})
        assert [instance["key"] for instance in service.get("/state")["instances"]] == [["M1"], ["M2"], ["M3"]]
    finally:
        service.kill()


def test_the_example_of_an_agent(tmp_path):
    model, code = tmp_path / "models/card-fraud/CardFraud.mm", tmp_path / "models/card-fraud/agents.py"
    code.write_text(code.read_text() + code_blocks(DOCS / "agents.md", "python")[0])
    members = (
        '<metric id="last_merchant" type="xsd:string"/><outboundEvent id="warning" extensionName="Fraud_Suspected"/>'
    )
    members += code_blocks(DOCS / "agents.md", "xml")[0]
    model.write_text(model.read_text().replace("<bs:agent ", f"{members}<bs:agent ", 1))
    monitor = api.load(model, trust_code=True)
    monitor.send("Card_Issued", {"card": "7", "account": "A"}, "2026-04-06T06:00:00Z")
    monitor.send("Payment", {"card": "7", "merchant": "jeweller-lisbon", "amount": 5})
    state = monitor.state()
    assert state["instances"][0]["values"]["last_merchant"] == "jeweller-lisbon"
    assert {"card": "7"} in [alert["data"] for alert in state["outbound"]]
