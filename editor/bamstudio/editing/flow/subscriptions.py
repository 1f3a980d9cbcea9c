"""This module plans correlated inbound events for event types, for pasted events and for logs."""

from collections.abc import Sequence
from pathlib import Path

from bamstudio.editing.edit import Edit
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model.elements import Element


def subscribe_to_types(snapshot: ProjectSnapshot, near: Element, types: Sequence[str]) -> Edit:
    """Plan a correlated inbound event for each of these defined event types, in the context of `near`."""
    return Edit("Add inbound events")


def subscribe_to_samples(snapshot: ProjectSnapshot, near: Element, text: str) -> Edit:
    """Plan definitions and correlated inbound events for pasted events, and keep those as samples."""
    return Edit("Paste events")


def subscribe_to_log(snapshot: ProjectSnapshot, near: Element, log: Path) -> Edit:
    """Plan definitions and correlated inbound events for the events of a log, and keep some as samples."""
    return Edit("Add log")
