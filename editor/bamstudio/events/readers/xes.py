"""This module reads the events of an XES log as records, one trace at a time."""

import re
from collections.abc import Generator, Iterator
from functools import partial
from typing import Any

from lxml import etree

from bamstudio import limits
from bamstudio.document.encoding import stated_encoding
from bamstudio.document.wellformed import DTD_REFUSAL, SAFE_PARSING, syntax_message
from bamstudio.errors import ErrorCode, InputError
from bamstudio.events.readers.event_file import BrokenFileError, EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.columns import OF_CASE
from bamstudio.events.readers.tables.records import Record, record_table
from bamstudio.events.readers.tables.rows import Table

CASE_ID = "case_id"
"""This column repeats the name of the trace."""
ROLES = {
    "case": CASE_ID,
    "activity": "concept:name",
    "time": "time:timestamp",
    "lifecycle": "lifecycle:transition",
}
_ROOT = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>)*+<(?:\w+:)?log[\s>]", re.DOTALL)
_MARKS = re.compile(r"xes[.-]|<(?:string|date|int|float|boolean|id) +key *=")
_CHUNK = 1 << 16
_TOO_LARGE = f"a trace, or what stands before it, is over the limit of {limits.TRACE_BYTES // limits.MEGABYTE} MB"


def is_xes(beginning: str) -> bool:
    return bool(_ROOT.match(beginning) and _MARKS.search(beginning))


def xes_table(file: EventFile, options: ReadOptions) -> Table:
    return record_table(partial(_records, file, options), ROLES)


def _records(file: EventFile, options: ReadOptions) -> Generator[Record, None, None]:
    for member in _members(file, options):
        is_trace = str(member.tag).endswith("trace")
        of_trace = _attributes(member) if is_trace else {}
        of_case = {CASE_ID: of_trace.get("concept:name")} | {OF_CASE + key: value for key, value in of_trace.items()}
        for event in member.iterchildren("{*}event") if is_trace else [member]:
            yield Record(event.sourceline or 0, {**of_case, ROLES["lifecycle"]: None, **_attributes(event)})


def _attributes(element: etree._Element) -> dict[str, Any]:
    return {key: child.get("value") for child in element if (key := child.get("key"))}


def _members(file: EventFile, options: ReadOptions) -> Iterator[etree._Element]:
    """Yield each trace, and each event that stands outside one, and then drop it."""
    tags = "{*}trace", "{*}event"
    parser = etree.XMLPullParser(
        ("end",), tag=tags, encoding="utf-8", remove_comments=True, remove_pis=True, **SAFE_PARSING
    )
    held, line = 0, 1
    with file.open_text(options.encoding or stated_encoding(file.beginning())[0]) as text:
        while held <= limits.TRACE_BYTES:
            chunk, failure = text.read(_CHUNK).encode(errors="surrogateescape"), None
            try:
                parser.feed(chunk) if chunk else parser.close()
            except etree.XMLSyntaxError as error:
                reason = syntax_message(error).removesuffix(".")
                failure = BrokenFileError(reason[0].lower() + reason[1:], error.lineno or line)
            held, line = held + len(chunk), line + chunk.count(b"\n")
            for _, element in parser.read_events():
                if (
                    isinstance(element, etree._Element)
                    and (log := element.getparent()) is not None
                    and log.getparent() is None
                ):
                    if log.getroottree().docinfo.doctype:
                        raise InputError(DTD_REFUSAL, file.name, 1)
                    yield element
                    held = 0
                    element.clear()
                    del log[: log.index(element)]
            if failure:
                raise failure
            if not chunk:
                return
    raise BrokenFileError(_TOO_LARGE, line, ErrorCode.EVENT_TOO_LARGE)
