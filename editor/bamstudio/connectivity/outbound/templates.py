"""This module checks and fills the template of an outbound binding.

A template is text with placeholders, and has no logic. It is read once, so a value that looks like a placeholder stays
as it is, and each value is escaped for the place where it stands.
"""

import json
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any
from urllib.parse import quote_plus

from bamstudio.connectivity.outbound.chats import fitting, heading, rest
from bamstudio.connectivity.outbound.inert_text import for_any_chat, one_line
from bamstudio.connectivity.outbound.notices import Burst, Notice, Wording
from bamstudio.errors import quoted, suggestion
from bamstudio.events.writers.json_text import json_text
from bamstudio.expressions import lexical
from bamstudio.model.placeholders import BUILT_IN, EXACT, PLACEHOLDER

CONTENT_TYPES = {"json": "application/json", "form": "application/x-www-form-urlencoded", "text": "text/plain"}
_MAX_TEXT_LENGTH = 1_800
"""This fits into a message of Discord, which takes the shortest of the common chats."""
_QUOTE_OR_ESCAPE = re.compile(r'\\.|"', re.DOTALL)
_MARKER = "\uffff"
"""This stands for a value while a template is checked. XML cannot hold it, so no template does."""


def template_errors(template: str, body: str, fields: Collection[str]) -> Iterator[str]:
    """Yield what is wrong with a template for this kind of body, whose alerts have these fields."""
    for found in PLACEHOLDER.finditer(template):
        name = found["name"]
        if name.startswith("$") and name not in BUILT_IN:
            yield f"There is no {quoted(name)}. Use {', '.join(BUILT_IN)} or the name of a field."
        elif not name.startswith("$") and name not in fields:
            advice = suggestion(name, [*fields, *BUILT_IN])
            yield f"No alert that this binding sends has a field {quoted(name)}.{advice}"
        if found["option"] not in (None, EXACT):
            yield f"Only {quoted(EXACT)} can follow the bar in {quoted(found[0])}."
    marked = _substituted(template, lambda _, in_quotes: _MARKER if in_quotes or body != "json" else "null")
    if "{{" in marked:
        yield "A placeholder is not closed, or holds more than a name. Write it like {{$text}}."
    elif body == "json":
        yield from _json_errors(marked)
    elif body == "form":
        if any(_MARKER in pair.partition("=")[0] for pair in marked.split("&")):
            yield "A placeholder cannot name a field of the form. Put it after the =."
        if re.search(f"%.?{_MARKER}", marked):
            yield "A placeholder cannot follow a %. Write a percent sign as %25."


def filled(template: str, body: str, burst: Burst, wording: Wording) -> str:
    """Return the body of a message. The fields are those of the burst's first alert."""
    first = burst.alerts[0]
    values = wording.values(first) | {"$type": first.type, "$time": first.time, "$model": wording.model_name}
    own: dict[str, Any] = {"$link": wording.link(burst), "$count": burst.size, "$id": burst.id}

    def inserted(found: re.Match[str], in_quotes: bool) -> str:
        name, is_exact = found["name"], found["option"] == EXACT
        value = own.get(name, values.get(name))
        if name == "$text":
            value = text = _summary(burst, wording, str if is_exact else for_any_chat)
        elif value is None:
            text = ""
        elif is_exact or name in own:
            text = one_line(lexical.to_output(value)) if body == "text" else lexical.to_output(value)
        else:
            text = for_any_chat(wording.shown(value))
        if body == "json" and in_quotes:
            return json.dumps(text)[1:-1]
        if body == "json":
            return json.dumps(text) if isinstance(value, str) else json_text(value)
        return quote_plus(text, errors="replace") if body == "form" else text

    return _substituted(template, inserted)


def _substituted(template: str, text_for: Callable[[re.Match[str], bool], str]) -> str:
    """Replace each placeholder. `text_for` is told whether it stands inside a string of JSON."""
    parts: list[str] = []
    position, in_quotes = 0, False
    for found in PLACEHOLDER.finditer(template):
        before, position = template[position : found.start()], found.end()
        in_quotes ^= _QUOTE_OR_ESCAPE.findall(before).count('"') % 2 == 1
        parts += before, text_for(found, in_quotes)
    return "".join([*parts, template[position:]])


def _json_errors(marked: str) -> Iterator[str]:
    names: list[str] = []

    def note_names(members: list[tuple[str, Any]]) -> None:
        names.extend(name for name, _ in members)

    try:
        json.loads(marked, object_pairs_hook=note_names, parse_int=str)
    except json.JSONDecodeError as error:
        yield f"This is not JSON. In line {error.lineno}: {error.msg.removesuffix(' at').removesuffix(' starting')}."
    except RecursionError:
        yield "This JSON is nested too deeply."
    if any(_MARKER in name for name in names):
        yield "A placeholder cannot name a member. Put it after the colon."


def _summary(burst: Burst, wording: Wording, escaped: Callable[[str], str]) -> str:
    def write(notices: Sequence[Notice]) -> str:
        if burst.size == 1:
            return escaped(notices[0].sentence)
        lines = (f"• {escaped(notice.sentence)}" for notice in notices)
        return "\n".join(filter(None, (escaped(heading(burst, wording)), *lines, rest(burst, notices))))

    return fitting(burst, wording, write, _MAX_TEXT_LENGTH)
