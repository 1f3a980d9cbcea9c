"""Faults that users of similar editors have met."""

import codecs
import difflib
from itertools import product

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QLabel

from bamstudio.ui.kit.theme import colours_of
from tests.support.commands import bamstudio
from tests.support.folders import replace_in


def changed_lines(old, new):
    return [line[2:].strip() for line in difflib.ndiff(old.splitlines(), new.splitlines()) if line[0] == "+"]


def underlined(widget):
    """What has an underline on screen, read from Qt's own layout."""
    pieces, block = [], widget.document().firstBlock()
    while block.isValid():
        units = block.text().encode("utf-16-le")
        ranges = (each for each in block.layout().formats() if each.format.underlineColor().isValid())
        pieces += (units[2 * each.start : 2 * (each.start + each.length)].decode("utf-16-le") for each in ranges)
        block = block.next()
    return pieces


def test_saving_at_once_has_the_keystroke(user, example):
    user.open(example)
    user.enter("Description")
    user.type("!")
    user.press("Ctrl+S")
    assert "first refill on.!</description>" in example.read_text()


def test_clicking_away_at_once_changes_only_what_was_typed_in(user, example):
    user.open(example)
    user.go_to("place")
    user.enter("Description")
    user.type("x")
    user.go_to("card")
    user.settle()
    assert changed_lines(example.read_text(), user.text) == ["<description>x</description>"]
    assert user.session.element.get(user.editor("Description").slot.field).startswith("The card")


@pytest.mark.parametrize("field", ["Name", "Id", "Condition", None])
def test_undoing_at_once_gives_the_original_bytes(user, example, field):
    user.open(example)
    user.go_to("cash is low")
    user.enter(field) if field else user.place_cursor("cash lt 2000")
    user.type("00")
    assert user.window.isWindowModified()
    user.press("Ctrl+Z")
    user.qtbot.wait(200)
    assert (user.text, user.window.isWindowModified()) == (example.read_text(), False)
    assert not (user.editor(field).control.text() if field else user.mode.source.toPlainText()).endswith("000000")


def test_every_view_recovers_from_broken_xml(user, example):
    user.open(example)
    user.place_cursor("</metric>")
    user.press(*["Backspace"] * len("</metric>"))
    assert user.problems == ["CWMMV5000E"]
    user.press("Alt+1")
    assert "last good state" in user.mode.notice.text
    assert not user.editor("Name").isEnabled()
    user.press("Alt+3", "Ctrl+Z")
    assert (user.problems, user.mode.notice.text, user.text) == ([], "", example.read_text())
    assert user.mode.flow.view.snapshot is user.session.snapshot
    user.press("Alt+1")
    assert user.editor("Name").isEnabled()


def test_a_deleted_closing_tag_is_named_with_the_line_that_opens_it(user, example):
    user.open(example)
    user.place_cursor("</metric>")
    user.press(*["Backspace"] * len("</metric>"))
    user.settle()
    line = user.text.partition("<metric ")[0].count("\n") + 1
    [problem] = user.session.snapshot.problems
    assert problem.message.endswith(f"<metric> from line {line} is still open at </monitoringContext>.")


def test_a_letter_added_to_a_saved_name_changes_one_line(user, atm):
    user.open(atm)
    text = user.text
    user.go_to("current cash level")
    user.enter("Name")
    user.type("s")
    user.settle()
    [line] = changed_lines(text, user.text)
    assert user.text.replace("current cash levels", "current cash level") == text
    assert 'displayName="current cash levels"' in line


@pytest.mark.parametrize(
    ("typed", "written", "type_"),
    [
        ("30 min", "duration('PT30M')", "duration"),
        ("cash div 3", "cash div 3", "decimal"),
        ("place", "place", "string"),
    ],
)
def test_a_new_metric_takes_the_type_of_what_is_typed_into_its_map(user, example, typed, written, type_):
    user.open(example)
    user.go_to("place")
    user.menu("Add", "Metric")
    user.set("Set to", typed)
    user.settle()
    assert f'<singleValue expression="{written}"/>' in user.text
    assert (user.session.element.owner.value_type, user.session.snapshot.errors) == (type_, [])


def test_a_duration_is_typed_as_it_is_said(user, example):
    user.open(example)
    user.go_to("cash is low")
    user.set("Condition", "downtime gt 1 h 30 min")
    user.settle()
    assert ("downtime gt duration('PT1H30M')" in user.text, user.session.snapshot.errors) == (True, [])


def test_comments_and_unknown_attributes_survive_a_change_of_type(user, example):
    replace_in(example, '"place" type="xsd:string">', '"place" odd = \'kept\' type="xsd:string"><!-- why -->')
    user.open(example)
    user.go_to("place")
    user.select("Type", "date")
    [line] = changed_lines(example.read_text(), user.text)
    assert line.endswith("odd = 'kept' type=\"xsd:date\"><!-- why -->")


@pytest.mark.parametrize(
    ("mark", "encoding", "newline"),
    [(b"", "utf-8", "\r\n"), (codecs.BOM_UTF8, "utf-8", "\n"), (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n")],
)
def test_untouched_bytes_stay_and_underlines_are_in_place(user, example, mark, encoding, newline):
    text = example.read_text().replace("cash lt 2000", "'😀\u00a0' != place and cash lt 2000", 1).replace("\n", newline)
    example.write_bytes(mark + text.encode(encoding))
    user.open(example)
    user.place_cursor("cash lt 2000")
    user.type(" + oops")
    user.settle()
    assert underlined(user.mode.source) == ["oops"]
    user.press("Alt+1")
    assert underlined(user.editor("Condition").control) == ["oops"]
    user.enter("Condition")
    user.type("y")
    user.press("Ctrl+S")
    assert example.read_bytes() == mark + text.replace("lt 2000", "lt 2000 + oopsy", 1).encode(encoding)


def test_a_character_outside_the_encoding_becomes_a_reference(user, example):
    replace_in(example, "UTF-8", "ISO-8859-1")
    user.open(example)
    user.enter("Description")
    user.type("€é")
    user.press("Ctrl+S")
    assert b"on.&#8364;\xe9</description>" in example.read_bytes()


def test_an_expression_that_wraps_in_its_attribute(user, example):
    replace_in(example, "cash lt 2000", "oops &lt; 1 and\n            cash lt 2000")
    user.open(example)
    user.go_to("cash is low")
    user.enter("Condition")
    assert user.editor("Condition").control.text() == "oops < 1 and cash lt 2000"
    assert underlined(user.editor("Condition").control) == ["oops"]
    user.go_to("cash")
    assert user.text == example.read_text()
    user.set("Id", "notes")
    assert "oops &lt; 1 and\n            notes lt 2000" in user.text


def test_a_file_replaced_on_disk_is_reloaded_while_clean(user, example):
    user.open(example)
    replace_in(example, "2000", "3000")
    user.wait(lambda: "3000" in user.text)
    assert not user.window.isWindowModified()


@pytest.mark.parametrize(("choice", "kept"), [("Save mine", "mine"), ("Load theirs", "3000")])
def test_a_file_replaced_on_disk_is_never_silently_written_over(user, example, choice, kept):
    user.open(example)
    user.enter("Description")
    user.type("mine")
    replace_in(example, "2000", "3000")
    user.press("Ctrl+S")
    assert "mine" not in example.read_text()
    user.click_button(choice)
    assert kept in user.text
    assert user.text == example.read_text()


def test_a_dangling_reference_opens_with_one_located_problem(user, example):
    replace_in(example, '<onValueChange ref="cash"/>', '<onEvent ref="gone"/>')
    user.open(example)
    assert user.problems == ["CWMMV5005E"]
    user.click_row(user.mode.below.problems.table, 0)
    assert user.editor("Event").control.hasFocus()
    assert user.editor("Event").control.currentText() == "gone"


def test_a_scenario_follows_a_rename_in_the_form_and_fails_after_one_in_xml(user, example):
    user.open(example)
    user.go_to("mean payment")
    user.set("Id", "usual")
    user.press("Ctrl+S")
    assert bamstudio("test", example.parent).exit_code == 0
    user.place_cursor('id="usual')
    user.type("2")
    user.press("Ctrl+S")
    result = bamstudio("test", example.parent)
    assert (result.exit_code, "no value 'usual'" in result.stdout) == (1, True)


def test_the_wheel_over_a_picker_changes_nothing(user, example):
    user.open(example)
    user.go_to("cash")
    picker = user.editor("Type").control
    picker.setFocus()
    user.press("Shift")
    wheel = QWheelEvent(
        QPointF(5, 5), QPointF(), QPoint(), QPoint(0, -120), Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False
    )
    QApplication.sendEvent(picker, wheel)
    assert picker.count() > 1
    assert (picker.currentText(), user.text) == ("integer", example.read_text())


def test_markup_in_a_name_is_shown_as_typed(user, example):
    name = "<b>x</b>"
    user.open(example)
    user.go_to("cash")
    user.set("Name", name)
    user.press("Ctrl+S")
    user.settle()
    labels = [label for label in user.window.findChildren(QLabel) if name in label.text()]
    assert labels
    assert {label.textFormat() for label in labels} == {Qt.PlainText}
    assert user.mode.navigator.currentItem().text(0) == name
    user.press("Alt+3")
    assert name in user.hover("cash_is_low")
    assert name in bamstudio("run", example, example.with_name("monday.jsonl")).stdout


def contrast(*colours):
    def luminance(colour):
        channels = (int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5))
        linear = (each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in channels)
        return sum(weight * each for weight, each in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("name", ["light", "dark"])
def test_every_ink_is_readable_on_every_ground(name):
    colours = colours_of(name)
    inks = ["text", "muted", "accent", "error", "warning", "good", "tag", "attribute", "string", "number", "comment"]
    grounds = [
        "window",
        "surface",
        "raised",
        "selection",
        "hover",
        "found",
        "error_ground",
        "warning_ground",
        "info_ground",
    ]
    pairs = [*product(inks, grounds), ("on_accent", "accent")]
    assert [pair for pair in pairs if contrast(*map(colours.get, pair)) < 4.5] == []
    assert min(contrast(each, colours["surface"]) for each in colours["series"]) >= 4.5


def test_open_views_follow_a_switch_to_dark(user, example):
    def is_dark(widget):
        return widget.grab().toImage().scaled(1, 1, mode=Qt.SmoothTransformation).pixelColor(0, 0).lightness() < 80

    user.open(example)
    user.press("Alt+2", "Alt+3", "Ctrl+2")
    user.send("Refilled", machine="M1", cash=5)
    user.menu("View", "Dark Theme")
    assert is_dark(user.window.modes.simulate.chart)
    user.press("Alt+3")
    assert is_dark(user.mode.flow.view)
    user.press("Alt+2")
    assert is_dark(user.mode.source)
    ranges = user.mode.source.textCursor().block().layout().formats()
    assert ranges[0].format.foreground().color().name() == colours_of("dark")["tag"]
