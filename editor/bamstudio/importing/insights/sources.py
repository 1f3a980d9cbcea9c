"""This module finds the files of a solution, and splits them into tokens that know their lines."""

import html
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from bamstudio import limits
from bamstudio.document.encoding import read_xml
from bamstudio.document.nodes import scan
from bamstudio.document.text import Lines
from bamstudio.errors import InputError, quoted
from bamstudio.importing.insights.report import ImportReport, SourceLocation
from bamstudio.importing.insights.tokens import Token, TokenKind, tokens_in

MODEL_SUFFIX = ".bmd"
SUFFIXES = MODEL_SUFFIX, ".adsc"
_NOT_IMPORTED = {
    ".brl": "Rules",
    ".dta": "Decision tables",
    ".java": "Java classes",
    ".agg": "Global aggregates",
    ".cdef": "Connectivity definitions",
    ".xsd": "Types in XML schemas",
}
_PARTS = ("Bmd", "Bmi")
_MARKUP = re.compile(r"<!\[CDATA\[(?P<verbatim>.*?)\]\]>|(?P<entity>&[^;]+;)|<!--.*?-->", re.DOTALL)


def is_source(path: Path) -> bool:
    """Tell whether a path is a business model, an agent descriptor, or a folder that holds one."""
    return any(file.suffix.lower() in SUFFIXES for file in (_walk(path) if path.is_dir() else [path]))


def read_sources(paths: Iterable[Path], report: ImportReport) -> dict[Path, list[list[Token]]]:
    """Return the tokens of each source file: one list for each part of an XML file, or one for a plain file."""
    files = {file.resolve(): file for path in paths for file in _files(path, report)}
    sources, size = {}, 0
    for file in files.values():
        text = read_xml(file)
        size += file.stat().st_size
        if size > limits.INSIGHTS_BYTES:
            limit = limits.INSIGHTS_BYTES // limits.MEGABYTE
            raise InputError(f"With this file, the import is over the limit of {limit} MB.", file)
        is_wrapped = text.lstrip().startswith("<")
        parts = _unwrapped(text, file, report) if is_wrapped else [tokens_in(text, file)]
        sources[file] = [_without_comments(list(part), report) for part in parts]
    return sources


def _files(path: Path, report: ImportReport) -> list[Path]:
    if not (path.is_dir() or is_source(path)):
        raise InputError("This is no business model (.bmd), agent descriptor (.adsc) or folder of them.", path)
    if not path.is_dir():
        return [path]
    found = []
    for file in _walk(path):
        if file.suffix.lower() in SUFFIXES:
            found.append(file)
        elif things := _NOT_IMPORTED.get(file.suffix.lower()):
            report.note(SourceLocation(file, 1), f"{things} are not imported.")
    if not found:
        raise InputError("This folder holds no business model (.bmd) and no agent descriptor (.adsc).", path)
    return found


def _walk(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot list this folder: {error.strerror}.", error.filename) from error

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def _unwrapped(text: str, file: Path, report: ImportReport) -> Iterator[Iterator[Token]]:
    root, lines = scan(text, file), Lines(text)
    if not any(part.local_name in _PARTS for part in root.children):
        raise InputError("This XML is no business model: it has no Bmd element.", file, *lines.position(root.start))
    for part in root.children:
        line = lines.position(part.content_start)[0]
        if part.local_name in _PARTS:
            yield tokens_in(_MARKUP.sub(_on_same_lines, part.content.raw), file, line)
        else:
            report.note(SourceLocation(file, line), f"The element {quoted(part.tag)} is not known, and is left out.")


def _on_same_lines(markup: re.Match[str]) -> str:
    """Return the text that a piece of markup stands for, with just the line breaks that it has in the file."""
    if markup["entity"]:
        return html.unescape(markup["entity"]).strip() or " "
    return re.sub(r"[^\r\n]", "", markup[0]) if markup["verbatim"] is None else markup["verbatim"]


def _without_comments(tokens: list[Token], report: ImportReport) -> list[Token]:
    comments = [token for token in tokens if token.kind is TokenKind.COMMENT]
    if comments:
        report.note(comments[0].location, "Comments are left out, here and below.")
        if comments[-1].text.startswith("/*") and not comments[-1].text.endswith("*/"):
            report.note(comments[-1].location, "This comment is never closed, so all that follows it is left out.")
    return [token for token in tokens if token.kind is not TokenKind.COMMENT]
