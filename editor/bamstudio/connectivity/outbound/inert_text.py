"""This module keeps an event's text from acting as markup in a chat.

Chats have no common way to escape markup, and make links of bare addresses. So an invisible character breaks up links
and mentions, and a similar character stands in for a mark that would start formatting. Other text stays as it is.
"""

import re

_BREAK = "\N{ZERO WIDTH SPACE}"
_ACTIVE_SPOTS = re.compile(
    r"(?<=:)(?=//)"  # an address
    r"|(?<=[^\W_]\.)(?=[^\W\d_]{2})"  # a host name
    r"|(?<=@)(?=\S)"  # a mention or a mail address
    r"|(?<=\])(?=[(\[:])"  # a link in Markdown
    r"|(?<=\{)(?=\{)"  # a function of Adaptive Cards
    r"|(?<=\b(?:tel|sms):)(?=\S)|(?<=mailto:)",
    re.IGNORECASE,
)
_MARKS = re.compile(r"[*~`]|(?<![^\W_])_|\|(?=\|)|^[#>]")
_SIMILAR = str.maketrans(
    "*~`_|#>",
    "\N{ASTERISK OPERATOR}\N{TILDE OPERATOR}\N{MODIFIER LETTER GRAVE ACCENT}\N{FULLWIDTH LOW LINE}\N{DIVIDES}"
    "\N{FULLWIDTH NUMBER SIGN}\N{FULLWIDTH GREATER-THAN SIGN}",
)
_TAG_START = re.compile(r"<(?=[^\s\d=])")
_ENTITY_START = re.compile(r"&(?=#?\w+;)")


def one_line(text: str) -> str:
    """Return the text with each run of white space and control characters replaced by one space."""
    return " ".join("".join(character if character.isprintable() else " " for character in text).split())


def unlinked(line: str) -> str:
    """Return a line in which nothing is taken for a link or a mention."""
    return _ACTIVE_SPOTS.sub(_BREAK, line)


def for_slack(line: str) -> str:
    return _unformatted(line).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def for_any_chat(line: str) -> str:
    """Return a line that is plain text to a receiver that may read Markdown, HTML or the marks of Slack."""
    return _ENTITY_START.sub(f"&{_BREAK}", _TAG_START.sub("\N{FULLWIDTH LESS-THAN SIGN}", _unformatted(line)))


def _unformatted(line: str) -> str:
    return _MARKS.sub(lambda mark: mark[0].translate(_SIMILAR), unlinked(line))
