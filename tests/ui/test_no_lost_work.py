import json
import resource
import signal
import sys
from functools import partial

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog, QMessageBox

from bamstudio.ui.frame.internal_errors import show_internal_errors_in
from bamstudio.ui.kit.theme import theme
from tests.support.folders import replace_in


@pytest.fixture
def edited(user, example):
    user.open(example)
    user.enter("Description")
    user.type("precious")
    return user


def crash(user, home):
    user.wait(lambda: any("precious" in draft.read_text() for draft in home.glob("recovery/*.json")))
    user.session.workspace.models.clear()
    user.window.files.autosave.findChild(QTimer).stop()
    user.window.files.autosave.lock.unlock()
    user.window.hide()


def test_changes_outlive_a_crash(edited, open_window, example, home):
    added = edited.session.add_tests("new", example.with_name("alerts.scenario.yaml").read_text())
    edited.window.files.autosave.keep_drafts()
    crash(edited, home)
    again = open_window()
    again.window.files.open_recovered()
    assert "precious" in again.text
    assert "recovered" in again.window.banner.text
    again.press("Ctrl+S")
    assert "precious" in example.read_text()
    assert "tests:" in added.read_text()
    assert not list(home.glob("recovery/*.json"))


def test_a_second_editor_leaves_the_drafts_of_the_first_alone(edited, open_window, example, home):
    edited.wait(lambda: list(home.glob("recovery/*.json")))
    second = open_window()
    second.open(example)
    assert "precious" not in second.text
    second.window.close()
    assert list(home.glob("recovery/*.json"))


def test_typing_stays_in_its_element_when_a_reload_moves_that(user, example):
    user.open(example)
    user.go_to("cash")
    user.enter("Description")
    replace_in(example, "<metric ", '<metric id="added" type="xsd:string"/><metric ')
    user.wait(lambda: "added" in user.text)
    assert user.session.element.id == "cash"


def test_a_copy_of_the_project_still_finds_imports_outside_it(user, example, tmp_path_factory):
    schema = tmp_path_factory.mktemp("schemas") / "shop.xsd"
    schema.write_text(
        '<schema xmlns="http://www.w3.org/2001/XMLSchema" targetNamespace="urn:shop"><element name="order"/></schema>'
    )
    (deep := example.parent / "deep" / "copy").mkdir(parents=True)
    user.open(example)
    user.with_file(lambda: user.menu("File", "Import Event Definitions"), schema)
    user.with_file(lambda: user.menu("File", "Save a Copy of the Project"), deep)
    assert (user.session.model.path.parent, user.problems) == (deep, [])
    user.menu("Add", "Inbound Event")
    user.select("Event type", "shop:order (XML)")
    assert 'rootElement="shop:order"' in user.text
    assert '<eventPart id="order" path="shop:order" type="shop:order"/>' in user.text


def test_recovered_changes_do_not_silently_replace_newer_ones(edited, open_window, example, home):
    crash(edited, home)
    replace_in(example, "2000", "3000")
    again = open_window()
    again.open(example)
    again.press("Ctrl+S")
    assert "Another program changed" in again.window.banner.text
    assert "3000" in example.read_text()


@pytest.mark.parametrize(
    ("answer", "is_saved", "stays"), [("Save", True, False), ("Discard", False, False), ("Cancel", False, True)]
)
def test_closing_asks(edited, example, answer, is_saved, stays):
    edited.with_dialog(
        lambda: edited.press("Ctrl+W"), lambda box: edited.click(box.button(getattr(QMessageBox, answer)))
    )
    assert ("precious" in example.read_text(), edited.session.current is not None) == (is_saved, stays)


def test_a_full_disk_leaves_the_file_whole_and_the_edit_in_the_window(edited, example, tmp_path_factory):
    original = example.read_bytes()
    usual, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, usual[1]))
    try:
        edited.press("Ctrl+S")
        edited.type("!")
        edited.window.files.autosave.do_round()  # The draft cannot be written either, and must not hide the offer.
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
        signal.signal(signal.SIGXFSZ, handler)
    assert (example.read_bytes(), edited.window.isWindowModified()) == (original, True)
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    edited.with_file(lambda: edited.click_button("Save a copy elsewhere…"), elsewhere)
    assert "precious" in (elsewhere / example.name).read_text()
    assert edited.problems == []


def test_a_deleted_model_can_be_put_back(user, example):
    user.open(example)
    original = example.read_bytes()
    example.unlink()
    user.wait(lambda: "is gone" in user.window.banner.text)
    user.press("Ctrl+S")
    assert example.read_bytes() == original


def test_a_new_model_never_replaces_a_file(user, example):
    user.with_file(lambda: user.press("Ctrl+N"), example)
    assert "already exists" in user.window.banner.text
    assert "cash lt 2000" in example.read_text()


def test_an_internal_error_is_shown_and_logged(edited, home, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    show_internal_errors_in(edited.window.banner)
    QTimer.singleShot(0, lambda: 1 / 0)
    edited.wait(lambda: "ZeroDivisionError" in edited.window.banner.text)
    assert "Traceback" in (home / "errors.log").read_text()
    edited.type("!")
    assert "precious!" in edited.text


def test_dropping_opens_a_model_and_imports_a_schema(user, example, tmp_path_factory):
    schema = tmp_path_factory.mktemp("schemas") / "shop.xsd"
    schema.write_text(
        '<schema xmlns="http://www.w3.org/2001/XMLSchema" targetNamespace="urn:shop"><element name="order"/></schema>'
    )
    user.drop(user.window.welcome, schema, example)
    assert 'xmlns:shop="urn:shop"' in user.text
    assert (user.item("shop.xsd").text(0), user.problems) == ("shop.xsd", [])


def test_a_file_that_is_dropped_even_on_a_field_starts_its_import(user, example, tmp_path):
    user.open(example)
    user.go_to("cash is low")
    field, before, titles = user.editor("Name").control, user.text, []
    for name, text in (("log.json", '[{"case": 1}]'), ("cars.bmd", "a car is a concept.")):
        (tmp_path / name).write_text(text)
        user.with_dialog(partial(user.drop, field, tmp_path / name), lambda dialog: titles.append(dialog.windowTitle()))
    assert titles == ["New project from log.json", "New project from Decision Server Insights"]
    user.drop(field, example.with_name("machine.svg"))
    assert "machine.svg is not a model" in user.window.banner.text
    assert (user.text, len(user.session.workspace.models)) == (before, 1)


def test_the_theme_the_panes_and_recent_models_are_remembered(user, open_window, example, home):
    (home / "settings.json").write_text('{"version": 1, "from a later release": 7}')
    user.open(example)
    user.menu("View", "Dark Theme")
    user.press("Ctrl+J")
    user.window.close()
    again = open_window()
    again.click_button(example.name)
    assert (theme.name, again.mode.is_lower_pane_open) == ("dark", False)
    again.menu("View", "Reset Layout")
    assert again.mode.is_lower_pane_open
    assert json.loads((home / "settings.json").read_text())["from a later release"] == 7


def test_a_copy_has_what_was_typed_even_before_that_is_analysed(edited, example, tmp_path_factory, monkeypatch):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    # A real dialog would give the analysis time to finish.
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(elsewhere))
    edited.type("!")
    assert edited.session.model.is_stale
    edited.window.files.save_copy()
    assert "precious!" in (elsewhere / example.name).read_text()
