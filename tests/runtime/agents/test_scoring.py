import shutil
import subprocess
import sys
from decimal import Decimal

import pytest

import bamstudio
from tests.support.commands import bamstudio as command
from tests.support.folders import ROOT
from tests.support.models import inbound, metric, scoring_agent, thing

pytest.importorskip("onnxruntime", reason="the extra 'scoring' is not installed")
onnx = pytest.importorskip("onnx")
helper, FLOAT = onnx.helper, onnx.TensorProto.FLOAT
MEMBERS = (
    inbound("step"),
    metric("n", "integer", "step/extendedData/n"),
    metric("x", "decimal", "step/extendedData/x"),
    metric("score", "decimal"),
)


def save(folder, nodes, inputs, outputs):
    tensors = [helper.make_tensor_value_info(name, FLOAT, shape) for name, shape in inputs.items()]
    versions = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 1)]
    graph = helper.make_graph(nodes, "test", tensors, [onnx.ValueInfoProto(name=each) for each in outputs])
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=versions), folder / "model.onnx")


@pytest.fixture
def classifier(tmp_path):
    """Shaped as scikit-learn's exporter shapes one."""
    nodes = [
        helper.make_node("Identity", ["input"], ["plain"]),
        helper.make_node("ZipMap", ["input"], ["by_class"], domain="ai.onnx.ml", classlabels_strings=["no", "yes"]),
    ]
    save(tmp_path, nodes, {"input": [None, 2]}, ["plain", "by_class"])


def test_each_input_may_have_its_own_tensor_and_an_empty_one_empties_the_score(trial, tmp_path):
    save(tmp_path, [helper.make_node("Div", ["a", "b"], ["c"])], {"a": [None, 1], "b": [None, 1]}, ["c"])
    run = trial(thing(*MEMBERS, scoring_agent("n x", "score"))).send("Open")
    assert run.send("Step", n=1, x=10)["score"] == Decimal("0.1")
    assert run.send("Step", n=1, x=0).failures == [
        "/M/MDM/Thing/scorer: in the output c of model.onnx, 'inf' is not a decimal"
    ]
    assert run.send("Step", n=1)["score"] is None


@pytest.mark.parametrize(("output", "column"), [(None, 1), ("by_class", "yes")])
def test_a_column_is_chosen_by_position_or_by_class(trial, classifier, output, column):
    run = trial(thing(*MEMBERS, scoring_agent("n x", "score", output=output, column=column))).send("Open")
    assert run.send("Step", n=1, x=0.3)["score"] == Decimal("0.3")


@pytest.mark.parametrize(
    ("scorer", "complaint"),
    [
        (scoring_agent("n", "score"), "It takes 2 inputs, but scorer gives it 1"),
        (scoring_agent("n x", "score", output="label"), "no output 'label', only plain, by_class"),
        (scoring_agent("n x", "score", location="events.cbe"), "This is no ONNX model"),
    ],
)
def test_a_model_that_does_not_fit_is_refused_at_the_start(trial, classifier, scorer, complaint):
    with pytest.raises(bamstudio.InputError, match=complaint):
        trial(thing(*MEMBERS, scorer))


def test_the_card_fraud_example_passes_also_after_it_is_trained_anew(tmp_path):
    folder = shutil.copytree(ROOT / "models/card-fraud", tmp_path / "fraud")
    (folder / "fraud.onnx").unlink()
    subprocess.run([sys.executable, folder / "train.py"], check=True)
    for each in (ROOT / "models/card-fraud", folder):
        result = command("test", each, "--trust-code", "--coverage")
        assert result.exit_code == 0, result.stdout
        assert "never seen" not in result.stdout
