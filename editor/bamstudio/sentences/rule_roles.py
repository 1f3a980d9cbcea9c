"""This module puts the roles of a rule into words, such as "Resolved or Closed"."""

from bamstudio.analysis.causes import Causes
from bamstudio.analysis.reads import FieldRead
from bamstudio.expressions.terms import Application, Constant, Junction, Term
from bamstudio.model import rule_kinds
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
    if condition and (words := _words_compared(condition)):
        return " or ".join(words)
    only_if = expression_text(role, rule_kinds.ONLY_IF, causes)
    return f"{name} (if {only_if})" if only_if else name


def _words_compared(condition: Term) -> list[str]:
    """Return the words with which a condition compares the event's fields, if that is all that it does."""
    match condition:
        case Application(name="=" | "eq", arguments=(FieldRead(), Constant(value=str(word)))):
            return [word] if any(map(str.isalpha, word)) else []
        case Junction(operator="or"):
            parts = list(map(_words_compared, condition.operands))
            return [word for words in parts for word in words] if all(parts) else []
    return []
