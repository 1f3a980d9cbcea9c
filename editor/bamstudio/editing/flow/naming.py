"""This module turns the names of event types and fields into the words that people would say."""

import re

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


def ends_like_an_id(name: str) -> bool:
    return words_of(name).split()[-1].lower() in _ID_WORDS


def thing_named_by(key: str) -> str:
    """Return what a key identifies, such as "Order" for `order_id`, or "" if its name does not say."""
    words = words_of(key).split()
    thing = " ".join(words[:-1] if ends_like_an_id(key) else words)
    return thing[:1].upper() + thing[1:]
