"""Tests that the program has written join an open project as an edit."""

from bamstudio.editing.edit import Place
from bamstudio.workspace.workspace import Workspace

TEXT = "model: CashMachines.mm\ntests:\n- name: quiet\n  steps: [{expect_events: []}]\n"


def test_added_tests_are_undone_redone_and_saved_like_any_edit_and_replace_no_file(example):
    model, before = Workspace().open(example), example.with_name("alerts.scenario.yaml").read_bytes()
    files = [model.add_tests("Alerts!", TEXT, Place(example)) for _ in range(2)]
    assert [file.name for file in files] == ["alerts-2.scenario.yaml", "alerts-3.scenario.yaml"]
    assert set(files) < set(model.current_snapshot().scenario_files)
    assert not any(file.exists() for file in files)
    model.folder.undo()
    assert files[1] not in model.current_snapshot().scenario_files
    model.folder.undo(is_redo=True)
    assert model.current_snapshot().texts[files[1]] == TEXT
    model.folder.save()
    model.folder.undo()
    model.folder.save()
    assert [file.exists() for file in files] == [True, False]
    assert example.with_name("alerts.scenario.yaml").read_bytes() == before
