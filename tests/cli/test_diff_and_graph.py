import shutil
import subprocess
import sys

import pytest
from lxml import etree

from tests.support.commands import as_json, bamstudio, refusal
from tests.support.folders import ROOT, replace_in
from tests.support.screen import needs_qt


@pytest.fixture
def before(example):
    return shutil.copy(example, example.with_name("Before.mm"))


@pytest.mark.parametrize(
    ("old", "new", "printed"),
    [
        ("cash lt 2000", "cash lt 2500", "condition of cash_is_low changed\n    - cash lt 2000\n    + cash lt 2500\n"),
        ("cash - paid", "cash + paid", "map 2 of cash changed\n"),
        ('rightValue="place"', 'rightValue="card"', "assignment place of send_the_van changed\n"),
        ('<resetWhen ref="card_inserted"/>', "", "'reset on' 1 of visit_time removed\n    - when card_inserted\n"),
        ('id="faults"', 'id="breakdowns"', "counter faults renamed\n    - faults\n    + breakdowns\n"),
        (
            'id="cash_is_low"',
            'isRepeatable="1" id="cash_is_low"',
            "'repeatable' of cash_is_low changed\n    - no\n    + yes\n",
        ),
        ("</mm:monitor>", "<notes/></mm:monitor>", "other XML of CashMachines changed\n    + <notes>\n"),
    ],
)
def test_a_change_is_named(before, example, old, new, printed):
    replace_in(example, old, new)
    result = bamstudio("diff", before, example, "--exit-code")
    assert (result.exit_code, result.stdout[: len(printed)]) == (1, printed)


def test_layout_and_spelling_are_no_change(before, example):
    replace_in(example, "cash lt 2000", "cash\n  lt  2000")
    replace_in(example, 'id="cash_is_low"', "isRepeatable='false'\n id='cash_is_low'")
    replace_in(
        example, '<onValueChange ref="cash"/>', '<!-- why --><onValueChange ref="/CashMachines/MDM/Machine/cash"/>'
    )
    replace_in(example, ' noCorrelationMatches="ignore"', "")
    assert as_json("diff", before, example, "--exit-code") == {"changes": []}


def test_order_counts_because_it_decides_what_runs_first(before, example):
    tree = etree.parse(example)
    first, second = tree.findall(".//counter")[:2]
    first.addprevious(second)
    tree.write(example)
    assert [each["what"] for each in as_json("diff", before, example)["changes"]] == [
        "order of the counters of Machine"
    ]


def test_the_first_kpis_of_a_model_are_named(before, example):
    tree = etree.parse(before)
    tree.getroot().remove(part := tree.find("kpiModel"))
    tree.write(before)
    kpis = {f"KPI {each.getparent().get('id')}/{each.get('id')}" for each in part.iter("kpi")}
    for models, how in (((before, example), "added"), ((example, before), "removed")):
        named = {each["what"] for each in as_json("diff", *models)["changes"] if each["how"] == how}
        assert kpis < named
        assert "KPI model KM" not in named


def test_dot_groups_contexts_and_keeps_names_as_text(tmp_path):
    model = shutil.copytree(ROOT / "models/orders", tmp_path / "orders") / "Orders.mm"
    replace_in(model, 'displayName="placed"', r'displayName="a&quot;]; \N"')
    assert bamstudio("graph", model, "-o", tmp_path / "flow.dot").exit_code == 0
    text = (tmp_path / "flow.dot").read_text()
    assert '\n    subgraph "cluster /Orders/MDM/Order/Parcel" {' in text
    assert r'[label="a\"]; \\N", shape=cds]' in text
    assert 'style=solid, label="+1"' in text
    assert "Did you mean 'placed'?" in refusal("graph", model, "-o", tmp_path / "flow.dot", "--around", "placd")


@needs_qt
def test_pictures_need_no_screen_and_are_the_same_on_every_run(example):
    def drawn(name, seed):
        command = [
            sys.executable,
            "-m",
            "bamstudio",
            "graph",
            example,
            "-o",
            example.with_name(name),
            "--around",
            "cash",
        ]
        subprocess.run(command, env={"PYTHONHASHSEED": seed}, check=True)
        return example.with_name(name).read_bytes()

    replace_in(example, 'displayName="cash"', 'displayName="&lt;b&gt;cash"')
    assert drawn("a.png", "1").startswith(b"\x89PNG")
    assert drawn("a.svg", "1") == drawn("b.svg", "2")
    texts = [each.text for each in etree.parse(example.with_name("a.svg")).iter("{*}text")]
    assert ("<b>cash" in texts, "downtime" in texts) == (True, False)
