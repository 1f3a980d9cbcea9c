"""This module holds the page that the Service mode shows while there is no service."""

from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFormLayout, QFrame, QLineEdit, QSpinBox, QWidget

from bamstudio.connectivity.bindings import Endpoint, inbound_bindings, outbound_bindings
from bamstudio.errors import counted, shortened
from bamstudio.project.loading import Project
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.service.connection import ServiceConnection
from bamstudio.ui.service.planner import Planner
from bamstudio.ui.service.process import LaunchOptions
from bamstudio.ui.session import Session
from bamstudio.validation.problems import Severity, errors_among
from bamstudio.validation.rules import outdated_name

_DEFAULT_PORT = 9763
_CLOCKS = {"wall": "The time of day", "event": "The times of the events"}
_BOX_WIDTH = 440
_MAX_LIST_LENGTH = 300


class StartPage(QWidget):
    """The start page lets the user start a service on the open model, or attach to one that is running."""

    def __init__(
        self,
        session: Session,
        connection: ServiceConnection,
        planner: Planner,
        save: Callable[[], object],
        show_problems: Callable[[], None],
    ) -> None:
        super().__init__()
        self._session = session
        self._connection = connection
        self._planner = planner
        self._save = save
        self._show_problems = show_problems
        self.refusal, self.caution, self.reach = Banner(), Banner(), Banner()
        self.port = QSpinBox(minimum=0, maximum=65535, value=_DEFAULT_PORT)
        self.port.setSpecialValueText("Any free one")
        self.clock = Picker("Clock")
        self.clock.offer(_CLOCKS)
        self.address = QLineEdit(f"http://127.0.0.1:{_DEFAULT_PORT}")
        self.token = QLineEdit(echoMode=QLineEdit.EchoMode.Password, placeholderText="If it has one. Never saved.")
        self._about = widgets.label(role="muted", wraps=True)
        self._progress = widgets.label(role="muted")
        self._cancel = widgets.button("Cancel", lambda: planner.cancel() if planner.is_busy else connection.leave())
        about_attaching = widgets.label("Watches a service that is already running, here or elsewhere.", "muted", True)
        self._boxes = (
            _box(
                "Start a service",
                self._about,
                {"Port": self.port, "Clock": self.clock},
                widgets.button("Start", self._start, "primary"),
            ),
            _box(
                "Attach to a service",
                about_attaching,
                {"Address": self.address, "Token": self.token},
                widgets.button("Attach", self._attach),
            ),
        )
        boxes = widgets.row(None, *self._boxes, None, spacing=16)
        waiting = widgets.row(None, self._progress, self._cancel, None, spacing=10)
        page = widgets.panel(widgets.column(boxes, waiting, None, spacing=16, margins=(16, 56, 16, 16)), "page")
        layout = widgets.column(self.refusal, self.caution, self.reach, page, spacing=0)
        layout.setStretch(3, 1)
        self.setLayout(layout)
        for field in (self.address, self.token):
            field.returnPressed.connect(self._attach)
        for signal in (connection.changed, planner.changed, session.edited, session.analysed):
            signal.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _start(self) -> None:
        self._planner.begin(LaunchOptions(self._session.model.path, self.port.value(), self.clock.currentData()))

    def _attach(self) -> None:
        self._connection.attach(self.address.text(), self.token.text())

    def _show(self) -> None:
        connection, current = self._connection, self._session.current
        if not (current and self.isVisible()):
            return
        self._about.setText(f"Runs {current.path.name} as saved, until this window closes.")
        is_starting = self._planner.is_busy or connection.process.is_running
        for box in self._boxes:
            box.setEnabled(not (is_starting or connection.is_active))
        self._progress.setText("Starting…" if is_starting else "Attaching…")
        for part in (self._progress, self._cancel):
            part.setVisible(is_starting or connection.is_active)
        if connection.error_message != self.refusal.text:
            self.refusal.show_message(connection.error_message, Severity.ERROR)
        self._show_caution()

    def _show_caution(self) -> None:
        choices: dict[str, Callable[[], object]] = {}
        text = ""
        problems = [problem for problem in self._session.snapshot.problems if problem.code != outdated_name.CODE]
        if errors := errors_among(problems):
            text = f"The model has {counted(len(errors), 'error')}. A service runs only a saved model that has none."
            choices = {"Show problems": self._show_problems}
        elif self._session.model.folder.modified:
            text, choices = "There are unsaved edits, which a service would not run.", {"Save": self._save}
        project = None if errors else self._session.snapshot.project
        if (warning := _endpoint_warning(project) if project else "") != self.reach.text:
            self.reach.show_message(warning, Severity.WARNING)
        if text != self.caution.text:
            self.caution.show_message(text, Severity.WARNING, choices)


def _endpoint_warning(project: Project) -> str:
    """Return a warning that names the real endpoints a service would use, or an empty string if there are none.

    A simulation touches nothing outside, so it is easy to forget that a service does.
    """
    effects = {
        "take messages from": [
            binding.endpoint for binding in inbound_bindings(project) if not binding.endpoint.kind.is_web
        ],
        "send to": [binding.endpoint for binding in outbound_bindings(project)],
    }
    phrases = [f"{action} {_listed(endpoints)}" for action, endpoints in effects.items() if endpoints]
    return f"A service that you start talks to real endpoints. It will {', and '.join(phrases)}." if phrases else ""


def _listed(endpoints: list[Endpoint]) -> str:
    return shortened(", ".join(dict.fromkeys(map(_endpoint_text, endpoints))), _MAX_LIST_LENGTH)


def _endpoint_text(endpoint: Endpoint) -> str:
    server = f"the address in {endpoint.url_variable}" if endpoint.url_variable else endpoint.url
    return ", ".join(endpoint.recipients) or (f"{endpoint.destination} at {server}" if endpoint.destination else server)


def _box(title: str, about: QWidget, fields: dict[str, QWidget], button: QWidget) -> QFrame:
    form = QFormLayout()
    for name, field in fields.items():
        field.setAccessibleName(name)
        form.addRow(name, field)
    box = QFrame()
    box.setProperty("role", "box")
    box.setFixedWidth(_BOX_WIDTH)
    parts = widgets.label(title, "title"), about, None, form, widgets.row(None, button)
    box.setLayout(widgets.column(*parts, spacing=10, margins=(18, 16, 18, 16)))
    return box
