"""This module checks whether a model can take over the state that another version of it stored."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection

from bamstudio.errors import ErrorCode, InputError
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.digest import digest_of
from bamstudio.project.loading import Project
from bamstudio.service.store.schema import read_note, write_note

Shape = dict[str, dict[str, Any]]
"""A shape gives the parent, the keys and the members' types of each context, on which stored state depends."""


def require_compatible(connection: Connection, project: Project, follows_wall: bool) -> None:
    """Raise `InputError` if the model or the kind of clock cannot take over the stored state."""
    if not (stored := read_note(connection, "model")):
        return
    reasons = list(_incompatibilities(stored["shape"], _shape_of(project)))
    if stored["wall"] and not follows_wall:  # The reverse is allowed: load a history, then go live.
        reasons.append("the store follows the wall clock, and following the times of events would go back in time")
    if reasons:
        raise InputError(
            f"This model cannot take over the stored state: {'; '.join(reasons)}. Nothing was changed.",
            code=ErrorCode.MODEL_DOES_NOT_FIT_STORE,
        )


def take_over(connection: Connection, project: Project, follows_wall: bool) -> bool:
    """Record this as the store's model, and return whether it was so already. Raises `InputError` if it cannot be."""
    require_compatible(connection, project, follows_wall)
    model = _model_note(project, follows_wall)
    stored = read_note(connection, "model", model)
    write_note(connection, "model", model | {"shape": _with_past_members(model["shape"], stored["shape"])})
    return bool(stored["digest"] == model["digest"])


def replace_model(connection: Connection, project: Project, follows_wall: bool) -> None:
    """Record this as the store's model after a rebuild, which leaves nothing of earlier versions."""
    write_note(connection, "model", _model_note(project, follows_wall))


def _model_note(project: Project, follows_wall: bool) -> dict[str, Any]:
    return {"shape": _shape_of(project), "digest": digest_of(project), "wall": follows_wall}


def _shape_of(project: Project) -> Shape:
    return {
        context.id: {
            "parent": context.parent.id if context.parent and context.parent.kind is kinds.CONTEXT else "",
            "keys": [key.id for key in context.keys],
            "members": {
                member.id: _type_description(member) for member in context.of_kind(*kinds.VALUES, kinds.TRIGGER)
            },
        }
        for context in project.model.of_kind(*kinds.CONTEXTS)
    }


def _incompatibilities(stored: Shape, new: Shape) -> Iterator[str]:
    """Yield each reason why the new shape cannot use the stored state.

    Members may come and go, and anything that holds no state may change.
    """
    for name, old in stored.items():
        if name not in new:
            if old["keys"]:
                yield f"the context {name} is gone"
            continue
        if old["parent"] != new[name]["parent"]:
            yield f"the context {name} has another parent"
        if old["keys"] != new[name]["keys"]:
            yield f"the key of {name} was [{', '.join(old['keys'])}] and is now [{', '.join(new[name]['keys'])}]"
        for member, old_type in old["members"].items():
            if (new_type := new[name]["members"].get(member, old_type)) != old_type:
                yield f"{member} of {name} was {old_type} and is now {new_type}"


def _with_past_members(new: Shape, stored: Shape) -> Shape:
    """Return the new shape with the members of earlier versions added.

    Ended instances keep the values of removed members, so such an id must not return with another type.
    """
    return {
        name: context | {"members": stored.get(name, context)["members"] | context["members"]}
        for name, context in new.items()
    }


def _type_description(member: Element) -> str:
    if member.kind is kinds.STOPWATCH:
        return "an accumulating stopwatch" if member.flag(fields.IS_ACCUMULATED) else "a stopwatch"
    return member.value_type.with_article if member.value_type and member.kind is not kinds.TRIGGER else "a trigger"
