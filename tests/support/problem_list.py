"""Writes docs/problem-codes.md from the rules: `python -m tests.support.problem_list`."""

from bamstudio.validation.validator import all_rules, rule_help
from tests.support.folders import ROOT

INTRODUCTION = """# Problem codes

Errors stop a model from running, warnings are about how it would behave, and notices only inform.
[The editor](editor.md#problems) lists them and offers fixes. The first two codes are IBM's.
"""


def problem_list():
    parts = [INTRODUCTION]
    for letter, title in {"E": "Errors", "W": "Warnings", "I": "Notices"}.items():
        parts.append(f"## {title}\n")
        parts += [f"### {rule.CODE}\n\n{rule_help(rule.CODE)}\n" for rule in all_rules() if rule.CODE.endswith(letter)]
    return "\n".join(parts)


if __name__ == "__main__":
    (ROOT / "docs/problem-codes.md").write_text(problem_list(), "utf-8")
