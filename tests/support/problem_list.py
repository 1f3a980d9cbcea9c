"""Writes docs/problem-codes.md from the rules."""

from bamstudio.validation.validator import all_rules, rule_help
from tests.support.folders import ROOT


def problem_list():
    rows = "".join(f"| {rule.CODE} | {rule_help(rule.CODE)} |\n" for rule in all_rules())
    return (
        "# Problem codes\n\n"
        "A code ends in E for an error, W for a warning or I for a notice. The first two are IBM's.\n"
        "`python -m tests.support.problem_list` writes this page from the rules.\n\n"
        f"| Code | Meaning |\n|---|---|\n{rows}"
    )


if __name__ == "__main__":
    (ROOT / "docs/problem-codes.md").write_text(problem_list(), "utf-8")
