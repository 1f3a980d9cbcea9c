"""This module names new elements in the words that people would say, and keeps those names true."""

import re
from functools import lru_cache

from bamstudio.editing.edit import Edit
from bamstudio.editing.edits.field_changes import change_field
from bamstudio.editing.identifiers import free_name, taken_ids
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model import fields
from bamstudio.model.elements import Element

KEPT_WORDS = {keep: "total" if keep == "sum" else keep for keep in fields.KEEP.choices}
"""This gives the first word of a metric's name, by what the metric keeps."""
_WORD = re.compile(r"[A-Z]{2,}(?![a-z])\d*|[^\W_](?:[^\W_A-Z])*")
_ID_WORDS = ("id", "no", "nr", "num", "number", "key", "ref", "code", "uuid")


def words_of(name: str) -> str:
    """Return `orderId` or `Order_Id` as "order id". Of a long dotted name or path, only the last two parts count."""
    parts = re.split(r"[./:]", name)
    parts = [part for part in parts if not re.fullmatch(r"v\d+", part)] or parts
    words = _WORD.findall(" ".join(parts[-2:]))
    is_shouted = name.isupper()
    return (
        " ".join(word if word.isupper() and word[1:] and not is_shouted else word.lower() for word in words) or "value"
    )


@lru_cache(maxsize=1024)  # It is asked for each field of each sample.
def ends_like_an_id(name: str) -> bool:
    return words_of(name).split()[-1].lower() in _ID_WORDS


def thing_named_by(key: str) -> str:
    """Return what a key identifies, such as "Order" for `order_id`, or "" if its name does not say."""
    words = words_of(key).removesuffix(" concept name").split()  # XES calls a case's id that.
    thing = " ".join(words[:-1] if ends_like_an_id(key) else words)
    return thing[:1].upper() + thing[1:]


def kept_name(keep: str, value: str) -> str:
    return value if keep in fields.LATEST_KEEPS else f"{KEPT_WORDS[keep]} {value}"


def with_name(snapshot: ProjectSnapshot, element: Element, name: str, edit: Edit) -> Edit:
    """Make an edit also give an element a free name, unless both would change the same text."""
    assert element.parent
    name = free_name(name, taken_ids(element.parent, element.kind, element))
    renaming = change_field(snapshot, element, fields.NAME, name)
    if not edit.overlaps(renaming):
        edit.merge(renaming)
    return edit


def with_words_replaced(snapshot: ProjectSnapshot, element: Element, old: str, new: str, edit: Edit) -> Edit:
    """Make an edit also replace words in an element's name, such as "opened" in "opened count"."""
    name, count = re.subn(rf"(?<!\S){re.escape(old)}(?!\S)", lambda _: new, element.get(fields.NAME), count=1)
    return with_name(snapshot, element, name, edit) if count and name != new else edit
