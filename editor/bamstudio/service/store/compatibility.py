"""Whether a model can take over the state that another version of it left."""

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


def require_fit(connection: Connection, project: Project, follows_wall: bool) -> None:
    if not (stored := read_note(connection, "model")):
        return
    reasons = list(_obstacles(stored["shape"], _shape_of(project)))
    if stored["wall"] and not follows_wall:  # The other way round, a history is loaded and the service goes live.
        reasons.append("the store follows the wall clock, and following the times of events would go back in time")
    if reasons:
        raise InputError(
            f"This model cannot take over the stored state: {'; '.join(reasons)}. Nothing was changed.",
            code=ErrorCode.MODEL_DOES_NOT_FIT_STORE,
        )


def take_over(connection: Connection, project: Project, follows_wall: bool) -> bool:
    """Makes it the store's model, and says whether it was that already."""
    require_fit(connection, project, follows_wall)
    model = _note_on(project, follows_wall)
    stored = read_note(connection, "model", model)
    write_note(connection, "model", model | {"shape": _with_past_members(model["shape"], stored["shape"])})
    return bool(stored["digest"] == model["digest"])


def replace_model(connection: Connection, project: Project, follows_wall: bool) -> None:
    """After a rebuild, which leaves nothing of earlier versions."""
    write_note(connection, "model", _note_on(project, follows_wall))


def _note_on(project: Project, follows_wall: bool) -> dict[str, Any]:
    return {"shape": _shape_of(project), "digest": digest_of(project), "wall": follows_wall}


def _shape_of(project: Project) -> Shape:
    return {
        context.id: {
            "parent": context.parent.id if context.parent and context.parent.kind is kinds.CONTEXT else "",
            "keys": [each.id for each in context.keys],
            "members": {each.id: _nature(each) for each in context.of_kind(*kinds.VALUES, kinds.TRIGGER)},
        }
        for context in project.model.of_kind(*kinds.CONTEXTS)
    }


def _obstacles(stored: Shape, new: Shape) -> Iterator[str]:
    """Members may come and go, and anything that holds no state may change."""
    for name, old in stored.items():
        if name not in new:
            if old["keys"]:
                yield f"the context {name} is gone"
            continue
        if old["parent"] != new[name]["parent"]:
            yield f"the context {name} has another parent"
        if old["keys"] != new[name]["keys"]:
            yield f"the key of {name} was [{', '.join(old['keys'])}] and is now [{', '.join(new[name]['keys'])}]"
        for member, nature in old["members"].items():
            if (now := new[name]["members"].get(member, nature)) != nature:
                yield f"{member} of {name} was {nature} and is now {now}"


def _with_past_members(new: Shape, stored: Shape) -> Shape:
    """Ended instances keep the values of removed members, so such an id must not return with another type."""
    return {name: each | {"members": stored.get(name, each)["members"] | each["members"]} for name, each in new.items()}


def _nature(member: Element) -> str:
    if member.kind is kinds.STOPWATCH:
        return "an accumulating stopwatch" if member.flag(fields.IS_ACCUMULATED) else "a stopwatch"
    return member.value_type.with_article if member.value_type and member.kind is not kinds.TRIGGER else "a trigger"
