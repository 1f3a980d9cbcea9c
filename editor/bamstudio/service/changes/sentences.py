"""This module words what a change of the model does to a store."""

from collections.abc import Iterator

from bamstudio.errors import counted
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.service.changes.change import ModelChange
from bamstudio.service.changes.kpi_histories import KpiHistories
from bamstudio.service.changes.record import Entry, Role, type_of
from bamstudio.service.changes.states import ContextConversion
from bamstudio.service.changes.workable_values import is_derived

_AFRESH = {
    rule_kinds.PROMISE: "judges only the rounds that it sees from their start",
    rule_kinds.SUSTAINED: "counts its time afresh",
    rule_kinds.HEARTBEAT: "counts its time afresh",
    rule_kinds.REQUIRES: "assumes that what it requires has just happened",
    rule_kinds.FORBIDS: "goes only by what it has seen",
    rule_kinds.AT_MOST: "counts only what it has seen",
}


def about_contexts(change: ModelChange) -> Iterator[str]:
    matching, root = change.matching, change.project.model.root
    if matching.stored.id != root.id:
        yield f"The model {matching.stored.id} is renamed to {root.id}."
    for entry, element in change.filled_contexts():
        if entry.id != element.id and entry.role is Role.CONTEXT:
            instances = counted(change.size_of(entry).all, "instance")
            yield f"The context {entry.id} is renamed to {element.id}, and keeps its {instances}."
    for entry in matching.gone(matching.stored):
        if entry.role is Role.CONTEXT:
            yield f"The context {entry.id} is removed. It has no instances."
    for element in matching.added(root):
        if element.kind is kinds.CONTEXT:
            yield f"The context {element.id} is new, and gets instances from new events only."


def about_members(change: ModelChange, conversion: ContextConversion) -> Iterator[str]:
    context = conversion.layout.context.element
    instances = counted(change.size_of(conversion.entry).all, "instance")
    for entry in conversion.gone:
        what = f"Its values in {instances} are" if entry.role is Role.VALUE else "What it has done so far is"
        yield f"{entry.id} of {context.id} is removed. {what} kept, in case it returns."
    for member in context.of_kind(*kinds.VALUES, kinds.TRIGGER, *rule_kinds.RULES):
        stored = change.matching.entry_of.get(member)
        name = f"{member.id} of {context.id}"
        if stored and stored.id != member.id:
            what = f"its values in {instances}" if stored.role is Role.VALUE else "what it has done so far"
            yield f"{stored.id} of {context.id} is renamed to {member.id}, and keeps {what}."
        if member.kind is kinds.TRIGGER:
            continue
        if member.kind in rule_kinds.RULES:
            yield from _about_a_rule(change, conversion, member, instances)
            continue
        if stored is None:
            yield f"{name} is new. {_first_values(change, member, instances)}"
        elif stored.removed:
            yield f"{name} returns. {_returning_values(change, member, instances)}"
        else:
            yield from _about_a_staying_value(change, stored, member, name)
        if failures := conversion.failures[member]:
            yield f"{name} stays empty in {counted(failures, 'instance')}, for which its expression fails."


def about_stale_values(change: ModelChange) -> Iterator[str]:
    """Yield a reminder of each value that an earlier start found to be stale."""
    for member, entry in change.matching.entry_of.items():
        if entry.is_stale and member.context and not change.has_missed_updates(member):
            yield f"{member.id} of {member.context.id} is stale in older instances, until a rebuild works it out again."


def about_parameters(change: ModelChange) -> Iterator[str]:
    parameters, overrides = change.project.model.of_kind(kinds.PARAMETER), change.project.overrides
    if change.is_from_version_2 and parameters:
        values = ", ".join(f"{parameter.id} is {change.definition_of(parameter)}" for parameter in parameters)
        yield (
            f"Now {values}. The store does not say what the values were before. If one is new, open instances will "
            "not be looked at again until their next test or update."
        )
    for parameter in parameters:
        entry, new = change.matching.entry_of.get(parameter), change.definition_of(parameter)
        if entry is None or entry.definition == new:
            continue
        if entry.is_overridden and parameter.id not in overrides:
            yield (
                f"{parameter.id} goes back from {entry.definition} to the model's {new}, because the last start had "
                f"--set {entry.id}={entry.definition} and this one has not."
            )
        else:
            yield f"{parameter.id} changes from {entry.definition} to {new}."
        if not change.options.rebuilds:
            yield from _about_readers(change, parameter)


def about_kpis(histories: KpiHistories) -> Iterator[str]:
    for old, new in histories.renamed.items():
        yield f"{old} is renamed to {new}{'' if new in histories.restarted else ', and keeps its history'}."
    for kpi in histories.restarted:
        yield f"{kpi} has another type now, so its history starts afresh."


def _about_a_rule(change: ModelChange, conversion: ContextConversion, rule: Element, instances: str) -> Iterator[str]:
    stored, name = change.matching.entry_of.get(rule), f"{rule.id} of {conversion.layout.context.id}"
    if stored is None:
        yield (
            f"{name} is a new {rule.kind.noun}. It applies to new instances only, and has no verdict in the "
            f"{instances} so far. A rebuild works it out from the stored events, without alerts."
        )
        return
    is_redefined, has_missed = change.is_redefined(rule), change.has_missed_updates(rule)
    if stored.removed:
        missed = "what happened meanwhile" if has_missed else "nothing"
        yield f"{name} returns. It gets back the results that were kept, and has missed {missed}."
    if is_redefined:
        yield f"{name} watches other things than before. Its results so far stay."
    if dropped := conversion.dropped_rounds[rule]:
        yield f"{name} drops {counted(dropped, 'open round')} with no verdict, since it may not have seen the end."
    if is_redefined or has_missed:
        is_single = rule.kind is rule_kinds.PROMISE and not rule.flag(rule_kinds.REPEATS)
        afresh = "judges new instances only" if is_single else _AFRESH[rule.kind]
        yield f"{name} {afresh}. It is stale in older instances, until a rebuild works it out again."


def _first_values(change: ModelChange, member: Element, instances: str) -> str:
    if is_derived(member, change.project.causes):
        return f"It is worked out for {instances}."
    start = "is empty" if member.kind is kinds.METRIC else "starts at zero"
    if default := member.get(fields.DEFAULT).strip():
        start = f"gets its default, {default},"
    if member.get(fields.RUNS_WHILE).strip():
        return f"It starts at zero in {instances}, and runs from now on while its condition is true."
    is_fed = bool(member.children) or member in change.project.causes.agents_of
    return f"It {start} in {instances}.{' Only a rebuild applies past events to it.' if is_fed else ''}"


def _returning_values(change: ModelChange, member: Element, instances: str) -> str:
    if not change.has_missed_updates(member):
        return "It gets back the values that were kept, and has missed nothing."
    if is_derived(member, change.project.causes):
        return f"It is worked out again for {instances}."
    return (
        "It gets back the values that were kept. They are stale, since it has missed what happened meanwhile, "
        "until a rebuild works them out again."
    )


def _about_a_staying_value(change: ModelChange, stored: Entry, member: Element, name: str) -> Iterator[str]:
    if stored.type != type_of(member):
        yield f"{name} was {stored.type} and is now {type_of(member)}. Its values are taken as they are."
    if change.is_redefined(member):
        yield (
            f"{name} kept the {stored.keeps}, and now keeps the {member.choice(fields.KEEP)}. It goes on from its "
            "stored values, and is stale in older instances, until a rebuild works it out again."
        )
    elif stored.definition != change.definition_of(member) and member.get(fields.RUNS_WHILE).strip():
        yield f"{name} is defined differently. It keeps its time so far, and its condition applies from now on."
    elif stored.definition not in ("", change.definition_of(member)):
        yield f"{name} is defined differently. Its stored values stay as they are until they are next updated."


def _about_readers(change: ModelChange, parameter: Element) -> Iterator[str]:
    """Say which triggers and metrics read a changed parameter, since the change alone runs none of them."""
    mentions = change.project.mentions.from_outside(parameter)
    readers = dict.fromkeys(
        mention.element.owner for mention in mentions if mention.field in (fields.CONDITION, fields.MAP_VALUE)
    )
    for entry, context in change.filled_contexts():
        names = [reader.id for reader in readers if reader.context is context and reader in change.matching.entry_of]
        if names and entry.role is Role.CONTEXT and (active := change.size_of(entry).active):
            yield (
                f"The new {parameter.id} applies to {', '.join(names)} of {context.id} from the next test or update "
                f"on. Until then, the {counted(active, 'open instance')} will not be looked at again."
            )
