"""This module writes the flow to an SVG, PNG or DOT file."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QRectF, Qt
from PySide6.QtGui import QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from bamstudio.document.files import replacing
from bamstudio.flow.dot import as_dot
from bamstudio.model.elements import Element
from bamstudio.project.formats.arrangement import Arrangement, node_keys, saved_arrangement
from bamstudio.project.loading import Project
from bamstudio.ui.flow.picture import Picture
from bamstudio.ui.flow.picture_files import as_png, start_without_screen
from bamstudio.ui.flow.scene import FlowScene
from bamstudio.ui.flow.scene_items import SceneItems
from bamstudio.ui.kit.theme import theme
from bamstudio.workspace.output_kinds import FLOW_DESCRIPTION


def export_without_screen(project: Project, elements: set[Element] | None, path: Path, unfold: bool = False) -> None:
    """Export the flow from the command line, starting an offscreen Qt application if there is none.

    The whole model, for which `elements` is None, is drawn with its saved positions and groups.
    """
    arrangement = saved_arrangement(project.model.path) if elements is None else Arrangement()
    start_without_screen()
    unfolded = set(node_keys(project.model.elements).values()) if unfold else ()
    export(Picture(project, elements, QApplication.font(), arrangement=arrangement, unfolded=unfolded), path)


def export(picture: Picture, path: Path) -> None:
    """Write a picture to a file, in the format that its suffix names (SVG by default)."""
    project = picture.project
    if path.suffix.lower() == ".dot":
        elements = {element for element in picture.contents.key_of if element in project.flow.graph}
        content = as_dot(project.flow, project.model.root, elements).encode()
    else:
        scene = FlowScene()
        scene.keeps_detail = True
        scene.show_items(SceneItems(picture, set()))
        scene.setSceneRect(scene.contents_rect)
        if path.suffix.lower() == ".png":
            content = as_png(scene.sceneRect().size(), partial(_render, scene), FLOW_DESCRIPTION)
        else:
            content = _as_svg(scene, project.model.root.name)
    with replacing(path) as file:
        file.write(content)


def _as_svg(scene: FlowScene, title: str) -> bytes:
    size, buffer = scene.sceneRect().size().toSize(), QBuffer()
    generator = QSvgGenerator()
    generator.setSize(size)
    generator.setTitle(title)
    generator.setDescription(FLOW_DESCRIPTION)
    generator.setViewBox(QRectF(0, 0, size.width(), size.height()))
    generator.setResolution(96)
    generator.setOutputDevice(buffer)
    _render(scene, generator)
    return bytes(buffer.data().data())


def _render(scene: FlowScene, device: QPaintDevice) -> None:
    with QPainter(device) as painter:
        area = QRectF(0, 0, device.width(), device.height())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(QApplication.font())
        painter.fillRect(area, theme.colour("surface"))
        scene.render(painter, area, scene.sceneRect(), Qt.AspectRatioMode.KeepAspectRatio)
