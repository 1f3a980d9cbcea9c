"""A verdict is compared with a word that it never is, so the comparison always gives the same result. A verdict is
`met` or `violated`. That of a promise can also be `pending` and, if something cancels the promise, `cancelled`. Use one
of those words, in small letters.
"""

import re
from collections.abc import Iterator

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.findings import Finding
from bamstudio.analysis.reads import ValueRead
from bamstudio.document.text import Span
from bamstudio.errors import did_you_mean, nearest_name, quoted
from bamstudio.expressions.terms import Application, Constant, Term
from bamstudio.model import fields, rule_kinds
from bamstudio.model.elements import Element, RuleValue
from bamstudio.model.metamodel import Field
from bamstudio.project.loading import Project

CODE = "CWMMV5082W"
_SYNONYMS = {
    **dict.fromkeys(("kept", "ok", "fulfilled", "passed", "satisfied"), rule_kinds.MET),
    **dict.fromkeys(("breached", "broken", "failed", "late", "missed", "overdue"), rule_kinds.VIOLATED),
    **dict.fromkeys(("open", "running", "paused", "waiting"), rule_kinds.PENDING),
}


def check(project: Project) -> Iterator[Finding]:
    for (element, field), term in project.analysis.terms.items():
        for value, word in dict.fromkeys(_comparisons(element, field, term, project.analysis)):
            if (verdicts := verdicts_of(value)) and word not in verdicts:
                yield _finding(element, field, value, word, verdicts)


def verdicts_of(value: Element | None) -> list[str]:
    """Return the words that a rule's verdict can be. For any other element, the list is empty."""
    if not (isinstance(value, RuleValue) and value.short_name == "verdict"):
        return []
    can_be = {
        rule_kinds.PENDING: value.rule.kind is rule_kinds.PROMISE,
        rule_kinds.CANCELLED: value.rule.of_kind(rule_kinds.CANCELLED_BY),
    }
    return [word for word in rule_kinds.VERDICTS if can_be.get(word, True)]


def _comparisons(element: Element, field: Field, term: Term, analysis: Analysis) -> Iterator[tuple[Element, str]]:
    """Yield each value that a term, or the KPI's filter that it belongs to, compares with a word, and that word."""
    if field is fields.OPERAND and element.parent and isinstance(term, Constant) and isinstance(term.value, str):
        is_pattern = element.parent.get(fields.OPERATOR) in ("like", "notLike")
        if (filtered := analysis.target(element.parent)) and not is_pattern:
            yield filtered, term.value
    for part in term.walk() if "verdict" in element.get(field) else ():
        if isinstance(part, Application) and part.name in ("=", "!=", "eq", "ne"):
            for read, other in (part.arguments, part.arguments[::-1]):
                if isinstance(read, ValueRead) and isinstance(other, Constant) and isinstance(other.value, str):
                    yield read.element, other.value


def _finding(element: Element, field: Field, value: Element, word: str, verdicts: list[str]) -> Finding:
    written = re.search(rf"""(?<=['"]){re.escape(word)}(?=['"])""", element.get(field))
    meant = _SYNONYMS.get(word.lower()) or nearest_name(word.lower(), rule_kinds.VERDICTS) or word.lower()
    nearest = meant if written and meant in verdicts else None
    listed = f"{', '.join(verdicts[:-1])} or {verdicts[-1]}"
    message = f"{value.id} is {listed}, and never {quoted(word)}.{did_you_mean(nearest)}"
    return Finding(message, element, field, Span(*written.span()) if written else None, nearest=nearest)
