"""The canvas marks what differs from another version of the model, and each difference can be taken back alone."""

import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton

from tests.support.canvas_driver import CanvasDriver

COUNTER = '<counter id="faults_seen" type="xsd:integer"><incrementedWhen ref="broke_down"/></counter>'


def without(text, tag, id):
    return re.sub(rf'\n*      <{tag} id="{id}".*?</{tag}>', "", text, count=1, flags=re.DOTALL)


def compare(canvas, choice):
    button = next(button for button in canvas.tab.findChildren(QToolButton) if button.accessibleName() == "Compare")
    canvas.click(canvas.centre_of(button))
    canvas.choose(choice)
    return button


def notes(canvas):
    return {element.id: node.mark.note for element, node in canvas.scene.nodes.items() if node.mark.badges}


@pytest.fixture
def earlier(example, tmp_path_factory):
    """This is a copy of the example, which itself gets one change of each kind."""
    copy = example.with_name("Earlier.xml")
    copy.write_text(text := example.read_text())
    text = without(text, "outboundEvent", "block_the_card").replace("cash lt 2000", "cash lt 2500", 1)
    text = text.replace("total_paid", "turnover").replace("total paid", "turnover")
    example.write_text(text.replace('      <counter id="payments"', f'      {COUNTER}\n      <counter id="payments"'))
    return copy


@pytest.fixture
def compared(user, example, earlier):
    user.open(example)
    canvas = CanvasDriver(user)
    canvas.press("Alt+3")
    user.with_file(lambda: compare(canvas, "Compare with…"), earlier)
    canvas.tab.open_form()
    user.settle()
    canvas.view.fit_all()
    canvas.scene.finish_animation()
    return canvas


def test_each_kind_of_change_is_marked_in_words(compared):
    assert notes(compared) == {
        "faults_seen": "added",
        "block_the_card": "removed",
        "cash_is_low": "changed",
        "turnover": "was total paid",
    }
    assert compared.item("block_the_card").is_ghost
    assert compared.edge("pin_is_guessed", "block_the_card").is_ghost
    assert compared.edge("broke_down", "faults_seen").mark.colour == "good"
    assert compared.edge("paid_out", "turnover").mark.colour == ""
    assert "cash lt 2000 → cash lt 2500" in compared.item("cash_is_low").mark.badges[0].description


@pytest.mark.parametrize("node", ["faults_seen", "block_the_card", "cash_is_low", "turnover"])
def test_one_change_is_taken_back_and_the_others_stay(user, compared, node):
    before, text = notes(compared), user.text
    compared.click(compared.node(node), button=Qt.RightButton)
    compared.choose("Take Back")
    assert notes(compared) == {id: note for id, note in before.items() if id != node}
    compared.view.setFocus()
    compared.press("Ctrl+Z")
    assert (notes(compared), user.text) == (before, text)


def test_a_deleted_link_is_a_ghost_which_a_click_brings_back(user, canvas, example):
    button = compare(canvas, "Compare with Saved")
    assert button.text() == "No changes"
    canvas.view.fit_all()
    canvas.click(canvas.on_edge("paid_out", "payments"))
    canvas.press("Del")
    assert (button.text(), notes(canvas)) == ("1 removed", {"payments": "changed"})
    canvas.click(canvas.on_edge("paid_out", "payments"))
    canvas.choose("Take Back")
    assert (user.text, notes(canvas)) == (example.read_text(), {})


def test_the_marks_and_ghosts_go_when_the_comparison_stops(user, compared):
    compare(compared, "Stop Comparing")
    assert notes(compared) == {}
    assert "block_the_card" not in compared.shown
    assert not user.mode.below.changes.isVisible()


def test_two_renames_are_two_rows(user, canvas):
    for id, name in (("cash", "money"), ("paid_out", "withdrawn")):
        canvas.click(canvas.node(id))
        user.set("Id", name)
        user.settle()
    user.menu("File", "Compare with Saved")
    rows = {(change.how, change.old, change.new) for change in user.mode.below.changes.rows}
    assert rows == {("renamed", "cash", "money"), ("renamed", "paid_out", "withdrawn")}
    assert notes(canvas) == {"money": "was cash", "withdrawn": "was paid_out"}
