"""This module defines the part of an outbound binding's form that shows a test message and sends it."""

import html
import json
import os
import re
from concurrent.futures import Future
from datetime import UTC, datetime
from threading import Thread

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QWidget

from bamstudio.connectivity.bindings import OutboundBinding, outbound_binding
from bamstudio.connectivity.outbound.messages import Message, MessageWriter
from bamstudio.connectivity.outbound.samples import sample_burst
from bamstudio.editing.edit import Place
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.model.connectivity_kinds import EVENT_FORMATS
from bamstudio.model.elements import Element
from bamstudio.project.formats.service_settings import read_settings
from bamstudio.ui.forms.builder import labelled
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.error_label import ErrorLabel
from bamstudio.ui.session import Session
from bamstudio.validation.problems import Severity

_POLL_MILLISECONDS = 30
_PREVIEW_HEIGHT = 130
_SLACK_LINK = re.compile(r"<([^|>]*)\|([^>]*)>")


class TrialPanel(QWidget):
    """This panel previews a binding's message for a made-up alert. It contacts the endpoint only on a click."""

    def __init__(self, session: Session, place: Place) -> None:
        super().__init__()
        self._session, self._place = session, place
        self._shown: tuple[OutboundBinding, Message] | None = None
        self._sending: Future[tuple[bool, str]] | None = None
        self._poll_timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll_timer.timeout.connect(self._show_answer)
        self.preview = widgets.code_box("Preview of the test message")
        self.preview.setReadOnly(True)
        self.preview.setLineWrapMode(self.preview.LineWrapMode.WidgetWidth)
        self.preview.setFixedHeight(_PREVIEW_HEIGHT)
        self.note = widgets.label(role="help", wraps=True)
        self.address = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.address.setAccessibleName("Address for this test")
        self.send = widgets.button("Send a test message", self._send)
        self.answer = ErrorLabel()
        parts = self.preview, self.note, self.address, widgets.row(self.send, None), self.answer
        self.setLayout(labelled("Test", widgets.column(*parts), is_heading=True))

    def refresh(self, element: Element, snapshot: ProjectSnapshot) -> None:
        try:
            self._shown, note = _trial_message(element, snapshot)
        except InputError as error:
            self._shown, note = None, str(error)
        variable = self._shown[0].endpoint.url_variable if self._shown else ""
        self.address.setVisible(bool(variable) and not os.environ.get(variable))
        self.address.setPlaceholderText(f"{variable} is not set here. Paste the address for this test; it is not saved")
        self.preview.setPlainText(_preview(*self._shown) if self._shown else "")
        self.note.setText(note)
        self.send.setEnabled(self._shown is not None)

    def _send(self) -> None:
        self._session.catch_up()
        if self._sending or not (element := self._session.snapshot.element(self._place)):
            return
        self.refresh(element, self._session.snapshot)  # Each test has its own time and id.
        if self._shown:
            url = "" if self.address.isHidden() else self.address.text().strip()
            self._sending = Future()
            # A daemon, so that an endpoint that never answers cannot keep the program from ending.
            Thread(target=_try, args=(self._sending, *self._shown, url), daemon=True).start()
            self.answer.show_message("Sending…", Severity.NOTICE)
            self._poll_timer.start()

    def _show_answer(self) -> None:
        if self._sending and self._sending.done():
            finished, self._sending = self._sending, None
            self._poll_timer.stop()
            is_sent, sentence = finished.result()
            self.answer.show_message(sentence, Severity.NOTICE if is_sent else Severity.ERROR)


def _trial_message(element: Element, snapshot: ProjectSnapshot) -> tuple[tuple[OutboundBinding, Message], str]:
    """Return the binding with its test message, and a note on it. Raises `InputError` if there can be none."""
    project = snapshot.project
    assert project
    endpoint = project.analysis.target(element)
    problems = [*snapshot.problems_of(element), *snapshot.problems_of(endpoint)] if endpoint else []
    if any(problem.severity is Severity.ERROR for problem in problems):
        raise InputError("Correct the errors of this binding and its endpoint first.")
    if not (binding := outbound_binding(element, project)):
        raise InputError("Choose an endpoint first.")
    public_url = read_settings(project).public_url
    burst = sample_burst(binding, project, datetime.now(UTC).replace(microsecond=0))
    message = MessageWriter(binding, project, public_url).message(burst)
    note = f"This goes to {binding.endpoint.id}, with made-up values."
    if not public_url and binding.format not in EVENT_FORMATS:
        note += " For a link to the case, set public_url in service.yaml."
    return (binding, message), note


def _preview(binding: OutboundBinding, message: Message) -> str:
    if binding.format == "slack":
        return html.unescape(_SLACK_LINK.sub(r"\2: \1", json.loads(message.text)["text"]))
    if binding.format == "teams":
        [attachment] = json.loads(message.text)["attachments"]
        card = attachment["content"]
        lines = ("".join(run["text"] for run in block["inlines"]) for block in card["body"])
        return "\n".join([*lines, *(f"{action['title']}: {action['url']}" for action in card["actions"])])
    return f"Subject: {message.subject}\n\n{message.text}" if binding.endpoint.recipients else message.text


def _try(outcome: Future[tuple[bool, str]], binding: OutboundBinding, message: Message, url: str) -> None:
    try:
        from bamstudio.service.transports.trials import try_sending  # The service is slow to import.

        outcome.set_result(try_sending(binding, message, url))
    except Exception as error:
        outcome.set_exception(error)
