"""This module lists what a rule's expressions can name, and reads and writes the constants in them."""

from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.names import path_to
from bamstudio.errors import InputError
from bamstudio.events.conversion import convert
from bamstudio.events.fields import EXTENDED_DATA
from bamstudio.expressions import lexical, temporal
from bamstudio.expressions.errors import EvaluationError, ExpressionError
from bamstudio.expressions.parser import parse
from bamstudio.expressions.syntax import Call, Literal, Operation, Path, Syntax
from bamstudio.expressions.types import MOMENTS, VALUE_TYPES, Type, Value, type_of
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.sentences.durations import parse_typed_duration

_CONSTRUCTED = (Type.DURATION, *MOMENTS)


class Operand(NamedTuple):
    """An operand is a value, a parameter or a field of an event, with the path by which an expression names it."""

    path: str
    name: str
    type: Type
    element: Element
    """This is the value or the parameter, or else the event that has the field."""

    @property
    def is_field(self) -> bool:
        return self.element.kind is kinds.INBOUND

    @property
    def is_parameter(self) -> bool:
        return self.element.kind is kinds.PARAMETER


def operands_of(holder: Element, analysis: Analysis) -> dict[str, Operand]:
    """Return, by path, what the expressions of a rule or a role can name. Only a role sees its event and the clock."""
    rule, is_role = holder.owner, holder.kind in rule_kinds.ROLES
    found = event_fields(analysis.target(holder), rule, analysis) if is_role else []
    contexts = (ancestor for ancestor in rule.lineage() if ancestor.kind is kinds.CONTEXT)
    for depth, context in enumerate(contexts):
        found += (
            Operand("../" * depth + value.id, value.name, value.value_type, value)
            for value in context.values
            if value.value_type and value.owner is not rule and (is_role or value.kind not in kinds.RUNNING_VALUES)
        )
    found += (
        Operand(parameter.id, parameter.id.replace("_", " "), parameter.value_type, parameter)
        for parameter in rule.root.of_kind(kinds.PARAMETER)
        if parameter.value_type
    )
    return {operand.path: operand for operand in found if operand.element.id}


def event_fields(event: Element | None, rule: Element, analysis: Analysis) -> list[Operand]:
    """Return the fields of an inbound event, as a rule names them. Any other element has none."""
    if event is None or event not in analysis.shapes or rule.context is None:
        return []
    return [
        Operand(f"{path_to(event, rule.context)}/{EXTENDED_DATA}/{field.label}", field.label, field.type, event)
        for field in analysis.shapes[event].declared_fields()
        if field.type in VALUE_TYPES
    ]


def syntax_of(expression: str) -> Syntax | None:
    """Return an expression's tree, or None if it is malformed or may have a comment, which a rewrite would lose."""
    with suppress(ExpressionError):
        tree = parse(expression)
        in_texts = sum(str(part.value).count("(:") for part in tree.walk() if isinstance(part, Literal))
        return tree if expression.count("(:") == in_texts else None
    return None


def path_in(tree: Syntax) -> str:
    """Return the path that a tree consists of, or "" if it is anything but a plain relative path."""
    if not isinstance(tree, Path) or tree.is_absolute or any(step.is_attribute or step.position for step in tree.steps):
        return ""
    return "/".join(step.name for step in tree.steps)


def constant_in(tree: Syntax) -> Value:
    """Return the constant that a tree consists of, or None if it is anything else."""
    match tree:
        case Literal():
            return tree.value
        case Operation(operator="-", operands=(Literal(value=int() | Decimal() as number),)):
            return number.copy_negate() if isinstance(number, Decimal) else -number
        case Call(name=name, arguments=(Literal(value=str(text)),)) if name in _CONSTRUCTED:
            with suppress(EvaluationError):
                parsed: Value = lexical.parse(Type(name), text)
                return parsed
    return None


def written(value: Value) -> str:
    """Return the expression for a constant."""
    if value is None:
        return "()"
    text, type_ = lexical.to_output(value), type_of(value)
    if type_ is Type.STRING:
        return "'" + text.replace("'", "''") + "'"
    return f"{type_}('{text}')" if type_ in _CONSTRUCTED else text


def typed_constant(text: str, operand: Operand) -> Value:
    """Return the constant that a user has typed for comparison with an operand, or raise `InputError`."""
    if operand.type is Type.STRING:
        return text
    if operand.type is Type.DURATION:
        return parse_typed_duration(text)
    try:
        value = convert(Type.DECIMAL if operand.type is Type.INTEGER else operand.type, text.strip())
    except EvaluationError as error:
        raise InputError(f"{error}.") from error
    if value is None:
        raise InputError(f"Type {operand.type.with_article}, or choose from the list.")
    return temporal.placed_in(value, operand.element.model_zone) if type(value) is datetime else value
