"""This module makes ids from names, and tells which ids are free."""

import re
from itertools import count

from bamstudio.errors import InputError, quoted
from bamstudio.expressions.parser import NAME
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind

_MAX_ID_LENGTH = 120


def id_from(name: str) -> str:
    """Return a valid id made from a name, or an empty string if the name has no letter or digit."""
    joined = "_".join(re.findall(r"\w+", name))[:_MAX_ID_LENGTH]
    return joined if not joined or re.fullmatch(NAME, joined) else f"_{joined}"


def model_id(name: str) -> str:
    return id_from(name) or "Model"


def taken_ids(parent: Element, kind: Kind, apart_from: Element | None = None) -> set[str]:
    """Return the case-folded ids that a child of this kind cannot have."""
    root, others = parent.root, list(parent.children)
    if kind is kinds.PARAMETER:
        others += (child for element in root.walk() if element.kind in kinds.CONTEXTS for child in element.children)
    elif parent.kind in kinds.CONTEXTS or kind is kinds.KPI:
        others += root.of_kind(kinds.PARAMETER)
    for alike in kinds.UNIQUE_IN_MODEL:
        others += (element for element in root.walk() if element.kind in alike) if kind in alike else ()
    return {other.id.casefold() for other in others if other is not apart_from}


def free_name(wanted: str, taken: set[str], separator: str = " ") -> str:
    """Return the wanted name, with a number appended if its id would be taken."""
    candidates = (wanted if number == 1 else f"{wanted}{separator}{number}" for number in count(1))
    return next(
        name for name in candidates if {name.casefold(), id_from(name[-_MAX_ID_LENGTH:]).casefold()}.isdisjoint(taken)
    )


def check_id(new: str, taken: set[str]) -> None:
    """Raise `InputError` if a new id is invalid or taken."""
    if not re.fullmatch(NAME, new) or len(new) > _MAX_ID_LENGTH:
        raise InputError("Start with a letter, and go on with letters, digits or _. Until then, the old one stays.")
    if new.casefold() in taken:
        raise InputError(f"{quoted(new)} is taken, so the old one stays.")
