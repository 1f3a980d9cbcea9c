"""Positions and groups are kept in a file beside the model, and follow the model's edits."""

import pytest

import bamstudio
from bamstudio.editing.edit import Place
from bamstudio.editing.edits import arrangement
from bamstudio.editing.edits.structure import move, remove
from bamstudio.editing.refactorings.rename import rename
from bamstudio.errors import InputError
from bamstudio.project.formats.arrangement import Arrangement, Group, arrangement_file, parse_arrangement
from bamstudio.workspace.new_files import copy_project
from bamstudio.workspace.protected_files import protected_files
from bamstudio.workspace.workspace import Workspace


@pytest.fixture
def model(example):
    return Workspace().open(example)


def element(model, id):
    return next(found for found in model.current_snapshot().project.model.elements if found.id == id)


def perform(model, plan, *arguments):
    model.perform(lambda snapshot: plan(snapshot, *arguments), Place(model.path))


def arrange(model):
    perform(model, arrangement.move_nodes, {element(model, "cash"): (10, 20)})
    perform(model, arrangement.group_nodes, [element(model, "cash"), element(model, "faults")], "Health")


def chosen(model):
    """Return the positions and the groups' members, by the last two ids of their paths."""
    kept = model.current_snapshot().arrangement

    def short(key):
        return "/".join(key.split("/")[-2:])

    groups = {name: sorted(map(short, group.members)) for name, group in kept.groups.items()}
    return {short(key): position for key, position in kept.positions.items()}, groups


def save(model):
    for document in model.folder.modified:
        document.save()


def test_the_file_appears_only_when_something_chosen_is_saved_and_the_model_is_untouched(model, example):
    before, file = example.read_bytes(), arrangement_file(example)
    assert model.folder.modified == []
    arrange(model)
    assert (file.exists(), [document.path for document in model.folder.modified]) == (False, [file])
    save(model)
    assert file.read_text().startswith("version: 1\n")
    assert example.read_bytes() == before
    assert chosen(Workspace().open(example)) == (
        {"Machine/cash": (10, 20)},
        {"Health": ["Machine/cash", "Machine/faults"]},
    )


def test_undoing_the_first_move_leaves_nothing_to_save(model):
    perform(model, arrangement.move_nodes, {element(model, "cash"): (10, 20)})
    model.folder.history.undo()
    assert (model.folder.modified, chosen(model)) == ([], ({}, {}))


@pytest.mark.parametrize(
    ("old", "cash", "faults"), [("cash", "Machine/new", "Machine/faults"), ("Machine", "new/cash", "new/faults")]
)
def test_they_follow_a_rename_in_the_same_undo_step(model, old, cash, faults):
    arrange(model)
    before = chosen(model)
    perform(model, rename, element(model, old), "new")
    assert chosen(model) == ({cash: (10, 20)}, {"Health": sorted([cash, faults])})
    model.folder.history.undo()
    assert chosen(model) == before


def test_they_follow_an_id_as_it_is_typed(model):
    arrange(model)
    cash = Place.of(element(model, "cash"))
    for typed in ("c", "co", "coins"):
        model.perform(lambda snapshot, typed=typed: rename(snapshot, snapshot.require(cash), typed), cash, run="id")
    assert chosen(model)[0] == {"Machine/coins": (10, 20)}


def test_they_outlast_reordering_and_go_with_a_deleted_node(model):
    arrange(model)
    before = chosen(model)
    perform(model, lambda _: move(element(model, "cash"), 0))
    assert chosen(model) == before
    perform(model, lambda _: remove(element(model, "cash")))
    assert chosen(model) == ({}, {"Health": ["Machine/faults"]})


def test_tidying_up_forgets_positions_and_keeps_groups(model):
    arrange(model)
    perform(model, arrangement.tidy_up)
    assert chosen(model) == ({}, {"Health": ["Machine/cash", "Machine/faults"]})


def test_the_file_is_protected_and_copied_with_the_project(model, example, tmp_path_factory):
    assert arrangement_file(example) in dict(protected_files(model.snapshot.project))
    assert not arrangement_file(copy_project(model.snapshot, model.folder, tmp_path_factory.mktemp("plain"))).exists()
    arrange(model)
    copy = copy_project(model.current_snapshot(), model.folder, tmp_path_factory.mktemp("arranged"))
    assert chosen(Workspace().open(copy)) == chosen(model)


@pytest.mark.parametrize("name", ["null", "true", "1.50", "a: b", "#1", "[x]", "it's “so”", "温度", "~", "- a", "<b>"])
def test_any_name_of_a_group_reads_back(tmp_path, name):
    written = Arrangement({f"/M/{name}": (-3, 4)}, {name: Group((f"/M/{name}",), True)})
    assert parse_arrangement(written.text(), tmp_path / "M.canvas.yaml") == written


def test_a_file_that_was_edited_by_hand_reads_the_same(tmp_path):
    text = "version: '1'\r\ngroups:\r\n  A:\r\n    collapsed: TRUE\r\n    members:\r\n    - /M/a  # the first\r\n"
    assert parse_arrangement(text, tmp_path / "M.canvas.yaml") == Arrangement({}, {"A": Group(("/M/a",), True)})


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"version: 2\nlayers: []\n", "This file has version 2"),
        (b"version: 1\npositions:\n  /a: [1]\n", "two numbers"),
        (b"version: 1\npositions:\n  /a: [1, .nan]\n", "is not a number"),
        (b"version: 1\npositions:\n  /a: [1, 1e99]\n", "is not a number"),
        (b"version: 1\ngroups:\n  a: {members: [], collapsed: perhaps}\n", "neither true nor false"),
        (b"version: 1\n<<<<<<< HEAD\npositions: {}\n", "YAML"),
        (b"\xff\x00\xfe\x81", ""),
    ],
)
def test_a_damaged_or_newer_file_is_a_warning_and_is_never_overwritten(example, content, words):
    file = arrangement_file(example)
    file.write_bytes(content)
    model = Workspace().open(example)
    [problem] = [problem for problem in model.snapshot.problems if problem.file == file]
    assert (problem.severity, words in problem.message, model.snapshot.can_run) == ("warning", True, True)
    assert problem.code in [found.code for found in bamstudio.validate(example)]
    for plan in (arrangement.tidy_up, lambda now: arrangement.move_nodes(now, {element(model, "cash"): (1, 2)})):
        with pytest.raises(InputError, match="mended or deleted"):
            perform(model, plan)
    perform(model, rename, element(model, "cash"), "coins")
    save(model)
    assert file.read_bytes() == content
