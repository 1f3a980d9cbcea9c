"""This quick fix makes a map give no value where it would divide by zero."""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.document.text import Replacement
from bamstudio.document.value import escape
from bamstudio.editing.edit import Edit
from bamstudio.editing.quick_fix import QuickFix
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.expressions.checker import Checker
from bamstudio.expressions.errors import ExpressionError
from bamstudio.expressions.parser import parse
from bamstudio.expressions.syntax import Conditional, Operation
from bamstudio.expressions.types import Type
from bamstudio.model import fields
from bamstudio.validation.rules.unguarded_division import DIVISIONS, is_never_zero


def guard_fixes(snapshot: ProjectSnapshot, finding: Finding) -> Iterator[QuickFix]:
    """Yield the fix that wraps a map's expression in a test that no divisor is zero, if that is possible."""
    assert snapshot.project
    element, field = finding.element, fields.MAP_VALUE
    if finding.field is not field or not (value := element.value(field)):
        return
    try:
        tests = _tests_of_divisors(value.text, Checker(snapshot.project.analysis.scope(element, field, element)))
    except ExpressionError:
        return  # A call in brackets of its own cannot always be cut out of the text.
    if tests:
        start, end = value.span
        opening = escape(f"if ({' and '.join(tests)}) then ", value.quote)
        replacements = [Replacement(start, start, opening), Replacement(end, end, " else ()")]
        edit = Edit("Guard the division", {element.file: replacements})
        yield QuickFix("Give no value when the divisor is zero", lambda current: current.unless_changed(snapshot, edit))


def _tests_of_divisors(text: str, checker: Checker) -> list[str]:
    """Return a non-zero test for each divisor. Inner ones come first, since outer tests divide by them."""
    trees = list(parse(text).walk())
    if any(isinstance(tree, Conditional) for tree in trees):
        return []  # A test around the whole would also empty the branches that do not divide.
    tests = []
    for tree in reversed(trees):
        if isinstance(tree, Operation) and tree.operator in DIVISIONS:
            divisor = text[tree.operands[1].start : tree.operands[1].end]
            term = checker.value(divisor)
            if not is_never_zero(term):
                zero = "duration('PT0S')" if term.type is Type.DURATION else "0"
                tests.append(f"{divisor} ne {zero}")
    return list(dict.fromkeys(tests))
