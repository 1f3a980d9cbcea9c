"""This module reads and plans changes to a rule's numbers: its warning, its target and its count."""

import re
from contextlib import suppress
from decimal import Decimal

from bamstudio.analysis.names import parameters_of
from bamstudio.analysis.rules import warning_share
from bamstudio.editing.edit import Edit
from bamstudio.editing.edits.field_values import set_field
from bamstudio.errors import InputError
from bamstudio.expressions import lexical
from bamstudio.model import fields, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.written_values import FieldValueError

_PERCENTAGE = re.compile(r"([0-9]{0,3}\.?[0-9]{1,6}) *(%?)")


def warning_text(rule: Element) -> str:
    with suppress(FieldValueError):
        if share := warning_share(rule):
            return f"{lexical.to_text(share * 100)}%"
    return rule.get(rule_kinds.WARN_AT).strip()


def type_warning(rule: Element, text: str) -> Edit:
    """Plan warning at a share of the limit, which is typed as `80%`, `80` or `0.8`. Blank text ends the warnings."""
    if not text.strip():
        return set_field(rule, rule_kinds.WARN_AT, "")
    if not 0 < (share := _typed_share(text)) < 1:
        raise InputError("Type a share of the limit above 0% and below 100%, such as 80%.")
    return set_field(rule, rule_kinds.WARN_AT, lexical.to_text(share))


def type_target(rule: Element, text: str) -> Edit:
    """Plan a target for the share kept, which is typed as `95%`, `95` or `0.95`. Blank text removes the target."""
    if not text.strip():
        return set_field(rule, rule_kinds.TARGET, "")
    # As in the file, a bare 1 means all cases.
    if not 0 < (share := Decimal(1) if re.fullmatch(r"1(\.0*)?", text.strip()) else _typed_share(text)) <= 1:
        raise InputError("Type a share of the cases above 0% and up to 100%, such as 95%.")
    return set_field(rule, rule_kinds.TARGET, lexical.to_text(share))


def _typed_share(text: str) -> Decimal:
    """Return the share that was typed, or 0 if the text is none."""
    found = _PERCENTAGE.fullmatch(text.strip())
    share = Decimal(found[1] if found else 0)
    return share / (100 if share >= 1 or (found and found[2]) else 1)


def count_parameter(rule: Element) -> Element | None:
    return parameters_of(rule).get(rule.get(rule_kinds.COUNT).strip())


def type_count(rule: Element, text: str) -> Edit:
    """Plan changing how often something may happen. If the rule names a parameter for that, the parameter changes."""
    if not re.fullmatch("[0-9]{1,18}", text.strip()):
        raise InputError("Type a whole number, such as 3.")
    parameter, count = count_parameter(rule), str(int(text))
    return (
        set_field(parameter, fields.PARAMETER_VALUE, count) if parameter else set_field(rule, rule_kinds.COUNT, count)
    )
