"""The two ways to a service: start one on the open model, or attach to one that runs."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFormLayout, QFrame, QLineEdit, QSpinBox, QWidget

from bamstudio.connectivity.bindings import Endpoint, inbound_bindings, outbound_bindings
from bamstudio.errors import ErrorCode, counted, shortened
from bamstudio.project.loading import Project
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.service.connection import ServiceConnection
from bamstudio.ui.service.process import Launch
from bamstudio.ui.session import Session
from bamstudio.validation.problems import Severity, errors_among

_USUAL_PORT = 9763
_CLOCKS = {"wall": "The time of day", "event": "The times of the events"}
_REMEDIES = {
    ErrorCode.MODEL_DOES_NOT_FIT_STORE: ("Rebuild", ("--rebuild",)),
    ErrorCode.EVENTS_PURGED: ("Rebuild from the rest", ("--rebuild", "--accept-loss")),
}
"""For each refusal that a second start can overcome, this gives the button's text and the options to start with."""
_BOX_WIDTH = 440
_LONGEST_LIST = 300


class StartPage(QWidget):
    def __init__(
        self, session: Session, link: ServiceConnection, save: Callable[[], object], show_problems: Callable[[], None]
    ) -> None:
        super().__init__()
        self._session = session
        self._link = link
        self._save = save
        self._show_problems = show_problems
        self.refusal, self.caution, self.reach = Banner(), Banner(), Banner()
        self.port = QSpinBox(minimum=0, maximum=65535, value=_USUAL_PORT)
        self.port.setSpecialValueText("Any free one")
        self.clock = Picker("Clock")
        self.clock.offer(_CLOCKS)
        self.address = QLineEdit(f"http://127.0.0.1:{_USUAL_PORT}")
        self.token = QLineEdit(echoMode=QLineEdit.EchoMode.Password, placeholderText="If it has one. Never saved.")
        self._about = widgets.label(role="muted", wraps=True)
        self._progress = widgets.label(role="muted")
        self._cancel = widgets.button("Cancel", link.leave)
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
        for signal in (link.changed, session.edited, session.analysed):
            signal.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _start(self) -> None:
        self._link.start(Launch(self._session.model.path, self.port.value(), self.clock.currentData()))

    def _attach(self) -> None:
        self._link.attach(self.address.text(), self.token.text())

    def _show(self) -> None:
        link, current = self._link, self._session.current
        if not (current and self.isVisible()):
            return
        self._about.setText(f"Runs {current.path.name} as saved, until this window closes.")
        for box in self._boxes:
            box.setEnabled(not link.is_engaged)
        self._progress.setText("Starting…" if link.process.is_running else "Attaching…")
        for part in (self._progress, self._cancel):
            part.setVisible(link.is_engaged)
        if link.trouble != self.refusal.text:
            self.refusal.tell(link.trouble, Severity.ERROR, self._remedy())
        self._show_caution()

    def _remedy(self) -> dict[str, Callable[[], object]]:
        link, refusal = self._link, self._link.process.refusal
        if not (link.launch and link.trouble and refusal and refusal.code in _REMEDIES):
            return {}
        wording, options = _REMEDIES[refusal.code]
        return {wording: partial(link.start, link.launch._replace(options=options))}

    def _show_caution(self) -> None:
        choices: dict[str, Callable[[], object]] = {}
        text = ""
        if errors := errors_among(self._session.snapshot.problems):
            text = f"The model has {counted(len(errors), 'error')}. A service runs only a saved model that has none."
            choices = {"Show problems": self._show_problems}
        elif self._session.model.folder.modified:
            text, choices = "There are unsaved edits, which a service would not run.", {"Save": self._save}
        project = None if errors else self._session.snapshot.project
        if (reach := _reach_of(project) if project else "") != self.reach.text:
            self.reach.tell(reach, Severity.WARNING)
        if text != self.caution.text:
            self.caution.tell(text, Severity.WARNING, choices)


def _reach_of(project: Project) -> str:
    """A simulation touches nothing outside, so it is easy to forget that a service does."""
    effects = {
        "take messages from": [each.endpoint for each in inbound_bindings(project) if not each.endpoint.kind.is_web],
        "send to": [each.endpoint for each in outbound_bindings(project)],
    }
    told = [f"{deed} {_listed(endpoints)}" for deed, endpoints in effects.items() if endpoints]
    return f"A service that you start talks to real endpoints. It will {', and '.join(told)}." if told else ""


def _listed(endpoints: list[Endpoint]) -> str:
    return shortened(", ".join(dict.fromkeys(map(_place, endpoints))), _LONGEST_LIST)


def _place(endpoint: Endpoint) -> str:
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
