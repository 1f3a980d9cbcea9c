"""This module reads numbers as spreadsheets show them: with either decimal mark, digit groups and a currency sign."""

import re

_OTHER_MARK = {".": ",", ",": "."}
_DECORATION = re.compile(r"(?<![\d.,\s])[$€£¥]\s*(?=[-(\d.,])|\s*[$€£¥](?=[-)]?$)")
_NEGATIVE = re.compile(r"\((.+)\)|(.+)-|[-\N{MINUS SIGN}](.+)")
_SPELLINGS = {
    mark: re.compile(
        rf"\+?(?P<whole>[0-9]*|[1-9][0-9]{{0,2}}(?P<group>[{other} '\u2019\u00a0\u202f])"
        r"(?:[0-9]{2,3}(?P=group))*[0-9]{3})"
        rf"(?:[{mark}](?P<fraction>[0-9]+))?(?P<exponent>[eE][+-]?[0-9]+)?"
    )
    for mark, other in _OTHER_MARK.items()
}


def is_number(text: str) -> bool:
    return bool(readings_of(text))


def proven_mark(text: str) -> str | None:
    """Return the decimal mark if the text is a number under only one of the two, or else None."""
    readings = readings_of(text)
    return next(iter(readings)) if len(readings) == 1 else None


def readings_of(text: str) -> dict[str, str]:
    """Map each decimal mark under which the text is a number to that number in plain form."""
    bare = _DECORATION.sub("", text)
    negative = _NEGATIVE.fullmatch(bare)
    digits = negative[negative.lastindex or 0] if negative else bare
    readings = {}
    for mark, spelling in _SPELLINGS.items():
        if (match := spelling.fullmatch(digits)) and (match["whole"] or match["fraction"]):
            whole = match["whole"].replace(match["group"] or " ", "")
            fraction = f".{match['fraction']}" if match["fraction"] else ""
            readings[mark] = f"{'-' if negative else ''}{whole}{fraction}{match['exponent'] or ''}"
    return readings
