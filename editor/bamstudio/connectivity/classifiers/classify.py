"""This module turns the messages of an inbound binding into events, whichever transport brought them."""

from dataclasses import dataclass, field
from pathlib import Path

from bamstudio import limits
from bamstudio.connectivity.bindings import InboundBinding
from bamstudio.connectivity.classifiers.plain_events import Recogniser
from bamstudio.connectivity.classifiers.stylesheet_output import written_events
from bamstudio.connectivity.classifiers.stylesheets import is_match, transformed
from bamstudio.connectivity.classifiers.xml_view import message_text, xml_view
from bamstudio.connectivity.classifiers.xslt_worker import run_in_worker
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.event import Event
from bamstudio.model.connectivity_kinds import INBOUND_FORMAT
from bamstudio.project.loading import Project

_UNREAD = "The message could not be read."


@dataclass(frozen=True)
class ClassifiedMessage:
    """This is the result of classifying a message: exactly one of events, a discard, or a problem."""

    how: str
    """This sentence tells the user how the message was handled."""
    events: list[Event] = field(default_factory=list)
    is_discarded: bool = False
    problem: str = ""
    transformed: str = ""
    """This is the stylesheet's output, if one ran."""

    @property
    def matches_nothing(self) -> bool:
        """Tell whether the message is discarded although no stylesheet has seen it."""
        return self.is_discarded and not self.transformed


class Classifiers:
    """This class applies one inbound binding's format and classifiers to messages.

    Several threads may use it at once.
    """

    def __init__(self, project: Project, binding: InboundBinding) -> None:
        """Load the stylesheets, ignoring later changes to them. Raises `InputError` if one cannot be read."""
        self._binding = binding
        self._project, self._catalog = project, project.catalog
        self._recogniser = Recogniser(project, binding.event_type)
        paths = [*(classifier.stylesheet for classifier in binding.classifiers), binding.default_stylesheet]
        self._stylesheets = {path: project.read(path) for path in paths if path}

    def read(self, body: bytes, name: str) -> ClassifiedMessage:
        """Classify one message. `name` becomes the `file` of its events."""
        try:
            if len(body) > limits.EVENT_BYTES:
                raise InputError(f"The message is over the limit of {limits.EVENT_BYTES // limits.MEGABYTE} MB.")
            text = message_text(body)
            if events := self._recogniser.events(text, name, (self._binding.format,)):
                return ClassifiedMessage("The message is taken as it is.", events)
            xml_view(text)
        except InputError as error:
            return ClassifiedMessage(
                _UNREAD, problem=_sentence(f"Line {error.line}: " if error.line else "", error.message)
            )
        return self._classified(text, name)

    def _classified(self, text: str, name: str) -> ClassifiedMessage:
        for number, classifier in enumerate(self._binding.classifiers, 1):
            which = f"Classifier {number}, {quoted(classifier.test)},"
            try:
                if run_in_worker(is_match, classifier.test, classifier.namespaces, text):
                    return self._transformed(f"{which} matched", classifier.stylesheet, text, name)
            except InputError as error:
                return ClassifiedMessage(_UNREAD, problem=_sentence(f"{which} failed: ", error.message))
        if self._binding.default_stylesheet:
            return self._transformed("No classifier matched", self._binding.default_stylesheet, text, name)
        wanted = INBOUND_FORMAT.choices[self._binding.format].partition(" that")[0]
        how = f"The message is no {wanted} that the model knows and no classifier matched, so it is discarded."
        return ClassifiedMessage(how, is_discarded=True)

    def _transformed(self, reason: str, path: Path, text: str, name: str) -> ClassifiedMessage:
        how, result = f"{reason}, so {path.name} ran.", ""
        try:
            result = run_in_worker(transformed, self._stylesheets[path], path, text)
            events = self._events_in(result, name)
        except InputError as error:
            place = f"{path.name}, line {error.line}" if error.line and error.file == path else path.name
            return ClassifiedMessage(how, problem=_sentence(f"{place}: ", error.message), transformed=result)
        if not events:
            return ClassifiedMessage(
                f"{how} It gave no events, so the message is discarded.", [], True, transformed=result
            )
        return ClassifiedMessage(how, events, transformed=result)

    def _events_in(self, result: str, name: str) -> list[Event]:
        if not result:
            raise InputError("it gave no element. Check that a template matches the message")
        root = xml_view(result)
        events = written_events(root, name, self._binding.event_type, self._project)
        if events is None:
            events = self._recogniser.events(result, name, ("cbe", "xml"))
            if not events:
                raise InputError(f"it gave {quoted(root.tag)}, which is neither <event> nor XML that the model reads")
            return events
        for event in events:
            if not self._recogniser.knows(event.type):
                advice = suggestion(str(event.type), self._catalog.definitions)
                raise InputError(f"the event type {quoted(event.type)} is not known.{advice}")
        return events


def _sentence(place: str, message: str) -> str:
    text = place + message if place else message[:1].upper() + message[1:]
    return text if text.endswith((".", "?")) else f"{text}."
