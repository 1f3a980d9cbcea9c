"""These helpers list the pages of the manual, and extract their code blocks and commands."""

import re

from tests.support.folders import ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def command_lines(page):
    return [line for block in code_blocks(page, "sh") for line in block.splitlines() if line.startswith("bamstudio ")]
