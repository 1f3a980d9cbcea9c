import pytest

from bamstudio.editing.refactorings.rename_in_yaml import renamed_in_yaml
from bamstudio.project.loading import load_project
from bamstudio.scenarios.messages import with_messages_read
from bamstudio.scenarios.scenario_file import read_scenario
from bamstudio.simulator.inputs import inputs_for
from tests.support.commands import bamstudio
from tests.support.messages import classifier, connected, http, receiving, stylesheet
from tests.support.models import definitions, inbound, mapping, metric, tag
from tests.support.simulating import Simulating

PAYMENT = "{receive: In, message: '<payment card=\"007\"/>'}"


@pytest.fixture
def scenario(tmp_path):
    part = tag("eventPart", id="body", path="pay:refund")
    refund = inbound("refund", type="", match="refund/body/pay:card = key", inner=part, rootElement="pay:refund")
    members = refund + metric("why", "string", mapping("refund/body/@why"))
    (tmp_path / "events.cbe").write_text(definitions())
    (tmp_path / "open.xsl").write_text(stylesheet())
    (tmp_path / "refund.xml").write_text('<refund xmlns="urn:pay" why="late"><card>007</card></refund>')
    (tmp_path / "M.mm").write_text(connected(http(), receiving(classifier(), format="xml"), members=members))

    def write(*steps):
        path = tmp_path / "own.scenario.yaml"
        path.write_text("model: M.mm\ntests:\n  - name: it\n    steps:\n" + "".join(f"      - {s}\n" for s in steps))
        return path

    return write


def test_stylesheets_run_in_the_process_that_plants_mistakes(scenario):
    result = bamstudio("test", scenario(PAYMENT, "{expect: Thing, key: 007}"), "--mutate")
    assert result.exit_code == 0, result.output
    assert not result.stdout.splitlines()[-1].startswith("0 of")


def test_messages_give_the_same_in_a_scenario_and_in_the_simulator(scenario):
    path = scenario(
        PAYMENT,
        "{receive: In, file: refund.xml}",
        "{receive: In, message: <other/>, discarded: true}",
        "{receive: In, message: <other>, problem: not well-formed}",
        "{expect: Thing, key: 007, values: {why: late}}",
    )
    result = bamstudio("test", path)
    assert result.exit_code == 0, result.output
    model = path.with_name("M.mm")
    case = with_messages_read(read_scenario(path).cases[0], load_project(model))
    assert "late" in repr(Simulating(model).after(*inputs_for(case, 0), context="Thing").instances)
    assert len(renamed_in_yaml(path.read_text(), path, [("binding", "In")], "Orders")) == 4


@pytest.mark.parametrize(
    ("step", "complaint"),
    [
        ("{receive: In, message: <other/>}", "so it is discarded"),
        ("{receive: In, message: <other>, discarded: true}", "not well-formed"),
        ("{receive: In, message: <payment/>, problem: late}", "Expected the problem 'late'"),
        ("{receive: Inn, message: <a/>}", "Did you mean 'In'?"),
        ("{receive: In, file: gone.xml}", "Cannot read"),
        ("{receive: In, message: {a: 1}}", "single quotes"),
        ("{receive: In}", "either 'message'"),
    ],
)
def test_no_message_goes_missing_silently(scenario, step, complaint):
    result = bamstudio("test", scenario(step, "{expect_events: []}"))
    assert result.exit_code == 1
    assert complaint in result.stdout
