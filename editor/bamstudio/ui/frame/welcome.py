"""The welcome page shows while no model is open."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QPushButton

from bamstudio.errors import shortened
from bamstudio.model import kinds
from bamstudio.ui.actions.files import Files
from bamstudio.ui.actions.help import Help
from bamstudio.ui.actions.imports import Imports
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.containers import ScrollPage
from bamstudio.ui.manual import topics
from bamstudio.workspace.examples import bundled_examples

_WIDTH = 680


class WelcomeCard(QPushButton):
    """A welcome card is a large button with an icon, a title and a description."""

    def __init__(self, icon: QIcon, title: str, text: str, on_click: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName(title)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        picture = widgets.label()
        picture.setPixmap(icon.pixmap(28))
        words = widgets.column(widgets.label(title, "heading"), widgets.label(text, "muted", wraps=True), spacing=2)
        self._content = widgets.row(picture, words, spacing=14, margins=(16, 10, 16, 10))
        self._content.setStretch(1, 1)
        self.setLayout(self._content)
        self.clicked.connect(lambda: on_click())

    def sizeHint(self) -> QSize:
        return QSize(_WIDTH, self._content.totalHeightForWidth(_WIDTH))


class Welcome(ScrollPage):
    """This page lists the ways to start a project, the bundled examples and the recent models."""

    def __init__(self, files: Files, manual: Help, imports: Imports) -> None:
        super().__init__()
        self._files = files
        logo = widgets.label()
        logo.setPixmap(icons.logo().pixmap(56))
        motto = widgets.label("Turn business events into metrics and alerts, and try it live.", "muted")
        title = widgets.column(widgets.label("BAM Studio", "display"), motto, spacing=0)
        self.examples = [
            WelcomeCard(
                icons.of_kind(kinds.MONITOR), example.title, example.description, partial(files.open_example, example)
            )
            for example in bundled_examples()
        ]
        starts = (
            widgets.button("Start from an event log…", imports.choose_log, "primary"),
            widgets.button("From Decision Server Insights…", imports.from_insights),
            widgets.button("New model…", files.new),
            widgets.button("Open…", files.choose),
        )
        reading = (
            widgets.link("Tutorial", icons.icon("school-outline"), partial(manual.show, topics.TUTORIAL)),
            widgets.link("Manual", icons.icon("book-open-variant"), manual.show_contents),
        )
        self._recent = widgets.column(spacing=0, margins=(0, 14, 0, 0))
        content = widgets.panel(
            widgets.column(
                widgets.row(logo, title, None, spacing=16),
                widgets.row(*starts, None, spacing=8, margins=(0, 14, 0, 0)),
                widgets.row(
                    widgets.label("Or drop a model or a log here.", "muted"), None, *reading, margins=(0, 0, 0, 10)
                ),
                widgets.label("Examples", "heading"),
                widgets.label("Open one and press Run. You get a copy of your own to change.", "muted"),
                *self.examples,
                self._recent,
                spacing=8,
            )
        )
        content.setFixedWidth(_WIDTH)
        self.put(widgets.panel(widgets.column(widgets.row(None, content, None), None, margins=(0, 40, 0, 24))))

    def showEvent(self, event: QShowEvent) -> None:
        widgets.clear(self._recent)
        recent = self._files.settings.recent
        if recent:
            self._recent.addWidget(widgets.label("Recent", "heading"))
        for path in recent:
            link = widgets.link(path.name, icons.of_kind(kinds.MONITOR), partial(self._files.open, path))
            folder = widgets.label(shortened(str(path.parent), 70), "help")
            self._recent.addWidget(widgets.panel(widgets.row(link, folder, None)))
