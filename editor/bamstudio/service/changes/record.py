"""This module keeps a store's record of the model that it runs, and of what earlier versions of that model had."""

from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum
from itertools import count
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, select

from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.service.store.schema import INSTANCES, read_note, write_note
from bamstudio.service.store.value_json import decode


class Role(StrEnum):
    """A role groups the kinds of element that can take over what is stored for each other."""

    MODEL = "model"
    CONTEXT = "context"
    KPI_CONTEXT = "KPI context"
    VALUE = "value"
    TRIGGER = "trigger"
    RULE = "rule"
    INBOUND = "inbound event"
    KPI = "KPI"
    PARAMETER = "parameter"


ROLES = {
    kinds.MONITOR: Role.MODEL,
    kinds.CONTEXT: Role.CONTEXT,
    kinds.KPI_CONTEXT: Role.KPI_CONTEXT,
    **dict.fromkeys(kinds.VALUES, Role.VALUE),
    kinds.TRIGGER: Role.TRIGGER,
    **dict.fromkeys(rule_kinds.RULES, Role.RULE),
    kinds.INBOUND: Role.INBOUND,
    kinds.KPI: Role.KPI,
    kinds.PARAMETER: Role.PARAMETER,
}


class Progress(Struct):
    """Progress says how far a service had got: how many events it had processed, and what its clock showed."""

    events: int
    clock: datetime | None = None

    @property
    def is_known(self) -> bool:
        """Return False for a removal in a store of version 2, which left the values in the instances that had ended."""
        return self.events >= 0


class Entry(Struct, eq=False, omit_defaults=True):
    """An entry is what a store knows of one element. Its number stays the same through renames and removals."""

    number: int
    role: Role
    id: str
    type: str = ""
    """This describes a value's type or a rule's kind. For a trigger it is blank unless instances store something."""
    definition: str = ""
    """This is a hash of how a value is computed or of what a rule watches, or a parameter's value, if known."""
    former_ids: list[str] = []
    ids_by_version: dict[str, str] = {}
    """This gives the element's id in each of the latest versions of the model's text that had it."""
    removed: Progress | None = None
    is_stale: bool = False
    is_overridden: bool = False
    parent: str = ""
    keys: list[str] = []
    members: "list[Entry]" = []
    keeps: str = "latest"
    """This says which of its results a metric keeps."""

    def walk(self) -> "Iterator[Entry]":
        yield self
        for member in self.members:
            yield from member.walk()


class Record(Struct):
    """A record describes the model with which a store was last opened."""

    model: Entry
    """Its members are the contexts, KPIs and parameters. A store of version 2 has contexts only, and no model's id."""
    digest: str
    wall: bool


def read_record(connection: Connection) -> Record | None:
    note = read_note(connection, "model")
    if note is None:
        return None
    return _of_version_2(connection, note) if "shape" in note else msgspec.convert(note, Record)


def write_record(connection: Connection, record: Record) -> None:
    write_note(connection, "model", msgspec.to_builtins(record))


def stale_values(connection: Connection) -> list[str]:
    """Return the values and rules that only a rebuild can put right in older instances, each as `CONTEXT/ID`."""
    record = read_record(connection)
    return [
        f"{context.id}/{member.id}"
        for context in (record.model.members if record else ())
        for member in context.members
        if member.is_stale and not member.removed
    ]


def read_progress(connection: Connection) -> Progress:
    engine = read_note(connection, "engine", {})
    return Progress(sum(engine.get("tally", ())), engine.get("clock"))


def type_of(element: Element) -> str:
    """Return what an entry has as the `type` of this element."""
    if element.kind in rule_kinds.RULES:
        return f"{'an' if element.kind is rule_kinds.AT_MOST else 'a'} {element.kind.noun}"
    if element.kind is kinds.STOPWATCH:
        return "an accumulating stopwatch" if element.flag(fields.IS_ACCUMULATED) else "a stopwatch"
    if element.kind is kinds.TRIGGER:
        return "a trigger" if element.of_kind(*kinds.DEADLINES) or not element.flag(fields.IS_REPEATABLE) else ""
    return element.value_type.with_article if element.kind in kinds.VALUES and element.value_type else ""


def member_named_in(stored_name: str) -> str:
    """Return the id of the value, trigger or rule to which a name in an instance's state belongs."""
    return stored_name.partition("/")[0]


def _of_version_2(connection: Connection, note: dict[str, Any]) -> Record:
    """Convert the note of a version 2 store, which lists past members among the present ones."""
    numbers, contexts = count(1), []
    for context_id, shape in note["shape"].items():
        present = _members_last_stored(connection, context_id)
        members = [
            Entry(next(numbers), Role.TRIGGER if type_ == "a trigger" else Role.VALUE, member, type_)
            for member, type_ in shape["members"].items()
            if type_ != "a trigger" or member in present
        ]
        for member in members:
            member.removed = Progress(-1) if present and member.id not in present else None
        role = Role.CONTEXT if shape["keys"] else Role.KPI_CONTEXT
        contexts.append(
            Entry(next(numbers), role, context_id, parent=shape["parent"], keys=shape["keys"], members=members)
        )
    return Record(Entry(0, Role.MODEL, "", members=contexts), note["digest"], note["wall"])


def _members_last_stored(connection: Connection, context_id: str) -> set[str]:
    newest = select(INSTANCES.c.state).where(INSTANCES.c.context == context_id).order_by(INSTANCES.c.changed.desc())
    state = connection.scalar(newest.limit(1))
    implicit = decode(read_note(connection, "engine", {}).get("kpi_contexts", "{}"))
    return set(map(member_named_in, decode(state)[1] if state else implicit.get(context_id, ())))
