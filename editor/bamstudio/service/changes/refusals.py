"""This module refuses the changes of a model that would lose or misread what a store holds."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import select

from bamstudio.errors import ErrorCode, InputError, counted
from bamstudio.expressions.types import Type
from bamstudio.model.elements import Element
from bamstudio.service.changes.change import ModelChange
from bamstudio.service.changes.kept_values import KEPT
from bamstudio.service.changes.matching import can_hold
from bamstudio.service.changes.plan import Question, UnclearChangeError
from bamstudio.service.changes.record import ROLES, Entry, Role, type_of
from bamstudio.service.store.schema import INSTANCES
from bamstudio.service.store.value_json import decode

_CHUNK = 2_000


def require_own_store(change: ModelChange) -> None:
    """Raise `InputError` if the store belongs to another model."""
    root, stored = change.project.model.root, change.matching.stored
    if root not in change.matching.entry_of:
        message = f"This store belongs to another model: its id is {stored.id}, not {root.id}. Nothing was changed."
        raise UnclearChangeError(message, ErrorCode.STORE_OF_ANOTHER_MODEL, [Question(stored.id, [root.id])])


def require_fit(change: ModelChange) -> None:
    """Raise `InputError` if the model, or the kind of clock, cannot take over the stored state."""
    reasons: list[str] = []
    if not change.is_same_model:
        if questions := list(_questions(change)):
            doubts = (f"{one.old} is gone while {' or '.join(one.candidates)} is new" for one in questions)
            message = f"It is not clear whether this model renames something: {'; '.join(doubts)}. Nothing was changed."
            raise UnclearChangeError(message, ErrorCode.RENAMED_OR_REMOVED, questions)
        reasons += _misfits(change)
    if change.stored and change.stored.wall and not change.options.follows_wall:
        reasons.append("the store follows the wall clock, and following the times of events would go back in time")
    if reasons:
        raise InputError(
            f"This model cannot take over the stored state: {'; '.join(reasons)}. Nothing was changed.",
            code=ErrorCode.MODEL_DOES_NOT_FIT_STORE,
        )


def _questions(change: ModelChange) -> Iterator[Question]:
    """Yield a question for each element with stored state that is gone while another of its role is new."""
    matching = change.matching
    added = matching.added(change.project.model.root)
    for context in matching.gone(matching.stored):
        has_state = change.size_of(context).all and any(member.type for member in context.members)
        candidates = [new.id for new in added if ROLES[new.kind] is context.role]
        if has_state and candidates and not matching.is_declared_removed(None, context):
            yield Question(context.id, candidates)
    for context, element in change.filled_contexts():
        for member in matching.gone(context):
            candidates = [new.id for new in matching.added(element) if _may_succeed(member, new)]
            if member.type and candidates and not matching.is_declared_removed(context, member):
                yield Question(f"{context.id}/{member.id}", candidates)


def _may_succeed(member: Entry, new: Element) -> bool:
    """Return whether a new element could be a member under another id."""
    if ROLES[new.kind] is not member.role:
        return False
    return can_hold(member, new) if member.role is Role.RULE else bool(type_of(new))


def _misfits(change: ModelChange) -> Iterator[str]:
    matching = change.matching
    for context in matching.gone(matching.stored):
        if context.role is Role.CONTEXT and (size := change.size_of(context).all):
            yield f"the context {context.id} is gone, and has {counted(size, 'instance')}"
    stored_ids = {element: entry.id for element, entry in matching.entry_of.items()}
    for context, element in change.filled_contexts():
        outer = element.parent and element.parent.context
        if context.parent != (stored_ids.get(outer) if outer else ""):
            yield f"the context {element.id} has another parent"
        if context.keys != [stored_ids.get(key) for key in element.keys]:
            new_keys = ", ".join(key.id for key in element.keys)
            yield f"the key of {element.id} was [{', '.join(context.keys)}] and is now [{new_keys}]"
        for member in context.members:
            if (new := matching.element_of.get(member)) and (fault := _type_fault(change, context, member, new)):
                yield f"{new.id} of {element.id} {fault}"


def _type_fault(change: ModelChange, context: Entry, member: Entry, new: Element) -> str:
    difference = f"was {member.type} and is now {type_of(new)}"
    if not can_hold(member, new):
        return difference
    if member.type == Type.DECIMAL.with_article and new.value_type is Type.INTEGER:
        for value in _stored_values(change, context, member):
            if value is not None and value != int(value):
                return f"{difference}, but one instance has the value {value}"
    return ""


def _stored_values(change: ModelChange, context: Entry, member: Entry) -> Iterator[Any]:
    in_chunks = {"yield_per": _CHUNK}
    states = select(INSTANCES.c.state).where(INSTANCES.c.context == context.id)
    with change.connection.scalars(states, execution_options=in_chunks) as found:
        yield from (decode(state)[1].get(member.id) for state in found)
    if member.removed and not change.is_from_version_2:
        kept = select(KEPT.c.state).where(KEPT.c.member == member.number)
        with change.connection.scalars(kept, execution_options=in_chunks) as found:
            yield from (decode(state)[""] for state in found)
