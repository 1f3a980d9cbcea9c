"""`python -m tests.support.problem_list` writes docs/problem-codes.md from the rules and their fixtures."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

from bamstudio.document.nodes import scan
from bamstudio.errors import InputError
from bamstudio.validation.validator import all_rules, rule_help, rule_name
from tests.support.folders import ROOT
from tests.support.messages import connected
from tests.support.rule_fixtures import fixtures_of, problems_in
from tests.support.summaries import summarised

INTRODUCTION = """# Problem codes

Every problem that [the editor](editor.md#problems) or `bamstudio validate` reports has a code. The last letter of the
code gives the severity. An error (E) stops the model from running. A warning (W) means that the model runs, but
probably does not do what you meant. A notice (I) only informs you. CWMMV0000E and CWMMV0108E are IBM's codes, and
all the others are BAM Studio's own.

Each code below has an example, followed by the message that the example produces. The examples are additions to a
small model, which has:

- a context `Thing`, whose key is the metric `key`;
- the inbound events `open`, which creates instances, and `step`, both with the fields `id` and `text` (strings),
  `n` (an integer) and `x` (a decimal);
- for the examples of KPIs and cubes, the metrics `n` and `text`, which hold those fields;
- for the examples of bindings, an outbound event of the type `Alert`.

The [glossary](glossary.md) explains the terms.
"""
SEVERITIES = {"E": "Errors", "W": "Warnings", "I": "Notices"}
PROPER_NOUNS = {"kpi": "KPI", "xml": "XML", "python": "Python"}
CONTAINERS = ("monitorDetailsModel", "kpiModel", "dimensionalModel", "visualModel")
LINE_WIDTH = 100


def problem_list():
    """Return the text of the page."""
    parts = [INTRODUCTION]
    for letter, heading in SEVERITIES.items():
        codes = [rule.CODE for rule in all_rules() if rule.CODE.endswith(letter)]
        rows = "".join(f"| [{code}](#{code.lower()}) | {_name(code)} |\n" for code in codes)
        parts += [f"## {heading}\n", f"| Code | Name |\n|---|---|\n{rows}"]
        # The heading is the code alone, because the window and other pages link to it.
        parts += [f"### {code}\n\n**{_name(code)}.** {rule_help(code)}\n\n{_example(code)}" for code in codes]
    return "\n".join(parts)


def _name(code):
    name = " ".join(PROPER_NOUNS.get(word, word) for word in rule_name(code).split("_"))
    return name[0].upper() + name[1:]


def _example(code):
    """Return the rule's first bad fixture and the message that it really produces, in Markdown."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        fixtures = fixtures_of(code, folder)
        fixture = next(iter(fixtures.BAD.values()))
        [problem] = problems_in(folder, fixture)
        file = Path(problem.file)
        xml = getattr(fixtures, "EXCERPT", None) or _excerpt(folder / "M.mm", fixture, problem)
        tables = (table for table in sorted(folder.glob("*.csv")) if table.name in xml)
        other_files = {table.name: table.read_text("utf-8") for table in tables}
        if file.suffix != ".mm":
            other_files[file.name] = file.read_text("utf-8").splitlines()[problem.line - 1]
    parts = [f"```xml\n{xml}\n```\n"] if xml else []
    parts += [f"In `{name}`:\n\n```\n{text.strip()}\n```\n" for name, text in other_files.items()]
    message = re.sub(r"[\\`*<\[]|(?<!\w)_", r"\\\g<0>", problem.message)
    return "\n".join([*parts, f"Message: *{message}*\n"])


def _excerpt(model, fixture, problem):
    """Return the XML that the fixture adds to the small model of the introduction."""
    text = model.read_text("utf-8")
    try:
        root = scan(text, model)
    except InputError:
        return fixture
    usual = {_source(node) for base in (summarised(), connected()) for node in _members(scan(base, model))}
    added = [node for node in _members(root) if _source(node) not in usual]
    if added or Path(problem.file) != model:
        return "\n".join(line for node in added for line in _lines(node))
    # Nothing was added, so the problem is in one of the containers.
    return text.splitlines()[problem.line - 1].partition(">")[0] + ">"


def _members(node):
    """Yield the elements below a node, looking through the containers that every example has."""
    for child in node.children:
        if child.tag in CONTAINERS or child.get("id") == "Thing":
            yield from _members(child)
        else:
            yield child


def _source(node):
    return node.source[node.start : node.end]


def _lines(node, indent=""):
    """Return an element as indented lines. One that is short enough, with its children, gets a single line."""
    quotes = {'"': "&quot;"}
    attributes = [
        f'{name}="{escape(value.text, quotes)}"'.replace("&gt;", ">") for name, value in node.attributes.items()
    ]
    start, end = f"{indent}<{node.tag}", f"</{node.tag}>"
    opening = [start]
    for attribute in attributes:
        if opening[-1] != start and len(f"{opening[-1]} {attribute}") > LINE_WIDTH:
            opening.append(" " * len(start))
        opening[-1] += f" {attribute}"
    *first, last = opening
    if not node.children:
        return [*first, f"{last}>{node.content.text}{end}" if node.content.text else f"{last}/>"]
    children = [line for child in node.children for line in _lines(child, f"{indent}  ")]
    joined = f"{last}>{children[0].strip()}{end}"
    if len(children) == 1 and len(joined) <= LINE_WIDTH:
        return [*first, joined]
    return [*first, f"{last}>", *children, indent + end]


if __name__ == "__main__":
    (ROOT / "docs/problem-codes.md").write_text(problem_list(), "utf-8")
