"""Makes ids from names, and says which are free."""

import re
from itertools import count

from bamstudio.errors import InputError, quoted
from bamstudio.expressions.parser import NAME
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind

_LONGEST = 120


def id_from(name: str) -> str:
    """Blank for a name with no letter or digit."""
    joined = "_".join(re.findall(r"\w+", name))[:_LONGEST]
    return joined if not joined or re.fullmatch(NAME, joined) else f"_{joined}"


def model_id(name: str) -> str:
    return id_from(name) or "Model"


def taken_ids(parent: Element, kind: Kind, apart_from: Element | None = None) -> set[str]:
    """In folded case, those that a child of this kind cannot have."""
    root, rivals = parent.root, list(parent.children)
    if kind is kinds.PARAMETER:
        rivals += (child for each in root.walk() if each.kind in kinds.CONTEXTS for child in each.children)
    elif parent.kind in kinds.CONTEXTS or kind is kinds.KPI:
        rivals += root.of_kind(kinds.PARAMETER)
    for alike in kinds.UNIQUE_IN_MODEL:
        rivals += (each for each in root.walk() if each.kind in alike) if kind in alike else ()
    return {each.id.casefold() for each in rivals if each is not apart_from}


def free_name(wanted: str, taken: set[str], separator: str = " ") -> str:
    """The name, with a number behind it if its id would be taken."""
    candidates = (wanted if number == 1 else f"{wanted}{separator}{number}" for number in count(1))
    return next(
        name for name in candidates if {name.casefold(), id_from(name[-_LONGEST:]).casefold()}.isdisjoint(taken)
    )


def check_id(new: str, taken: set[str]) -> None:
    if not re.fullmatch(NAME, new) or len(new) > _LONGEST:
        raise InputError("Start with a letter, and go on with letters, digits or _. Until then, the old one stays.")
    if new.casefold() in taken:
        raise InputError(f"{quoted(new)} is taken, so the old one stays.")
