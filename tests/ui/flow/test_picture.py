"""In the window, the picture is readable, holds still, and explains."""

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest

from bamstudio.project.formats.arrangement import arrangement_file
from bamstudio.ui.flow.marks import EdgeMark, Layer
from bamstudio.ui.kit.theme import theme
from tests.support import models
from tests.support import picture_flaws as flaws
from tests.support.canvas_driver import CanvasDriver
from tests.support.colours import strongest_contrast

LAPTOP = 1366, 768 - 24  # A title bar takes the rest.


def on_laptop(user, model):
    user.window.resize(*LAPTOP)
    user.open(model)
    canvas = CanvasDriver(user)
    canvas.press("Alt+3")
    return canvas


def picture_of(canvas, area):
    return canvas.view.viewport().grab(canvas.view.mapFromScene(area).boundingRect()).toImage()


@pytest.mark.parametrize("colours", ["light", "dark"])
def test_the_published_model_is_readable_on_a_laptop_without_zooming(user, atm, colours):
    theme.apply(colours)
    canvas = on_laptop(user, atm)
    scene, view = canvas.scene, canvas.view
    assert [len(node.members) for node in scene.nodes.values() if node.members] == [12]
    assert view.visible_area.contains(scene.contents_rect)
    assert scene.picture.lettering.title.font.pixelSize() * view.zoom >= 11
    assert scene.picture.lettering.detail.font.pixelSize() * view.zoom >= 9.5
    assert flaws.overlaps(scene) + flaws.edges_through_nodes(scene) + flaws.clipped_texts(scene) == []
    assert strongest_contrast(picture_of(canvas, canvas.item("out_of_cash").area.adjusted(34, 20, -6, -3))) >= 4


def test_without_event_definitions_the_published_model_has_the_same_edges(open_window, atm):
    complete = on_laptop(open_window(), atm).links
    for definitions in atm.parent.glob("*.cbe"):
        definitions.unlink()
    canvas = on_laptop(open_window(), atm)
    assert canvas.links == complete
    assert canvas.edge("cash_withdrawal", "current_cash_level").link.drives


def test_drawing_a_first_link_moves_nothing(user, tmp_path):
    members = models.inbound("step"), models.counter("steps"), models.metric("note", "string")
    canvas = on_laptop(user, models.write_model(tmp_path, models.thing(*members)))
    before = canvas.areas, canvas.view.zoom, canvas.view.mapToScene(0, 0)
    canvas.drag(canvas.handle("step"), canvas.node("steps"))
    canvas.choose("Add one")
    assert canvas.links["step", "steps"] == "+1"
    assert (canvas.areas, canvas.view.zoom, canvas.view.mapToScene(0, 0)) == before


def test_hovering_lights_just_the_edges_of_that_node(user, canvas):
    QTest.mouseMove(user.window.windowHandle(), canvas.node("wrong_pins"))
    lit = {(edge.source.element.id, edge.target.element.id) for edge in canvas.scene.edges if edge.is_highlighted}
    assert lit == {ends for ends in canvas.links if "wrong_pins" in ends}
    assert len(lit) >= 3


def test_what_a_cube_reads_is_drawn_only_while_one_end_is_pointed_at(user, canvas):
    edge = canvas.edge("place", "Takings")
    assert not edge.is_visible
    QTest.mouseMove(user.window.windowHandle(), canvas.node("place"))
    assert edge.is_visible
    assert flaws.edges_through_nodes(canvas.scene) == []


def test_a_chain_unfolds_and_folds_again(user, atm):
    canvas = on_laptop(user, atm)
    before = canvas.areas
    [chain] = [node for node in canvas.scene.nodes.values() if node.members]
    canvas.double_click(canvas.node(chain.element.id))
    assert {member.id for member in chain.members} <= canvas.shown
    assert flaws.overlaps(canvas.scene) == []
    canvas.press("F")
    assert canvas.areas == before


def test_a_moved_node_keeps_its_place_when_the_model_is_opened_again_until_it_is_tidied_up(open_window, example):
    canvas = on_laptop(user := open_window(), example)
    automatic = canvas.areas
    canvas.drag_by(canvas.node("faults"), 250, 10)
    moved = canvas.areas
    assert {id for id in moved if moved[id] != automatic[id]} == {"faults"}
    user.press("Ctrl+S")
    canvas = on_laptop(open_window(), example)
    assert canvas.areas == moved
    canvas.press("T")
    assert canvas.areas == automatic


def test_a_move_that_was_never_saved_outlives_a_crash(open_window, example):
    canvas = on_laptop(user := open_window(), example)
    canvas.drag_by(canvas.node("faults"), 250, 10)
    moved, autosave = canvas.areas, user.window.files.autosave
    autosave.keep_drafts()
    autosave.findChild(QTimer).stop()
    user.session.workspace.models.clear()
    autosave.lock.unlock()
    user.window.hide()
    assert on_laptop(open_window(), example).areas == moved
    assert not arrangement_file(example).exists()


def test_deleting_a_damaged_file_of_positions_lets_nodes_be_moved_again(user, example):
    arrangement_file(example).write_text("version: 2\n")
    canvas = on_laptop(user, example)
    before = canvas.areas
    canvas.drag_by(canvas.node("faults"), 250, 10)
    assert (canvas.areas, canvas.item("faults").shown) == (before, canvas.item("faults").box)
    assert "version 2" in user.window.banner.text
    arrangement_file(example).unlink()
    user.wait(lambda: not user.session.snapshot.arrangement_error and canvas.view.is_current)
    canvas.drag_by(canvas.node("faults"), 250, 10)
    assert canvas.areas["faults"] != before["faults"]


def test_zooming_out_drops_captions_and_then_names(user, canvas):
    def words_at(zoom):
        canvas.view.scale(zoom / canvas.view.zoom, zoom / canvas.view.zoom)
        canvas.view.centerOn(canvas.item("cash_is_low").area.center())
        area = canvas.item("cash_is_low").area
        inside = picture_of(canvas, area.adjusted(34, 12, -12, -12))
        return strongest_contrast(inside) > 1.5

    assert [words_at(zoom) for zoom in (1, 0.45, 0.2)] == [True, True, False]


@pytest.mark.parametrize("colours", ["light", "dark"])
@pytest.mark.parametrize("mark", [EdgeMark(88), EdgeMark(88, is_lit=True), EdgeMark(88, colour="disabled")])
def test_a_count_can_be_read(user, example, colours, mark):
    theme.apply(colours)
    canvas = on_laptop(user, example)
    edge = canvas.edge("broke_down", "faults")
    canvas.view.zoom_by(4)
    canvas.view.centerOn(edge.label_area.center())
    canvas.scene.set_layer("test", Layer(edges={edge.link[:2]: mark}))
    label = edge.label_area
    assert strongest_contrast(picture_of(canvas, label.adjusted(-18, 2, -label.width() - 4, -2))) >= 4
