"""This module proposes comparisons for a value or a field, and plans adding them to conditions."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from bamstudio.analysis.correlation import contexts_down_to
from bamstudio.analysis.names import path_to
from bamstudio.document.rewriting import NewNode
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.edits.structure import add_children, remove_blank_rows
from bamstudio.editing.flow.new_nodes import holding, row
from bamstudio.editing.rules.conditions import AND, EXISTS, IS, TRUE, Comparison, Name, first_comparison, suitable_tests
from bamstudio.editing.rules.operands import Operand, syntax_of
from bamstudio.expressions.syntax import Call, Operation, Path, Syntax
from bamstudio.expressions.types import NUMBERS, Type
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field

_UPPER_LIMIT = re.compile("limit|threshold|max|target|allowed|budget|capacity|quota", re.IGNORECASE)
_LOWER_LIMIT = re.compile(r"(\b|_)min(imum)?(\b|_)|floor|lower", re.IGNORECASE)
_MAX_LIMITS = 3
_NAMES = {
    "gt": ("{} too high", "{} not too high"),
    IS: ("{} matches", "{} moves on"),
    TRUE: ("{} is true", "not {} for long"),
    EXISTS: ("{} is known", "{} not known for long"),
}
"""This gives the name and the opposite of a proposal that has no limit to be named after, by its test."""
_BINDS_TIGHTER_THAN_OR = (AND, "=", "!=", "<", "<=", ">", ">=", "eq", "ne", "lt", "le", "gt", "ge")


class Proposal(NamedTuple):
    """A proposal is a comparison with its words. An unfinished one has a constant that the user has yet to type."""

    expression: str
    words: str
    name: str
    """These words stay true of an element whatever constant the user types."""
    opposite: str
    """These words name a rule that the comparison violates."""
    is_unfinished: bool = False
    limit: Element | None = None
    """This is the metric or the parameter that is compared with, if there is one."""

    @property
    def label(self) -> str:
        return self.words + "…" * self.is_unfinished


def path_from(context: Element, element: Element) -> str | None:
    """Return the path by which a context names an element in it, below it or in a context around it."""
    if element.is_within(context):
        return path_to(element, context)
    around = contexts_down_to(context)[::-1]
    return "../" * around.index(element.parent) + element.id if element.parent in around else None


def operand_of(node: Element, context: Element) -> Operand | None:
    """Return a value or a KPI, or the verdict of a rule, as the expressions of a context read it."""
    value = node.by_id["verdict"] if node.kind in rule_kinds.RULES else node
    if value.kind not in (*kinds.VALUES, kinds.KPI) or not (node.id and value.value_type):
        return None
    path = path_from(context, value)
    return Operand(path, node.name, value.value_type, value) if path else None


def proposals(operand: Operand) -> list[Proposal]:
    """Return comparisons with the values and parameters that are named like limits, and then one with a constant."""
    name = operand.name
    if operand.element.kind is rule_kinds.RULE_VALUE:
        violated = str(Comparison(operand.path, IS, rule_kinds.VIOLATED))
        return [Proposal(violated, f"{name} is violated", f"{name} violated", f"{name} not violated for long")]
    tests, first = suitable_tests(operand.type), first_comparison(operand)
    with_limits = [
        Proposal(
            str(Comparison(operand.path, test, Name(limit.id))),
            f"{name} {tests[test]} {limit.name}",
            f"{name} {'above' if test == 'gt' else 'below'} {limit.name}",
            f"{name} within {limit.name}",
            limit=limit,
        )
        for limit, test in islice(_limits(operand), _MAX_LIMITS)
    ]
    names = (words.format(name) for words in _NAMES[first.test])
    plain = Proposal(str(first), f"{name} {tests[first.test]}", next(names), next(names), first.other is not None)
    return [*with_limits, plain]


def tests_for(operand: Operand, proposal: Proposal) -> list[NewNode]:
    """Return the sources that test a trigger whenever either side of a comparison is updated."""
    limits = [proposal.limit.id] if proposal.limit and proposal.limit.kind is kinds.METRIC else []
    return [row(kinds.ON_VALUE_CHANGE, path) for path in (operand.path, *limits)]


def are_comparable(one: Type | None, other: Type | None) -> bool:
    return one is other or (one in NUMBERS and other in NUMBERS)


def _limits(operand: Operand) -> Iterator[tuple[Element, str]]:
    value = operand.element
    if operand.type not in (*NUMBERS, Type.DURATION) or not value.context or not operand.path.startswith(value.id):
        return
    if _UPPER_LIMIT.search(operand.name) and operand.is_field:  # It would be compared with its own metric.
        return
    for limit in (*value.context.of_kind(kinds.METRIC), *value.root.of_kind(kinds.PARAMETER)):
        if limit is not value and limit.id and are_comparable(limit.value_type, operand.type):
            if _LOWER_LIMIT.search(limit.name):
                yield limit, "lt"
            elif _UPPER_LIMIT.search(limit.name):
                yield limit, "gt"


def _binds_loosely(tree: Syntax) -> bool:
    """Tell whether a condition needs brackets to be joined with others."""
    is_tight = isinstance(tree, Operation) and tree.operator in _BINDS_TIGHTER_THAN_OR
    return not (is_tight or isinstance(tree, Call | Path))


def add_to_condition(holder: Element, field: Field, proposal: Proposal, tested: Sequence[NewNode] = ()) -> Edit:
    """Plan making a condition also require a comparison. `tested` are new sources for a trigger."""
    old = holder.get(field).strip()
    tree = syntax_of(old)
    first = old if tree and not _binds_loosely(tree) else f"({old})"
    text = f"{first} {AND} {proposal.expression}" if old else proposal.expression
    edit = Edit(f"Link to {holder.owner.name}")
    if tested and holder.node.is_self_closing:
        add_children(holder, [*tested, holding(field, text)], edit)
    else:
        add_children(holder, tested, edit).merge(set_field(holder, field, text))
    if field is fields.RUNS_WHILE:
        edit.merge(remove_blank_rows(holder))
    edit.leads_to = Place.of(holder, field) if proposal.is_unfinished else Place.of(holder.owner)
    return edit
