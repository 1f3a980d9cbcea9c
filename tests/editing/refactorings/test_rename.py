import re
import shutil

import pytest

from bamstudio.editing.edits.copy_paste import duplicate
from bamstudio.editing.edits.field_changes import change_field
from bamstudio.editing.refactorings.rename import rename
from bamstudio.errors import InputError
from bamstudio.model import fields, kinds
from bamstudio.workspace.new_files import create_model
from tests.support import summaries
from tests.support.commands import bamstudio
from tests.support.folders import ROOT, replace_in
from tests.support.promised_cases import NEVER, REPLY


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
    recorded = r'\s+bs:formerIds="\w+ other_\d+"'
    assert {file: re.sub(recorded, "", text) for file, text in opened.folder.texts.items()} == originals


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


def test_a_new_name_changes_one_line_of_a_saved_element(writer, example):
    opened = writer(example)
    before = opened.folder.texts
    opened.do(change_field, opened["Machine/faults"], fields.NAME, "faultss")
    assert opened.folder.texts == before | {example: before[example].replace('Name="faults"', 'Name="faultss"', 1)}
    assert opened["Machine/faults"].name == "faultss"


def test_an_id_follows_its_name_until_the_element_is_saved_or_gets_its_own(writer, example):
    opened = writer(example)
    for original in ("faults", "wrong_pins", "downtime"):
        opened.do(duplicate, opened[f"Machine/{original}"])
    opened.do(rename, opened["wrong_pins_copy"], "own")
    opened.do(change_field, opened["faults_copy"], fields.NAME, "2 faults, or more")
    opened.do(change_field, opened["own"], fields.NAME, "bad PINs")
    opened.do(change_field, opened["downtime_copy"], fields.NAME, "place")
    names = [opened[each].name for each in ("_2_faults_or_more", "own", "place_2")]
    assert names == ["2 faults, or more", "bad PINs", "place"]
    opened.save()
    opened.do(change_field, opened["_2_faults_or_more"], fields.NAME, "many faults")
    assert opened["_2_faults_or_more"].name == "many faults"
    assert "formerIds" not in opened.text


def test_the_elements_of_a_new_model_count_as_unsaved(writer, tmp_path):
    opened = writer(create_model(tmp_path / "My desk"))
    opened.do(change_field, opened["new_context"], fields.NAME, "Ticket")
    opened.do(change_field, opened["Ticket/key"], fields.NAME, "number")
    assert opened["Ticket/number"].former_ids == opened["Ticket"].former_ids == []


def test_only_ids_that_were_saved_are_recorded(writer, example):
    opened = writer(example)
    for old, new in (("Machine/faults", "first"), ("first", "faults")):
        opened.do(rename, opened[old], new)
    assert "formerIds" not in opened.text
    for old, new in (("MDM/Machine", "Dispenser"), ("Dispenser/faults", "first"), ("first", "second")):
        opened.do(rename, opened[old], new)
    assert (opened["Dispenser"].former_ids, opened["second"].former_ids) == (["Machine"], ["faults"])
    opened.do(duplicate, opened["second"])
    for old, new in (("second_copy", "faults"), ("Dispenser/faults", "another"), ("another", "faults")):
        opened.do(rename, opened[old], new)
        assert opened[f"Dispenser/{new}"].former_ids == []
    opened.save()
    opened.do(rename, opened["second"], "third")
    opened.do(rename, opened["Dispenser/faults"], "later")
    assert (opened["third"].former_ids, opened["later"].former_ids) == (["faults", "second"], ["faults"])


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


def test_a_dashboard_follows_the_new_id_of_a_rule(writer, tmp_path):
    cube = summaries.cube(summaries.dimension("how", "text", "reply/verdict"))
    model = summaries.write_summarised(tmp_path, summaries.cubes(cube), members=[REPLY, NEVER])
    text = (
        "gadgets:\n"
        "- {show: at-risk, rule: reply}\n"
        "- {show: tile, rule: never}\n"
        "- {show: pivot, cube: Cube, measure: reply/share_kept, by: 'how:reply/verdict', across: never/verdict}\n"
        "- {show: bar, cube: Thing, measure: avg_reply/elapsed, by: reply/verdict}\n"
        "- {show: tile, cube: Thing, measure: sum_reply/took}\n"
    )
    (layout := tmp_path / "M.dashboard.yaml").write_text(text)
    opened = writer(model)
    opened.do(rename, opened["reply"], "answer")
    assert opened.folder.texts[layout] == text.replace("reply", "answer")
    assert [problem for problem in opened.snapshot.problems if problem.file == layout] == []
