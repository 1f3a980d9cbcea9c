"""This module puts the roles of a rule into words, such as "Resolved or Closed"."""

from bamstudio.analysis.causes import Causes
from bamstudio.analysis.reads import FieldRead, ValueRead
from bamstudio.events.readers.tables.columns import COMPLETED
from bamstudio.expressions.terms import Application, Constant, Junction, Term
from bamstudio.model import fields, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind
from bamstudio.sentences.expressions import expression_text


def roles_text(rule: Element, kind: Kind, causes: Causes) -> str:
    """Return what a rule's roles of one kind name, joined by "or". It is blank if there are none."""
    return " or ".join(dict.fromkeys(role_text(role, causes) for role in rule.of_kind(kind)))


def role_text(role: Element, causes: Causes) -> str:
    """Return what one role names. An event that is picked by a word in one of its fields goes by that word."""
    source, condition = causes.analysis.target(role), causes.analysis.term(role, rule_kinds.ONLY_IF)
    name = source.name if source else role.get(rule_kinds.SOURCE).strip() or "…"
    if source and source.kind in rule_kinds.RULES:
        name = f"a violation of {name}"
    if condition and source and (words := _words_compared(condition, source, causes)):
        return " or ".join(words)
    only_if = expression_text(role, rule_kinds.ONLY_IF, causes)
    return f"{name} (if {only_if})" if only_if else name


def _words_compared(condition: Term, source: Element, causes: Causes) -> list[str]:
    """Return the words with which a condition compares the event's fields, if that is all that it does."""
    match condition:
        case Application(name="=" | "eq", arguments=(read, Constant(value=str(word)))):
            return [word] if any(map(str.isalpha, word)) and _is_field(read, source, causes) else []
        case Junction(operator="and", operands=(activity, Application(name="=" | "eq") as stage)):
            # In a log with a lifecycle, an activity is taken to happen when it is complete.
            is_completion = _words_compared(stage, source, causes) == [COMPLETED]
            return _words_compared(activity, source, causes) if is_completion else []
        case Junction(operator="or"):
            parts = [_words_compared(operand, source, causes) for operand in condition.operands]
            return [word for words in parts for word in words] if all(parts) else []
    return []


def _is_field(read: Term, event: Element, causes: Causes) -> bool:
    """Tell whether a term reads a field of an event, or a metric that the event has just set to one of its fields."""
    if isinstance(read, ValueRead) and read.element.choice(fields.KEEP) in fields.LATEST_KEEPS:
        own = [effect for effect in causes.effects(event) if effect.owner is read.element]
        return bool(own) and all(
            isinstance(causes.analysis.term(effect, fields.MAP_VALUE), FieldRead) for effect in own
        )
    return isinstance(read, FieldRead)
