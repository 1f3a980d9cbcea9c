"""This module gives content assist inside an expression. It suggests only paths that the analysis accepts there."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.findings import AlreadyReportedError
from bamstudio.analysis.names import UnresolvedPathError, base_of, follow, parameters_of, path_to
from bamstudio.editing.assist.calls import named_arguments, python_calls
from bamstudio.editing.assist.suggestions import Assistance, Suggestion, matching
from bamstudio.expressions.errors import ExpressionError
from bamstudio.expressions.functions import FUNCTIONS, SCHEMA_FUNCTIONS
from bamstudio.expressions.parser import STRING, parse
from bamstudio.expressions.syntax import Path
from bamstudio.model import connectivity_kinds, fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.validation.rules.impossible_verdict import verdicts_of

_MAX_SUGGESTIONS = 200
_TYPED = re.compile(r"(?:[\w.@]|\*(?=/))(?:[\w.@:/-]|\[\d+\])*$")
_STRING_OR_COMMENT = re.compile(rf"{STRING}|\(:.*?:\)", re.DOTALL)
_COMPARED = re.compile(r"(?P<path>[\w./-]+/verdict)(?:\s*!?=\s*|\s+(?:eq|ne)\s+)(?P<typed>'?\w*)$")
_OPERATORS = {
    "and": "both are true",
    "or": "at least one is true",
    "eq": "equals",
    "ne": "differs from",
    "lt": "is less than",
    "le": "is at most",
    "gt": "is more than",
    "ge": "is at least",
    "div": "divided by",
    "idiv": "divided by, without the fraction",
    "mod": "the remainder",
    "then": "the value if the test is true",
    "else": "the value otherwise",
}


def assist_expression(analysis: Analysis, element: Element, field: Field, before_cursor: str) -> Assistance:
    """Suggest the operators, paths or functions that may be typed at the cursor in an expression."""
    if verdicts := _verdicts(analysis, element, field, before_cursor):
        return verdicts
    text = _STRING_OR_COMMENT.sub("''", before_cursor)
    typed = found[0] if (found := _TYPED.search(text[-500:])) else ""
    if re.search(r"""['"]|\(:""", text.replace("''", "")) or typed[:1].isdigit():
        return Assistance(typed, [])
    if _ends_with_operand(text[: len(text) - len(typed)].rstrip()):
        operators = (Suggestion(f"{word} ", meaning) for word, meaning in _OPERATORS.items())
        return Assistance(typed, [operator for operator in operators if operator.text.startswith(typed)])
    if field is connectivity_kinds.SEND_CONDITION:
        own = (Suggestion(name, type_) for name, type_ in analysis.alert_scope(element).fields.items())
        return Assistance(typed, list(islice(matching(typed, [*own, *_functions()]), _MAX_SUGGESTIONS)))
    functions = () if field is fields.ASSIGNED_FIELD else (*python_calls(element.root), *_functions())
    names = named_arguments(element.context or element, before_cursor)
    candidates = matching(typed, [*names, *_paths(analysis, element, field), *functions])
    checked = (
        candidate if candidate.closing or candidate in names else _typed_if_legal(candidate, analysis, element, field)
        for candidate in candidates
    )
    return Assistance(typed, list(islice(filter(None, checked), _MAX_SUGGESTIONS)))


def _verdicts(analysis: Analysis, element: Element, field: Field, before_cursor: str) -> Assistance | None:
    """Suggest the words that a verdict can be, after a comparison with it or in a KPI's filter on it."""
    value, typed = None, before_cursor
    if (compared := _COMPARED.search(before_cursor[-500:])) and (base := base_of(element, field)):
        path, typed = compared["path"], compared["typed"]
        with suppress(UnresolvedPathError):
            value, _ = follow(base, path.removeprefix("/").split("/"), path.startswith("/"))
    elif field is fields.OPERAND and element.parent:
        value = analysis.target(element.parent)
    words = matching(typed, (Suggestion(f"'{word}'", "verdict", value) for word in verdicts_of(value)))
    return Assistance(typed, words) if words else None


def _ends_with_operand(text: str) -> bool:
    last = re.search(r"[\w./-]*$", text[-200:])
    return text.endswith((")", "'", "]")) or bool(last and last[0] not in ("", "-", "if", *_OPERATORS))


def _functions() -> Iterator[Suggestion]:
    yield Suggestion("if (", "One of two values.", closing=") then  else ()")
    for name, function in (SCHEMA_FUNCTIONS | FUNCTIONS).items():
        yield Suggestion(f"{name}(", function.help, closing=")")


def _paths(analysis: Analysis, element: Element, field: Field) -> Iterator[Suggestion]:
    if (context := base_of(element, field)) is None:
        return
    around = [ancestor for ancestor in context.lineage() if ancestor.kind is kinds.CONTEXT]
    reached = {kpi: kpi.path for kpi in analysis.model.of_kind(kinds.KPI)}
    reached |= {
        child: "../" * level + child.id
        for level, holder in enumerate(around)
        for child in (*holder.children, *holder.values)
    }
    reached |= {descendant: path_to(descendant, context) for descendant in context.walk() if descendant.kind.is_listed}
    rules = (descendant for descendant in context.walk() if descendant.kind in rule_kinds.RULES)
    reached |= {value: path_to(value, context) for rule in rules for value in rule.by_id.values()}
    reached |= {parameter: name for name, parameter in parameters_of(context).items()}
    if element.kind in kinds.CONTEXTS:
        reached = dict.fromkeys(_inbound_events(context)[:1], "*")
    yield from (Suggestion(path, "", target) for target, path in reached.items() if target.value_type)
    events = [(event, path, analysis.shapes[event]) for event, path in reached.items() if event in analysis.shapes]
    for in_envelope in (False, True):
        for event, path, shape in events:
            yield from (Suggestion(f"{path}/{inner}", "", event) for inner in shape.paths(in_envelope))


def _typed_if_legal(suggestion: Suggestion, analysis: Analysis, element: Element, field: Field) -> Suggestion | None:
    readers = _inbound_events(element) if element.kind in kinds.CONTEXTS else [element]
    try:
        path = parse(suggestion.text)
        terms = [analysis.scope(reader, field, element).resolve(path) for reader in readers if isinstance(path, Path)]
    except (ExpressionError, AlreadyReportedError):
        return None
    return suggestion._replace(detail=terms[0].type) if terms else None


def _inbound_events(context: Element) -> list[Element]:
    return [element for element in context.walk() if element.kind is kinds.INBOUND]
