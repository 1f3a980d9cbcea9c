"""Edits through every route at random. The views must always show what a fresh parse gives."""

import shutil
from dataclasses import replace

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test
from PySide6.QtWidgets import QToolButton

from bamstudio.document.text import Span
from bamstudio.editing.edit import Place
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model.rule_kinds import RULES
from bamstudio.ui.forms.choice_editors import ChoiceEditor, FlagEditor
from bamstudio.ui.forms.text_editors import TextEditor
from bamstudio.ui.navigator.rows import model_row
from tests.support.canvas_driver import CanvasDriver
from tests.support.examples import examples
from tests.support.folders import ROOT
from tests.support.random_gestures import GESTURES, make_gesture

ANY = st.integers(0, 1000)
TEXT = st.text("ab_1 <&\"'é😀", min_size=1, max_size=3)
TYPED = TEXT | st.sampled_from(["2 working days", "30 min", "80"])
COMMANDS = ["Cut", "Copy", "Paste", "Duplicate", "Delete", "Undo", "Redo", "Back", "Move Up", "Move Down"]
ADDED = [
    "Inbound Event",
    "Metric",
    "Counter",
    "Stopwatch",
    "Trigger",
    "Outbound Event",
    "Nested Context",
    "Context",
    "Parameter",
    "Event Type",
]


def one_of(items, number):
    items = list(items)
    return items[number % len(items)] if items else None


def shown(item):
    return item.text(0), not item.icon(1).isNull(), [shown(item.child(at)) for at in range(item.childCount())]


def expected(row):
    return " ".join(row.text.split()), row.severity in ("error", "warning"), list(map(expected, row.children))


class Editing(RuleBasedStateMachine):
    def __init__(self, user, folder):
        super().__init__()
        self.user, self.session, self.folder = user, user.session, folder
        self.originals = {}

    @initialize(example=st.sampled_from(["atm", "orders"]), newline=st.sampled_from([b"\n", b"\r\n"]), number=ANY)
    def open(self, example, newline, number):
        for file in (ROOT / "models" / example).iterdir():
            self.originals[self.folder / file.name] = file.read_bytes().replace(b"\n", newline)
            (self.folder / file.name).write_bytes(self.originals[self.folder / file.name])
        self.user.open(self.folder)
        self.select(number)

    @rule(number=ANY)
    def select(self, number):
        elements = (each for outline in self.session.snapshot.outlines.values() for each in outline.elements)
        self.session.select(Place.of(one_of((each for each in elements if each.kind.is_listed), number)))

    @rule(number=ANY, text=TEXT, erases=st.booleans())
    def type_in_a_field(self, number, text, erases):
        if editor := self._editor(TextEditor, number):
            editor.setFocus()
            self.user.press(*["Ctrl+A", "Backspace"] * erases)
            self.user.type(text)
            self.user.mode.navigator.setFocus()

    @rule(number=ANY, keys=st.sampled_from(["Down", "Up", "End"]))
    def pick(self, number, keys):
        if editor := self._editor(ChoiceEditor, number):
            editor.setFocus()
            self.user.press(keys)

    @rule(number=ANY)
    def tick(self, number):
        if editor := self._editor(FlagEditor, number):
            editor.control.click()

    @rule(number=ANY)
    def press_a_button_of_the_form(self, number):
        self.user.press("Alt+1")
        if button := one_of(self.user.form.findChildren(QToolButton), number):
            (
                one_of(button.menu().actions(), number).trigger
                if button.menu() and button.isEnabled()
                else button.click
            )()

    @rule(kind=st.sampled_from(RULES), numbers=st.lists(ANY, min_size=4, max_size=12), text=TYPED)
    def fill_in_a_rule(self, kind, numbers, text):
        self.user.window.elements.add(kind)
        self.user.settle()
        for number in numbers if self.user.mode.form.isVisible() and self.user.form.sentence else ():
            blank = one_of(self.user.form.sentence.blanks.values(), number)
            if blank.isEnabled():
                blank.setFocus()
                self.user.type(text if number % 3 == 0 else "")
                self.user.press(*["Down"] * (number % 17), "Return")
        self.user.mode.navigator.setFocus()

    @rule(name=st.sampled_from(COMMANDS + [f"Add {each}" for each in ADDED]))
    def command(self, name):
        self.user.mode.navigator.setFocus()
        self.user.window.commands[name].trigger()

    @rule(number=st.integers(0, 10_000), text=TEXT | st.just("\n"), undoes_damage=st.integers(0, 3))
    def type_in_xml(self, number, text, undoes_damage):
        self.user.press("Alt+2")
        source = self.user.mode.source
        offset = number % len(source.text)
        source.go_to(Span(offset, offset))
        self.user.press("Return") if text == "\n" else self.user.type(text)
        self.user.settle()
        if undoes_damage and self.session.snapshot.broken:
            self.user.press("Ctrl+Z")

    @rule(gestures=st.lists(GESTURES, min_size=1, max_size=4))
    def draw_on_the_canvas(self, gestures):
        self.user.press("Alt+3")
        for gesture in gestures if self.user.mode.flow.isVisible() else ():
            history, before = self.session.model.folder.history, self._texts()
            make_gesture(CanvasDriver(self.user), gesture)
            if (after := self._texts()) != before:
                self.user.press("Ctrl+Z")
                assert self._texts() == before, f"{history.redo_label} is more than one step"
                self.user.press("Ctrl+Shift+Z")
                assert self._texts() == after

    @rule()
    def save(self):
        self.user.press("Ctrl+S")

    @invariant()
    def views_equal_a_fresh_parse(self):
        self.user.settle()
        model, mode = self.session.model, self.user.mode
        fresh = ProjectSnapshot(model.path, model.folder.texts)
        assert [replace(each, finding=None) for each in mode.below.problems.table.rows] == [
            replace(each, finding=None) for each in fresh.problems
        ]
        if mode.source.isVisible():
            assert mode.source.toPlainText() == model.folder.texts[self.session.place.file].replace("\r\n", "\n")
        if fresh.broken:
            return
        assert shown(mode.navigator.topLevelItem(0)) == expected(model_row(fresh, {}))
        if mode.flow.isVisible():
            view = mode.flow.view
            assert view.snapshot.texts == fresh.texts
            assert {each.path for each in view.members_of(view.flow_scene.nodes)} == {
                each.path for each in fresh.project.flow.graph
            }
            assert not [node.title for node in view.flow_scene.nodes.values() if node.is_hidden or node.is_faded]
        for slot, editor in self.user.form.editors.items() if mode.form.isVisible() else ():
            value = slot.element(fresh) and slot.element(fresh).value(slot.field)
            if isinstance(editor, TextEditor):
                assert editor.control.text() == (slot.shown(value.unwrapped, fresh) if value else "")

    def teardown(self):
        if not self.originals:
            return
        try:
            while self.session.model.folder.history.undo_label:
                self.session.undo()
            self.user.window.files.save()
            assert {path: path.read_bytes() for path in self.originals} == self.originals
        finally:
            self.session.workspace.models.clear()
            self.session.switch_to(None)
            shutil.rmtree(self.folder)

    def _texts(self):
        """Return the texts that say something. A file of positions that is empty again counts as none."""
        return {path: text for path, text in self.session.model.folder.texts.items() if text.strip()}

    def _editor(self, kind, number):
        self.user.press("Alt+1")
        editors = self.user.form.editors.values() if self.user.mode.form.isVisible() else ()
        self.user.form.rare.open()
        return one_of(
            (each for each in editors if isinstance(each, kind) and each.isEnabled() and each.isVisible()), number
        )


class Drawing(Editing):
    """This machine stays on the canvas, where the other one seldom makes several gestures in a row."""

    type_in_a_field = pick = tick = press_a_button_of_the_form = fill_in_a_rule = command = type_in_xml = None


@pytest.mark.parametrize(("machine", "runs", "steps"), [(Editing, 12, 25), (Drawing, 3, 12)])
def test_random_editing(user, tmp_path_factory, machine, runs, steps):
    limits = settings(max_examples=examples(runs), stateful_step_count=steps, phases=[Phase.generate])
    run_state_machine_as_test(lambda: machine(user, tmp_path_factory.mktemp("project")), settings=limits)
