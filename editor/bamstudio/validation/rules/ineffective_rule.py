"""A rule, or a part of it, can never do what it seems to say. For example, it warns but has no limit, it repeats but
has nothing that opens a second round, or one of its conditions is never true. The message says which part it is.
Complete the rule, or remove that part.
"""

from collections.abc import Iterator

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.findings import Finding
from bamstudio.analysis.rules import limit_of
from bamstudio.expressions.terms import Application, Constant, Junction, Read, Term
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind
from bamstudio.project.loading import Project

CODE = "CWMMV5081W"
_IF_NEVER_TRUE = {
    rule_kinds.ONLY_IF: "this never counts",
    rule_kinds.CONDITION: "the rule is never violated",
    rule_kinds.CLEARS_WHEN: "a violation never clears",
    rule_kinds.PAUSED_WHILE: "the promise is never paused",
    fields.CONTROL_IF: "this changes nothing",
    fields.RUNS_WHILE: "the stopwatch never runs",
}


def check(project: Project) -> Iterator[Finding]:
    analysis = project.analysis
    for (element, field), term in analysis.terms.items():
        if field in _IF_NEVER_TRUE and _constant_truth(term) is False:
            yield Finding(f"This is never true, so {_IF_NEVER_TRUE[field]}.", element, field)
        elif field is rule_kinds.PAUSED_WHILE and _constant_truth(term):
            yield Finding("This is always true, so no time is ever counted.", element, field)
    for rule in project.model.of_kind(*rule_kinds.RULES):
        yield from _overruled(rule, analysis)
        if limit_of(rule, analysis) is None:
            yield from _needing_a_limit(rule)
        if rule.flag(rule_kinds.REPEATS) and not rule.of_kind(rule_kinds.FROM):
            message = "Only the instance's creation opens a round, so this never repeats. Say what else opens one."
            yield Finding(message, rule, rule_kinds.REPEATS)


def _constant_truth(term: Term) -> bool | None:
    """Return the truth of a condition that depends on nothing, not even on a parameter. Otherwise return None."""
    if type(term) is Constant:
        return bool(term.value)
    required: dict[Term, object] = {}
    for operand in term.operands if isinstance(term, Junction) and term.operator == "and" else ():
        match operand:
            case Application(name="=" | "eq", arguments=(Read() as read, Constant(value=str(word)))):
                if required.setdefault(read, word) != word:
                    return False
    return None


def _needing_a_limit(rule: Element) -> Iterator[Finding]:
    if rule.get(rule_kinds.WARN_AT).strip():
        yield Finding(f"{rule.name} has no limit, so it never warns.", rule, rule_kinds.WARN_AT)
    elif rule.kind is not rule_kinds.PROMISE and rule.get(rule_kinds.CALENDAR):
        yield Finding(f"{rule.name} has no limit, so its calendar has no effect.", rule, rule_kinds.CALENDAR)
    elif rule.kind is rule_kinds.PROMISE and not _can_end(rule):
        message = f"{rule.name} has no limit, and no trigger ends its instances. Only an end by hand can violate it."
        yield Finding(message, rule, rule_kinds.WITHIN)


def _can_end(rule: Element) -> bool:
    triggers = (trigger for holder in rule.lineage() for trigger in holder.of_kind(kinds.TRIGGER))
    return any(trigger.flag(fields.TERMINATES) for trigger in triggers)


def _overruled(rule: Element, analysis: Analysis) -> Iterator[Finding]:
    """Yield the parts of a rule that another part keeps from ever having their effect."""

    def covered(kind: Kind, by: Kind) -> list[Element]:
        """Return the roles of one kind which happen only together with a role of the other."""
        others = {(analysis.target(role), analysis.term(role, rule_kinds.ONLY_IF)) for role in rule.of_kind(by)}
        return [
            role
            for role in rule.of_kind(kind)
            if others & {(analysis.target(role), test) for test in (None, analysis.term(role, rule_kinds.ONLY_IF))}
        ]

    for role in covered(rule_kinds.CANCELLED_BY, rule_kinds.UNTIL):
        yield Finding("This also counts as 'Until', which comes first, so it never cancels a round.", role)
    afters = rule.of_kind(rule_kinds.AFTER) if rule.kind is rule_kinds.REQUIRES else []
    if afters and afters == covered(rule_kinds.AFTER, rule_kinds.ON):
        yield Finding("This also counts as 'On', so it violates the rule the first time that it happens.", afters[0])
    clears = analysis.term(rule, rule_kinds.CLEARS_WHEN)
    if clears and not isinstance(clears, Constant) and clears == analysis.term(rule, rule_kinds.CONDITION):
        message = "This counts only while the condition is false, so a violation never clears."
        yield Finding(message, rule, rule_kinds.CLEARS_WHEN)
