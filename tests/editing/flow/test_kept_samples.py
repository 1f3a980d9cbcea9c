"""These tests are about the files that pasting events changes beside the model."""

import pytest

from bamstudio.editing.flow.subscriptions import subscribe_to_samples
from bamstudio.errors import InputError
from bamstudio.project.folders import KEPT_SAMPLES
from bamstudio.project.formats.column_mappings import FILE_NAME, saved_readings
from bamstudio.workspace.new_files import copy_project

PLACED = '{"type": "Placed", "data": {"order": "007", "amount": 5}}'
FLAT = "Order,Activity,Timestamp\n1,Placed,2026-01-01 09:00"
MAPPINGS = """version: 1
tables:
  # The export of the help desk
  - header: [Case, Activity, Timestamp]
    case_column: Case
    activity_column: Activity
    time_column: Timestamp
    timezone: Europe/Oslo
"""


def on_disk(drawing):
    files = (drawing.folder.path / name for name in (KEPT_SAMPLES, FILE_NAME))
    return {file.name: file.read_bytes().decode() for file in files if file.exists()}


def test_undo_takes_both_files_off_the_disk_and_redo_brings_them_back(new):
    new.paste(FLAT)
    pasted = on_disk(new)
    new.folder.undo()
    assert (list(pasted), on_disk(new), new.folder.modified) == ([KEPT_SAMPLES, FILE_NAME], {}, [])
    new.folder.undo(is_redo=True)
    assert on_disk(new) == pasted


def test_samples_that_were_undone_give_way_to_the_next_ones(new):
    new.paste(PLACED)
    new.folder.undo()
    new.paste(("Placed", {"order": "1", "amount": "much"}))
    assert new.fields("placed")["amount"] == ("string", "much")


def test_discarding_takes_back_what_was_pasted_since_the_last_save(new):
    new.paste(PLACED)
    new.folder.save()
    saved = on_disk(new)
    new.paste("Order,Activity,Timestamp\n1,Paid,2026-01-01 09:00")
    new.folder.discard_samples()
    assert on_disk(new) == saved


@pytest.mark.parametrize("own", ["[1]\n{broken\n", f"{PLACED.replace('007', '1')}\r\n\r\n", "{}"])
def test_a_file_of_that_name_keeps_all_that_it_had(new, own):
    (new.folder.path / KEPT_SAMPLES).write_bytes(own.encode())
    new.paste(PLACED)
    text = on_disk(new)[KEPT_SAMPLES]
    assert (text.startswith(own), text.splitlines()[-1].startswith('{"type"'), "007" in text) == (True, True, True)
    new.folder.undo()
    assert on_disk(new) == {KEPT_SAMPLES: own}


def test_what_another_program_has_added_stays(new):
    new.paste(PLACED)
    with (new.folder.path / KEPT_SAMPLES).open("a") as file:
        file.write("theirs\n")
    new.paste(("Paid", {"order": "007"}))
    new.folder.discard_samples()
    assert on_disk(new)[KEPT_SAMPLES].splitlines()[1:] == ["theirs"]


def test_a_new_mapping_comes_after_those_of_the_user_and_leaves_their_text(new):
    (new.folder.path / FILE_NAME).write_text(MAPPINGS)
    new.model.notice_other_files()
    new.paste(FLAT)
    assert on_disk(new)[FILE_NAME].startswith(MAPPINGS)
    assert [saved.options.case_column for saved in saved_readings(new.model.path)] == ["Case", None]
    assert not any(document.changed_on_disk for document in new.folder.documents.values())


def test_a_broken_mapping_refuses_the_paste_and_nothing_is_written(new):
    (new.folder.path / FILE_NAME).write_text("tables: 3")
    with pytest.raises(InputError):
        new.do(subscribe_to_samples, new.root, FLAT)
    assert on_disk(new) == {FILE_NAME: "tables: 3"}


def test_samples_that_cannot_be_written_stay_unsaved_and_go_into_a_copy(new, tmp_path_factory):
    (new.folder.path / KEPT_SAMPLES).symlink_to(new.folder.path / "missing" / "elsewhere")
    new.paste(FLAT)
    assert KEPT_SAMPLES in [document.path.name for document in new.folder.modified]
    copy = copy_project(new.snapshot, new.folder, tmp_path_factory.mktemp("copy"))
    assert ("Placed" in copy.with_name(KEPT_SAMPLES).read_text(), len(saved_readings(copy))) == (True, 1)
