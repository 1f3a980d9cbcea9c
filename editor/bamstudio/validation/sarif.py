"""This module writes problems as SARIF 2.1.0, with every property that GitHub's code scanning requires."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import reduce
from importlib.metadata import version
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any
from urllib.parse import quote

from bamstudio.document.files import read_bytes
from bamstudio.errors import InputError, shortened
from bamstudio.validation.problems import Problem, Severity, severity_of
from bamstudio.validation.validator import all_rules, rule_help, rule_name

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTICE: "note"}
_MAX_DESCRIPTION_LENGTH = 1_024
_HASHED_UNITS, _HASH_BASE = 100, 37


def sarif_log(problems: Sequence[Problem]) -> dict[str, Any]:
    """Return the SARIF document. It lists all rules, since code scanning expects the same ones in every run."""
    driver = {
        "name": "BAM Studio",
        "version": version("bamstudio"),
        "rules": [_rule(rule.CODE) for rule in all_rules()],
    }
    results = []
    for file, group in groupby(problems, attrgetter("file")):
        its_problems, uri = list(group), _uri(file)
        hashes = _line_hashes(file, {problem.line for problem in its_problems})
        results += [_result(problem, uri, hashes[problem.line]) for problem in its_problems]
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(code: str) -> dict[str, Any]:
    text = rule_help(code)
    first_sentence = f"{text.partition('. ')[0].removesuffix('.')}."
    return {
        "id": code,
        "name": rule_name(code),
        "shortDescription": {"text": shortened(first_sentence, _MAX_DESCRIPTION_LENGTH)},
        "fullDescription": {"text": shortened(text, _MAX_DESCRIPTION_LENGTH)},
        "help": {"text": text},
        "defaultConfiguration": {"level": _LEVELS[severity_of(code)]},
    }


def _result(problem: Problem, uri: str, line_hash: str) -> dict[str, Any]:
    end_line, end_column = problem.end or (problem.line, problem.column + 1)
    region = {"startLine": problem.line, "startColumn": problem.column, "endLine": end_line, "endColumn": end_column}
    return {
        "ruleId": problem.code,
        "level": _LEVELS[problem.severity],
        # {0} would be a placeholder.
        "message": {"text": problem.message_for_xml.replace("{", "{{").replace("}", "}}")},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
        "partialFingerprints": {"primaryLocationLineHash": line_hash},
    }


def _uri(file: Path) -> str:
    """Return a file's URI without links, relative to the top of its Git repository or else to the current folder."""
    file = file.resolve()
    root = next((folder for folder in file.parents if (folder / ".git").exists()), Path.cwd().resolve())
    return quote(file.relative_to(root).as_posix()) if file.is_relative_to(root) else file.as_uri()


def _line_hashes(file: Path, wanted: Collection[int]) -> dict[int, str]:
    """Return the fingerprints of some lines, as GitHub's upload action computes them. It warns about any other.

    A fingerprint is a hash of the next 100 UTF-16 units apart from blanks, and a count of the lines that hash alike.
    """
    try:
        data = read_bytes(file)
    except InputError:
        data = b""
    text = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n").translate(None, b" \t").decode(errors="replace")
    text += "\uffff" + "\0" * _HASHED_UNITS
    seen: Counter[str] = Counter()
    hashes, start = {}, 0
    for line in range(1, max(wanted) + 1):
        window = text[start : start + _HASHED_UNITS]
        seen[window] += 1
        if line in wanted:
            units = memoryview(window.encode("utf-16")).cast("H")[1 : _HASHED_UNITS + 1]
            hashes[line] = f"{reduce(lambda total, unit: (total * _HASH_BASE + unit) % 2**64, units):x}:{seen[window]}"
        start = text.find("\n", start) + 1 or start
    return hashes
