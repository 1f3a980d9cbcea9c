import re
import shutil

import pytest

from tests.support.commands import as_json, bamstudio
from tests.support.folders import ROOT, replace_in
from tests.support.models import counter, metric, thing, trigger, write_model


def rows(old, new):
    return [f"{change['what']} {change['how']}" for change in as_json("diff", old, new)["changes"]]


@pytest.fixture
def chain(tmp_path):
    folder = shutil.copytree(ROOT / "models/cold-chain", tmp_path / "chain")
    return shutil.copy(folder / "ColdChain.mm", folder / "Before.mm"), folder / "ColdChain.mm"


@pytest.fixture
def differences(tmp_path):
    def between(old, new):
        for side in ("old", "new"):
            (tmp_path / side).mkdir()
        return rows(write_model(tmp_path / "old", thing(*old)), write_model(tmp_path / "new", thing(*new)))

    return between


def replace_ids(model, **renames):
    text = model.read_text()
    for old, new in renames.items():
        text = re.sub(rf"(?<!extendedData/)\b{old}\b", new, text)
    model.write_text(re.sub(r"<description>.*</description>", "", text))


def test_renames_without_former_ids_are_known_by_what_they_are_and_how_they_are_used(chain):
    before, after = chain
    replace_ids(before)
    replace_ids(after, reading="sample", temperature="degrees", Shipment="Load", ColdChain="Fridges")
    replace_in(after, "warmest sample", "warmest reading")
    replace_in(after, "highest degrees", "highest temperature")
    assert bamstudio("diff", before, after).stdout.splitlines()[-3:] == [
        "metric temperature renamed",
        "    - temperature",
        "    + degrees",
    ]
    assert [row.split()[-2:] for row in rows(before, after)] == [
        [name, "renamed"] for name in ("ColdChain", "Shipment", "reading", "temperature")
    ]
    assert bamstudio("diff", before, after, "--exit-code").exit_code == 1


def test_former_ids_tell_of_a_rename_in_either_direction_however_much_else_has_changed(differences, tmp_path):
    old, new = metric("a", "string"), metric("b", "integer", **{"bs:formerIds": "a"})
    assert differences([old], [new]) == ["metric a renamed", "type of b changed"]
    [older], [newer] = ((tmp_path / side).glob("*.mm") for side in ("old", "new"))
    assert rows(newer, older) == ["metric b renamed", "type of a changed"]


def test_an_expression_that_did_more_than_follow_is_a_change(differences):
    old = [counter("a", incrementedWhen="step"), trigger("high", onValueChange="a", when="a gt 1")]
    new = [counter("b", incrementedWhen="step"), trigger("high", onValueChange="b", when="b gt 2")]
    assert sorted(differences(old, new)) == ["condition of high changed", "counter a renamed"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param([metric("a", "string")], [metric("b", "string")], id="both are blank"),
        pytest.param([counter("a", incrementedWhen="step")], [counter("b", incrementedWhen="open")], id="other source"),
        pytest.param(
            [counter("a", incrementedWhen="step"), trigger("high", onValueChange="a")],
            [counter("b", incrementedWhen="open"), trigger("high", onValueChange="b")],
            id="another takes its place",
        ),
        pytest.param(
            [counter("a", incrementedWhen="step")],
            [counter("b", incrementedWhen="step"), counter("c", incrementedWhen="step")],
            id="two fit equally",
        ),
        pytest.param(
            [counter("a", incrementedWhen="step"), trigger("high", onValueChange="a")],
            [counter("b", incrementedWhen="open"), trigger("low", onValueChange="b")],
            id="they name unrelated elements",
        ),
        pytest.param(
            [trigger("a", onEvent="open", when="key = 'x'")],
            [trigger("b", onEvent="open", when="key = 'y'")],
            id="other condition",
        ),
    ],
)
def test_unrelated_elements_are_removed_and_added(differences, old, new):
    found = differences(old, new)
    assert [row for row in found if row.endswith("renamed")] == []
    assert any(row.endswith(" a removed") for row in found)
