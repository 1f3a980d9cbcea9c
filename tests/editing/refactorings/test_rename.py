import shutil

import pytest

from bamstudio.editing.edits.field_changes import change_field
from bamstudio.editing.refactorings.rename import rename
from bamstudio.errors import InputError
from bamstudio.model import fields, kinds
from tests.support.commands import bamstudio
from tests.support.folders import ROOT, replace_in


@pytest.mark.parametrize("name", ["atm", "orders"])
def test_anything_can_be_renamed_and_renamed_back(writer, tmp_path, name):
    opened = writer(shutil.copytree(ROOT / "models" / name, tmp_path / name))
    originals = dict(opened.folder.texts)
    named = [
        (each.file, each.address, each.id)
        for outline in opened.snapshot.outlines.values()
        for each in outline.elements
        if each.id and each.kind not in kinds.FIXED_IDS
    ]
    for number, (file, address, _) in enumerate(named):
        opened.do(rename, opened.snapshot.outlines[file].find(address), f"other_{number}")
        assert opened.snapshot.problems == []
    opened.save()
    assert bamstudio("test", opened.folder.path).exit_code == 0
    for file, address, old in named:
        opened.do(rename, opened.snapshot.outlines[file].find(address), old)
    assert opened.folder.texts == originals


def test_only_the_name_changes_not_text_that_looks_like_it(writer, example):
    replace_in(example, "cash lt 2000", "cash lt 2000 and 'cash' != refilled/extendedData/place (: cash :)")
    opened = writer(example)
    opened.do(rename, opened["Machine/cash"], "notes")
    assert "notes lt 2000 and 'cash' != refilled/extendedData/place (: cash :)" in opened.text
    assert 'leftValue="send_the_van/extendedData/cash" rightValue="notes"' in opened.text


def test_a_field_is_renamed_in_every_model_and_scenario_as_one_step(writer, example):
    shutil.copy(example, example.with_name("Other.mm"))
    opened = writer(example)
    before = opened.folder.texts
    opened.do(rename, opened["Machine_Event/machine"], "null")
    assert len(opened.folder.modified) == 4
    opened.save()
    assert (
        bamstudio("validate", example.with_name("Other.mm")).exit_code
        == bamstudio("test", example.parent).exit_code
        == 0
    )
    opened.folder.history.undo()
    assert opened.folder.texts.items() >= before.items()


@pytest.mark.parametrize(
    ("path", "new"), [("Machine/cash", "PLACE"), ("Machine/cash", "two words"), ("Paid_Out/amount", "machine")]
)
def test_a_bad_id_changes_nothing(writer, example, path, new):
    opened = writer(example)
    with pytest.raises(InputError):
        opened.do(rename, opened[path], new)
    assert not opened.folder.modified


def test_an_id_follows_its_name_only_while_they_are_in_step(writer, example):
    opened = writer(example)
    opened.do(change_field, opened["Machine/faults"], fields.NAME, "2 faults, or more")
    opened.do(change_field, opened["wrong_pins"], fields.NAME, "bad PINs")
    opened.do(change_field, opened["Machine/downtime"], fields.NAME, "place")
    assert [opened[each].name for each in ("_2_faults_or_more", "wrong_pins", "place_2")] == [
        "2 faults, or more",
        "bad PINs",
        "place",
    ]


def test_look_ups_and_windows_follow_a_rename_and_python_code_gets_a_warning(writer, tmp_path):
    opened = writer(shutil.copytree(ROOT / "models/card-fraud", tmp_path / "fraud"))
    for old, new in {"daily_limit": "most", "MDM/Account": "Holder", "paid": "spent"}.items():
        opened.do(rename, opened[old], new)
    assert opened.snapshot.problems == []
    assert "bs:lookup('Holder', account, 'most')" in opened.text
    opened.do(rename, opened["fastest_travel"], "fastest")
    assert [(each.file.name, each.code) for each in opened.snapshot.problems] == [("agents.py", "CWMMV5055W")]


def test_a_dashboard_follows_and_keeps_its_comments(writer, example):
    layout = example.with_suffix(".dashboard.yaml")
    text = "# Ours\ngadgets:\n  - show: bar  # first\n    cube: 'Machine'\n    by: place\n    title: place\n"
    layout.write_text(text)
    opened = writer(example)
    for old, new in (("Machine/place", "null"), ("Machine", "Till")):
        opened.do(rename, opened[old], new)
    assert opened.folder.texts[layout] == text.replace("Machine", "Till").replace("by: place", 'by: "null"')
    assert opened.snapshot.problems == []
