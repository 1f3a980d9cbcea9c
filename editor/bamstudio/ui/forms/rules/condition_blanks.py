"""This module lays out a condition as blanks: value, comparison and value, joined by "and" or by "or"."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from functools import partial

from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.quick_fix import EditPlanner
from bamstudio.editing.rules.conditions import (
    AND,
    OR,
    Comparison,
    Condition,
    Name,
    first_comparison,
    read_condition,
    suitable_tests,
)
from bamstudio.editing.rules.operands import Operand, operands_of, typed_constant
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.expressions import lexical
from bamstudio.expressions.types import NUMBERS, Type, Value
from bamstudio.model.elements import Element, RuleValue
from bamstudio.model.metamodel import Field
from bamstudio.sentences.durations import exact_duration
from bamstudio.ui.forms.rules import parts
from bamstudio.ui.forms.rules.parts import Blank, Clause, ExpressionLine, Option, RuleState
from bamstudio.ui.kit.icons import icon_style_of


class ConditionBlanks:
    """This class builds the blanks of one condition. Its first `hidden` comparisons are shown as an activity."""

    def __init__(self, state: RuleState, holder: Element, field: Field, key: str, hidden: int = 0) -> None:
        self._state, self._field, self._key, self._hidden = state, field, key, hidden
        self._place = Place.of(holder, field)
        self._operands = operands_of(holder, state.analysis)
        self._read = read_condition(holder.get(field), self._operands)
        self._condition = self._read or Condition()

    def clause(self, hint: str) -> Clause:
        if self._read is None or parts.expression_key(self._key) in self._state.opened:
            return self._as_expression()
        found: list[str | Blank] = []
        count = len(self._condition.comparisons)
        for position in range(self._hidden, count):
            found += [self._junction(position)] if position > self._hidden else []
            found += self._comparison(position)
        last = Blank(f"{self._key}/{count}", self._field.label, "", partial(self._operand_options, count), self._place)
        if found:
            return Clause([*found, replace(last, name=f"Add to {self._field.label}", place=None, style=parts.ADD)])
        return Clause([replace(last, hint=hint, is_required=self._field.is_required)])

    def _as_expression(self) -> Clause:
        key = f"{self._key}/{self._hidden}"

        def options() -> Iterator[Option]:
            if self._read is not None:
                yield Option("Choose from lists again", leads_to=key)
            yield Option("Remove the expression", self._writing(Condition()), style=parts.REMOVE)

        blank = Blank(key, self._field.label, "this is true:", options, style=parts.TYPE_IN)
        return Clause([blank], [ExpressionLine(parts.expression_key(self._key), self._place)])

    def _comparison(self, position: int) -> Iterator[Blank]:
        comparison, key, label = self._condition.comparisons[position], f"{self._key}/{position}", self._field.label
        operand, tests = self._operands[comparison.path], suitable_tests(self._operands[comparison.path].type)
        options, removal = partial(self._operand_options, position), self._changing(position, None)
        yield Blank(
            key, label, operand.name, options, self._place, removal=removal, style=icon_style_of(operand.element)
        )

        def test_options() -> Iterator[Option]:
            for test, words in tests.items():
                plan = self._changing(position, comparison.with_test(test, operand))
                yield Option(words, plan, leads_to=f"{key}/other")

        yield Blank(f"{key}/test", f"{label}: comparison", tests[comparison.test], test_options, self._place)
        if comparison.other is None:
            return
        other = self._operands[comparison.other.path] if isinstance(comparison.other, Name) else None
        yield Blank(
            f"{key}/other",
            f"{label}: compared with",
            other.name if other else constant_text(comparison.other),
            partial(self._other_options, position),
            self._place,
            "choose or type…",
            partial(self._type_constant, position),
            style=icon_style_of(other.element) if other else None,
            takes_any_text=operand.type is Type.STRING,
        )

    def _junction(self, position: int) -> str | Blank:
        if self._hidden:
            return AND
        options = [Option(word, self._writing(replace(self._condition, junction=word))) for word in (AND, OR)]
        return Blank(f"{self._key}/{position}/junction", "And or or", self._condition.junction, lambda: options)

    def _operand_options(self, position: int) -> Iterator[Option]:
        comparisons = self._condition.comparisons
        present = comparisons[position] if position < len(comparisons) else None
        offered = [operand for operand in self._operands.values() if is_offered(operand) and not operand.is_parameter]
        if present:
            yield Option("Remove", self._changing(position, None), style=parts.REMOVE)
        elif comparisons:
            offered.sort(key=lambda operand: operand.path != comparisons[-1].path)
        for operand in offered:
            new = present if present and present.path == operand.path else first_comparison(operand)
            condition = self._condition.with_comparison(position, new)
            if present is None and position == 1 and not self._hidden:
                is_alternative = operand.path == comparisons[0].path and operand.type is Type.STRING
                condition = replace(
                    condition, junction=OR if is_alternative and new.test == comparisons[0].test else AND
                )
            yield parts.operand_option(operand, self._writing(condition), f"{self._key}/{position}/other")
        yield parts.expression_option(self._key)

    def _other_options(self, position: int) -> Iterator[Option]:
        comparison = self._condition.comparisons[position]
        left = self._operands[comparison.path]
        texts = self._state.logs.texts_of(left, self._state.analysis) if left.type is Type.STRING else {}
        for text, count in texts.items():
            yield Option(text, self._changing(position, replace(comparison, other=text)), parts.event_count(count))
        for operand in self._operands.values():
            fits = operand.type is left.type or (operand.type in NUMBERS and left.type in NUMBERS)
            if fits and operand is not left and is_offered(operand):
                yield parts.operand_option(
                    operand, self._changing(position, replace(comparison, other=Name(operand.path)))
                )

    def _type_constant(self, position: int, text: str, snapshot: ProjectSnapshot) -> Edit:
        comparison = self._condition.comparisons[position]
        value = typed_constant(text, self._operands[comparison.path])
        return self._changing(position, replace(comparison, other=value))(snapshot)

    def _changing(self, position: int, new: Comparison | None) -> EditPlanner:
        return self._writing(self._condition.with_comparison(position, new))

    def _writing(self, condition: Condition) -> EditPlanner:
        return lambda snapshot: set_field(snapshot.require(self._place), self._field, str(condition))


def is_offered(operand: Operand) -> bool:
    """Tell whether the lists offer an operand. Of the values of another rule, they offer only the telling ones."""
    value = operand.element
    return value.short_name in ("verdict", "violations") if isinstance(value, RuleValue) else True


def constant_text(value: Value | Name) -> str:
    """Return a constant as a user would type it."""
    assert not isinstance(value, Name)
    return exact_duration(value) if isinstance(value, timedelta) else lexical.to_output(value)
