"""An attribute has a value that is not one of the values that it allows. Use one of those that the message lists."""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.errors import did_you_mean, nearest_name, quoted
from bamstudio.expressions import lexical
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import VALUE_TYPES, Type
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, FieldKind
from bamstudio.project.loading import Project

CODE = "CWMMV5004E"
_CHECKED_KINDS = (FieldKind.CHOICE, FieldKind.FLAG, FieldKind.VALUE_TYPE)


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.elements:
        for field, text in element.texts.items():
            if (
                (field.kind in _CHECKED_KINDS or field is fields.TIMESTAMP)
                and text.strip()
                and (allowed := _allowed_instead(element, field, text))
            ):
                nearest = _probably_meant(field, text)
                message = f"{field.attribute} must be {allowed}, not {quoted(text)}.{did_you_mean(nearest)}"
                yield Finding(message, element, field, nearest=nearest)


def _allowed_instead(element: Element, field: Field, text: str) -> str | None:
    if field.kind is FieldKind.CHOICE and text not in field.choices:
        return f"one of {', '.join(field.choices)}"
    if field.kind is FieldKind.FLAG and not _is_valid(Type.BOOLEAN, text):
        return "true or false"
    if field is fields.TIMESTAMP and not _is_valid(Type.DATE_TIME, text):
        return f"a dateTime such as {lexical.EXAMPLES[Type.DATE_TIME]}"
    if field is fields.FIXED_TYPE and element.declared_type is not element.value_type:
        return f"XML Schema's {element.value_type}"
    if field is fields.VALUE_TYPE and element.declared_type is None:
        return f"one of {', '.join(VALUE_TYPES)}, after a prefix declared for XML Schema (as in xsd:string)"
    return None


def _probably_meant(field: Field, text: str) -> str | None:
    prefix = "".join(text.rpartition(":")[:2])
    types = [prefix + type_ for type_ in VALUE_TYPES] if field is fields.VALUE_TYPE else []
    legal = ["true", "false"] if field.kind is FieldKind.FLAG else [*field.choices, *types]
    return nearest_name(text, legal) if text not in legal else None


def _is_valid(type_: Type, text: str) -> bool:
    try:
        lexical.parse(type_, text)
    except EvaluationError:
        return False
    return True
