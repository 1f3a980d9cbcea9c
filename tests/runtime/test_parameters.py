import pytest

import bamstudio
from tests.support.commands import as_json, refusal
from tests.support.commands import bamstudio as command
from tests.support.models import metric, tag, thing, write_model


def model_with(folder, value="5", name="limit"):
    members = (
        metric("twice", "integer", "open/extendedData/n * limit"),
        metric("aux", "integer", **{"bs:hidden": "true"}),
    )
    return write_model(folder, thing(*members), more=tag("bs:parameter", id=name, type="xsd:integer", value=value))


@pytest.fixture
def files(tmp_path):
    (tmp_path / "log.csv").write_text("type,time,id,n\nOpen,2026-01-05,a,2")
    return model_with(tmp_path), tmp_path / "log.csv"


def test_a_command_overrides_the_models_value(files):
    assert as_json("run", *files)["instances"][0]["values"]["twice"] == 10
    assert as_json("run", *files, "--set", "limit=7")["instances"][0]["values"]["twice"] == 14
    assert "Did you mean 'limit'?" in refusal("run", *files, "--set", "limt=7")
    assert "'many' is not an integer" in refusal("run", *files, "--set", "limit=many")


def test_a_test_overrides_its_file_and_the_command(files, tmp_path):
    steps = "steps: [{send: Open, data: {id: a, n: 1}}, {expect: Thing, key: a, values: {twice: %d}}]"
    tests = f"[{{name: a, {steps % 2}}}, {{name: b, parameters: {{limit: 3}}, {steps % 3}}}]"
    (tmp_path / "a.scenario.yaml").write_text(f"model: M.mm\nparameters: {{limit: 2}}\ntests: {tests}")
    assert command("test", tmp_path, "--set", "limit=9").exit_code == 0


def test_a_wrong_value_is_one_problem(tmp_path):
    assert [each.code for each in bamstudio.validate(model_with(tmp_path, "many"))] == ["CWMMV5023E"]


def test_hidden_values_stay_out_of_tables_but_not_out_of_json(files):
    assert "aux" not in command("run", *files).stdout
    assert "aux" in as_json("run", *files)["instances"][0]["values"]
