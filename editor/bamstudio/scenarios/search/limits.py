"""This module finds the limits in a model's expressions, and measures how near a trace step came to each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, time
from decimal import Decimal
from typing import Any

from bamstudio.expressions import temporal
from bamstudio.expressions.codegen import Code, Generator, Namespace
from bamstudio.expressions.terms import Application, Choice, Constant, Junction, Read, Term
from bamstudio.expressions.types import Type
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.runtime.trace import Operand, Unread
from bamstudio.scenarios.search.messages import CENT
from bamstudio.scenarios.search.moves import DAY, SECOND
from bamstudio.sentences.formulas import term_text

BELOW, AT, ABOVE = -1, 0, 1
_SIDES = {
    **dict.fromkeys(("lt", "<", "ge", ">="), (BELOW, AT)),
    **dict.fromkeys(("le", "<=", "gt", ">"), (AT, ABOVE)),
    **dict.fromkeys(("eq", "=", "ne", "!="), (BELOW, AT, ABOVE)),
}
_DIVISIONS = ("div", "idiv", "mod")
_UNITS: dict[Type, Any] = {
    Type.INTEGER: 1,
    Type.DECIMAL: CENT,
    Type.DATE: DAY,
    **dict.fromkeys((Type.DURATION, Type.DATE_TIME, Type.TIME), SECOND),
}
_MAX_OPERANDS = 20
_Guards = tuple[tuple[Term, bool], ...]


@dataclass(frozen=True, eq=False)
class Limit:
    """A limit is a place where a model compares two quantities, or divides by one."""

    element: Element
    field: Field | None
    subject: str
    """This names the quantity that is compared with the limit."""
    sides: tuple[int, ...]
    """These are the sides between which the comparison changes its result."""
    unit: Any
    """This is the smallest difference that is worth a test."""

    @property
    def is_divisor(self) -> bool:
        """Tell whether this is the zero that a divisor must not reach."""
        return self.sides == (AT,)

    def distance(self, value: Any, bound: Any) -> float:
        """Return by how many units a value exceeds the bound."""
        if isinstance(value, time):
            value, bound = (datetime.combine(datetime(2000, 1, 2), one) for one in (value, bound))
        if isinstance(value, datetime):
            value, bound = temporal.zoned(value), temporal.zoned(bound)
        return float((value - bound) / self.unit)


@dataclass(frozen=True, eq=False)
class Gauge:
    """A gauge works out one test inside an expression from the operands of a trace step."""

    term: Term
    read: Callable[[tuple[Any, ...], datetime], Any]
    """This gives the two sides of a limit, or the test's result. It gives None if the test did not decide."""
    limit: Limit | None


def gauges_of(element: Element, field: Field | None, term: Term, operands: tuple[Operand, ...]) -> Iterator[Gauge]:
    """Yield a gauge for each test in an expression whose operands a trace step has."""
    for test, guards in _tests(term, ()):
        namespace = Namespace()

        def read(operand: Read, namespace: Namespace = namespace) -> Code:
            if operand not in operands:
                return Code("None", ("True",))
            item = f"operands[{operands.index(operand)}]"
            return Code(item, (f"{item} is None", f"{item} is {namespace.bind(Unread.UNREAD)}"))

        generator = Generator(namespace, read)
        decides = " and ".join(f"bool({generator.test(guard)}) is {wanted}" for guard, wanted in guards) or "True"
        limit, result = None, f"bool({generator.test(test)})"
        if isinstance(test, Application) and test.name in _DIVISIONS:
            divisor = test.arguments[1]
            unit = _UNITS[divisor.type]
            limit = Limit(element, field, term_text(divisor), (AT,), unit)
            result = f"({generator.value(divisor)}, {namespace.bind(0 * unit)})"
        elif isinstance(test, Application) and test.name in _SIDES and (unit := _unit(test)):
            is_turned = isinstance(test.arguments[0], Constant)
            value, bound = test.arguments[::-1] if is_turned else test.arguments
            sides = tuple(-side for side in reversed(_SIDES[test.name])) if is_turned else _SIDES[test.name]
            limit = Limit(element, field, term_text(value), sides, unit)
            result = f"({generator.value(value)}, {generator.value(bound)})"
        yield Gauge(test, namespace.evaluate(f"lambda operands, now: {result} if {decides} else None"), limit)


def _tests(term: Term, guards: _Guards) -> Iterator[tuple[Term, _Guards]]:
    """Yield each simple test and division in a term, with what other tests must give for it to decide the value."""
    if isinstance(term, Junction):
        for operand in term.operands if len(term.operands) <= _MAX_OPERANDS else ():
            others = ((other, term.operator == "and") for other in term.operands if other is not operand)
            yield from _tests(operand, (*guards, *others))
    elif isinstance(term, Choice):
        yield from _tests(term.test, guards)
        if len(guards) <= _MAX_OPERANDS:
            yield from _tests(term.then, (*guards, (term.test, True)))
            yield from _tests(term.otherwise, (*guards, (term.test, False)))
    else:
        is_division = isinstance(term, Application) and term.name in _DIVISIONS
        if (term.type is Type.BOOLEAN or is_division) and not isinstance(
            term.parts[1] if is_division else term, Constant
        ):
            yield term, guards
        for part in term.parts:
            yield from _tests(part, guards)


def _unit(comparison: Application) -> Any:
    types = {argument.type for argument in comparison.arguments}
    if Type.DECIMAL in types:
        constants = (part.value for part in comparison.arguments if isinstance(part, Constant))
        return min(
            [CENT, *(Decimal(1).scaleb(int(one.as_tuple().exponent)) for one in constants if isinstance(one, Decimal))]
        )
    return _UNITS.get(types.pop()) if len(types) == 1 else None
