"""This module turns the messages that scenarios and the simulator give to inbound bindings into events."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from datetime import timedelta

from bamstudio.connectivity.bindings import inbound_bindings
from bamstudio.connectivity.classifiers.classify import ClassifiedMessage, Classifiers
from bamstudio.document.encoding import encode_xml
from bamstudio.document.files import read_bytes
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.event import Event
from bamstudio.events.fields import xml_root
from bamstudio.model import fields
from bamstudio.project.loading import Project
from bamstudio.replay.inputs import Advance, Send
from bamstudio.replay.sendable_events import sendable_events
from bamstudio.scenarios.scenario_file import ScenarioTest
from bamstudio.scenarios.steps import Receive, ScenarioStep


def read_message(project: Project, binding_id: str, body: bytes | str, name: str) -> ClassifiedMessage:
    """Classify a message as the named inbound binding would. Raises `InputError` when there is no such binding."""
    bindings = {binding.id: binding for binding in inbound_bindings(project)}
    if binding_id not in bindings:
        raise InputError(f"The model has no inbound binding {quoted(binding_id)}.{suggestion(binding_id, bindings)}")
    # Pasted XML may still state the encoding that it once had.
    data = encode_xml(body.lstrip(), b"", project.model.path) if isinstance(body, str) else body
    return Classifiers(project, bindings[binding_id]).read(data, name)


def received(project: Project, step: Receive, name: str) -> ClassifiedMessage:
    """Read and classify the message of a `receive` step."""
    body = step.message if isinstance(step.message, str) else read_bytes(step.message)
    return read_message(project, step.binding, body, name)


def as_inputs(project: Project, events: list[Event]) -> Iterator[Send]:
    """Yield a `Send` for each event.

    A run is kept as plain data, so what the model reads in XML is copied to the data.
    """
    known = sendable_events(project.analysis)
    for event in events:
        names = [*filter(None, [event.type]), *_untyped_subscribers(project, event)]
        plain = Event(None, None, deepcopy(event.data))
        for field in (field for name in names for field in known.get(name, ())):
            field.copy(event, plain)
        yield Send(next(iter(names), ""), plain.data, event.time)


def with_messages_read(test: ScenarioTest, project: Project) -> ScenarioTest:
    """Return the test with `send` steps in place of its `receive` steps."""
    steps: list[ScenarioStep] = []
    for step in test.steps:
        if not isinstance(step.action, Receive):
            steps.append(step)
            continue
        try:
            events = received(project, step.action, "").events
        except InputError:  # The test has failed here, and says why.
            events = []
        steps += (ScenarioStep(-1, send) for send in as_inputs(project, events))
        steps.append(ScenarioStep(step.line, Advance(timedelta())))  # This marks where the step ends.
    return replace(test, steps=steps)


def _untyped_subscribers(project: Project, event: Event) -> list[str]:
    if event.xml is None:
        return []
    analysis, roots = project.analysis, ("", xml_root(event.xml).tag)
    return [
        inbound.id
        for inbound in analysis.inbound_events
        if not inbound.get(fields.EVENT_TYPE)
        and analysis.shapes[inbound].root_tag(inbound.get(fields.ROOT_ELEMENT)) in roots
    ]
