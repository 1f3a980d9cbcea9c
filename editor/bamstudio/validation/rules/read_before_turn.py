"""A map or a trigger reads a rule's verdict or counts, and is run by the same event or trigger that decides the rule.
It gets the values from before, because a rule takes its turn only after the maps and triggers. Run the map or test the
trigger on the update of the rule's value instead. If you want the value from before, silence this warning.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.analysis.reads import values_read
from bamstudio.expressions.terms import Term
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element, RuleValue
from bamstudio.project.loading import Project

CODE = "CWMMV5083W"
_DECIDING = (rule_kinds.UNTIL, rule_kinds.CANCELLED_BY, rule_kinds.ON)


def check(project: Project) -> Iterator[Finding]:
    for (element, field), term in project.analysis.terms.items():
        if field not in (fields.MAP_VALUE, fields.CONDITION):
            continue
        effects = element.of_kind(*kinds.SOURCES) or [element]
        causes = [cause for effect in effects for cause in project.causes.causes.get(effect, ())]
        early = (
            (value, cause)
            for value in values_read(term)
            if isinstance(value, RuleValue) and value.short_name in ("verdict", "kept", "violations", "took")
            if not any(cause.owner is value.rule for cause in causes)
            for cause in causes
            if _decides(cause, value.rule, term, project)
        )
        for value, cause in list(early)[:1]:
            message = f"This gets {value.id} as it was before {cause.name}, since the rule takes its turn afterwards."
            yield Finding(f"{message} Run this on the update of {value.id}.", element, field)


def _decides(cause: Element, rule: Element, reader: Term, project: Project) -> bool:
    """Tell whether a cause decides the rule for certain: always, or under a condition that the reader has too."""
    roles = (role for role in rule.of_kind(*_DECIDING) if project.analysis.target(role) is cause)
    conditions = (project.analysis.term(role, rule_kinds.ONLY_IF) for role in roles)
    can_decide = rule.kind is not rule_kinds.HEARTBEAT
    return can_decide and any(condition is None or condition in reader.walk() for condition in conditions)
