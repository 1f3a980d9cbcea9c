"""This module words the settings of a rule from their text alone, for a model whose events may be unknown."""

import re
from contextlib import suppress

from bamstudio.analysis.names import named_by
from bamstudio.errors import InputError
from bamstudio.model import rule_kinds
from bamstudio.model.calendars import calendar_of
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.model.written_values import FieldValueError
from bamstudio.sentences.durations import exact_duration, parse_typed_duration
from bamstudio.sentences.rules import target_text, warning_text

_DURATION = re.compile(r"""(?:\w+:)?(?:dayTimeD|d)uration\(\s*['"](P[^'"]*)['"]\s*\)""")


def setting_text(rule: Element, field: Field) -> str:
    """Return the text of a rule's field, with a limit's durations in words and a share as a percentage."""
    text = " ".join(rule.get(field).split())
    if field is rule_kinds.WARN_AT:
        return warning_text(rule) or text
    if field is rule_kinds.TARGET:
        return target_text(rule) or text
    with suppress(InputError, FieldValueError):
        named = named_by(rule, rule_kinds.CALENDAR) if rule.get(rule_kinds.CALENDAR) else None
        calendar = calendar_of(named) if named else None
        return _DURATION.sub(lambda found: exact_duration(parse_typed_duration(found[1]), calendar), text)
    return text


def written_role(role: Element) -> str:
    """Return what a role names and its condition, in which the event's fields go by their own names."""
    source, condition = role.get(rule_kinds.SOURCE).strip(), " ".join(role.get(rule_kinds.ONLY_IF).split())
    return f"{source} if {condition.replace(f'{source}/extendedData/', '')}" if condition else source
