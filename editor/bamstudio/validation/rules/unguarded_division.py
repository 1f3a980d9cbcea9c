"""An expression divides by a value that may be zero. A division by zero fails the event or timer and undoes everything
that it did, including its alerts. Test the divisor first, as in `if (count > 0) then total div count else ()`. It is
also enough to test the divisor in the trigger's condition or the event's filter that runs the expression.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.analysis.reads import ValueRead
from bamstudio.expressions.terms import Application, Choice, Clock, Constant, Junction, Read, Term
from bamstudio.expressions.types import NUMBERS, Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project

CODE = "CWMMV5034W"
DIVISIONS = ("div", "idiv", "mod")


def check(project: Project) -> Iterator[Finding]:
    for (element, field), term in project.analysis.terms.items():
        text = element.get(field)
        fails_nothing = element.owner.kind in (kinds.KPI, kinds.VISUALIZATION)
        if (
            not fails_nothing
            and any(name in text for name in DIVISIONS)
            and _has_unguarded(term, _tested_before(element, project))
        ):
            message = (
                "If the divisor is zero, all that the event or timer did is undone, alerts too. Test it with 'if'."
            )
            yield Finding(message, element, field)


def _has_unguarded(term: Term, tested: set[Term]) -> bool:
    if isinstance(term, Application) and term.name in DIVISIONS:
        divisor = term.arguments[1]
        if not is_never_zero(divisor) and tested.isdisjoint(_inputs(divisor)):
            return True
    for position, part in enumerate(term.parts):
        if _has_unguarded(part, tested):
            return True
        if isinstance(term, Junction) or (isinstance(term, Choice) and position == 0):
            tested = tested | _inputs(part)
    return False


def _tested_before(element: Element, project: Project) -> set[Term]:
    effect = element.parent if element.kind is kinds.ASSIGNMENT and element.parent else element
    causes = project.causes.causes.get(effect, [])
    tests = (project.analysis.term(cause, field) for cause in causes for field in (fields.CONDITION, fields.FILTER))
    return {value for test in tests if test for value in _inputs(test)}


def _inputs(term: Term) -> set[Term]:
    return {part for part in term.walk() if isinstance(part, Read | Clock)}


def is_never_zero(term: Term) -> bool:
    """Return whether the form of the term alone proves that it cannot be zero."""
    if isinstance(term, Constant):
        return bool(term.value) or term.value is None
    if isinstance(term, Application) and term.name == Type.DECIMAL and term.arguments[0].type in NUMBERS:
        return is_never_zero(term.arguments[0])
    is_sum = isinstance(term, Application) and term.name == "+"
    return is_sum and all(map(_is_never_negative, term.parts)) and any(map(is_never_zero, term.parts))


def _is_never_negative(term: Term) -> bool:
    if isinstance(term, ValueRead):
        return term.element.kind not in (kinds.METRIC, kinds.KPI) and not term.element.of_kind(kinds.DECREMENT)
    return isinstance(term, Constant) and not str(term.value).startswith("-")
