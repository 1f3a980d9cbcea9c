"""This module proposes comparisons for a value or a field, and plans adding them to conditions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bamstudio.analysis.correlation import contexts_down_to
from bamstudio.analysis.names import path_to
from bamstudio.document.rewriting import NewNode
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.edits.structure import add_children, remove_blank_rows
from bamstudio.editing.flow.new_nodes import holding
from bamstudio.editing.rules.conditions import AND, IS, Comparison, Name, first_comparison, suitable_tests
from bamstudio.editing.rules.operands import Operand, syntax_of
from bamstudio.expressions.syntax import Call, Operation, Path
from bamstudio.expressions.types import NUMBERS, Type
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field

_UPPER_LIMIT = re.compile("limit|threshold|max|target|allowed|budget|capacity|quota", re.IGNORECASE)
_LOWER_LIMIT = re.compile(r"(\b|_)min(imum)?(\b|_)|floor|lower", re.IGNORECASE)
_MAX_LIMITS = 3
_BINDS_TIGHTER_THAN_OR = (AND, "=", "!=", "<", "<=", ">", ">=", "eq", "ne", "lt", "le", "gt", "ge")


class Proposal(NamedTuple):
    """A proposal is a comparison with its words. An unfinished one has a constant that the user has yet to type."""

    expression: str
    words: str
    is_unfinished: bool = False

    @property
    def label(self) -> str:
        return self.words + "…" * self.is_unfinished

    @property
    def name(self) -> str:
        """Return words that stay true of an element whatever constant the user types."""
        if not self.is_unfinished:
            return self.words.replace(" is above ", " above ").replace(" is below ", " below ")
        subject, _, test = self.words.rpartition(" is")
        return f"{subject} {'too high' if test == ' above' else 'matches'}"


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
    if operand.element.kind is rule_kinds.RULE_VALUE:
        return [Proposal(str(Comparison(operand.path, IS, rule_kinds.VIOLATED)), f"{operand.name} is violated")]
    tests, first = suitable_tests(operand.type), first_comparison(operand)
    plain = Proposal(str(first), f"{operand.name} {tests[first.test]}", is_unfinished=first.other is not None)
    with_limits = [
        Proposal(str(Comparison(operand.path, test, Name(limit.id))), f"{operand.name} {tests[test]} {limit.name}")
        for limit, test in _limits(operand)
    ]
    return [*with_limits[:_MAX_LIMITS], plain]


def are_comparable(one: Type | None, other: Type | None) -> bool:
    return one is other or (one in NUMBERS and other in NUMBERS)


def _limits(operand: Operand) -> Iterator[tuple[Element, str]]:
    value = operand.element
    if operand.type not in (*NUMBERS, Type.DURATION) or not value.context or not operand.path.startswith(value.id):
        return
    for limit in (*value.context.of_kind(kinds.METRIC), *value.root.of_kind(kinds.PARAMETER)):
        if limit is not value and limit.id and are_comparable(limit.value_type, operand.type):
            if _LOWER_LIMIT.search(limit.name):
                yield limit, "lt"
            elif _UPPER_LIMIT.search(limit.name):
                yield limit, "gt"


def add_to_condition(holder: Element, field: Field, proposal: Proposal, tested: NewNode | None = None) -> Edit:
    """Plan making a condition also require a comparison. `tested` is a first source for a trigger that has none."""
    old = holder.get(field).strip()
    tree = syntax_of(old)
    is_tight = isinstance(tree, Call | Path) or (
        isinstance(tree, Operation) and tree.operator in _BINDS_TIGHTER_THAN_OR
    )
    text = f"{old if is_tight else f'({old})'} {AND} {proposal.expression}" if old else proposal.expression
    edit = Edit(f"Link to {holder.owner.name}")
    if tested and holder.node.is_self_closing:
        add_children(holder, [tested, holding(field, text)], edit)
    else:
        add_children(holder, [tested] if tested else [], edit).merge(set_field(holder, field, text))
    if field is fields.RUNS_WHILE:
        edit.merge(remove_blank_rows(holder))
    edit.leads_to = Place.of(holder, field) if proposal.is_unfinished else Place.of(holder.owner)
    return edit
