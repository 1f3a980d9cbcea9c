"""These are the changes that people make to the inbox. They run on the writer's thread, and are logged."""

from datetime import UTC, datetime

import msgspec
from sqlalchemy import ColumnElement, select, true

from bamstudio import limits
from bamstudio.analysis.alert_fields import common_fields
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.emitted_types import emitted_type
from bamstudio.project.loading import Project
from bamstudio.service.alerts import queries
from bamstudio.service.alerts.api import (
    Act,
    Action,
    AlertChoice,
    AlertRecord,
    AlertState,
    Changed,
    MuteRecord,
    MuteRequest,
    MuteScope,
    Note,
    Resolution,
)
from bamstudio.service.alerts.entries import Entry
from bamstudio.service.alerts.mutes import MUTES, mute_of
from bamstudio.service.audit import log_change
from bamstudio.service.processor import Processor
from bamstudio.service.queries import MissingError, view_of
from bamstudio.service.store.schema import INBOX, storable, to_microseconds
from bamstudio.service.writer import Writer

_ALERTS_PER_COMMIT = 2_000
_CHANGEABLE: dict[Action, ColumnElement[bool]] = {
    Action.ACKNOWLEDGE: INBOX.c.state == AlertState.OPEN.value,
    Action.RESOLVE: INBOX.c.state != AlertState.RESOLVED.value,
    Action.REOPEN: INBOX.c.state != AlertState.OPEN.value,
    Action.NOTE: true(),
}


def handle(writer: Writer, action: Action, number: int, who: str, note: str | None = None) -> AlertRecord:
    """Act on one alert, and return its record. An alert that is past the action keeps its state, but takes the note."""
    handle_all(writer, action, AlertChoice(ids=[number]), who, note)
    return writer.read(lambda processor: queries.alert(view_of(processor, with_kpis=False), number))


def handle_all(writer: Writer, action: Action, choice: AlertChoice, who: str, note: str | None = None) -> Changed:
    """Act on the chosen alerts, in steps between which the writer takes events. This is safe to repeat."""
    _require_sound(action, choice, note)
    wanted = queries.conditions(choice)
    if note is None or choice.ids is None:
        wanted.append(_CHANGEABLE[action])
    total, after, last = 0, 0, writer.read(lambda processor: processor.recorder.counts["alerts"])

    def step(processor: Processor) -> list[int]:
        chosen = select(INBOX.c.id).where(INBOX.c.id > after, INBOX.c.id <= last, *wanted)
        numbers = list(processor.connection.scalars(chosen.order_by(INBOX.c.id).limit(_ALERTS_PER_COMMIT)))
        act = Act(storable(who), datetime.now(UTC))
        for entry in processor.recorder.inbox.changing(numbers):
            _apply(action, entry, act, note)
        if numbers:
            log_change(processor.connection, who, action.value, alerts=numbers)
        _commit(writer, processor)
        return numbers

    while len(numbers := writer.call(step)) == _ALERTS_PER_COMMIT:
        total, after = total + len(numbers), numbers[-1]
    return Changed(total + len(numbers))


def mute(writer: Writer, request: MuteRequest, who: str) -> MuteRecord:
    """Mute the alerts in a scope from now on, and return the mute."""
    project, now = writer.options.project, datetime.now(UTC)
    scope = MuteScope(*map(storable, msgspec.structs.astuple(request)[: len(MuteScope.__struct_fields__)]))
    _require_known(scope, project)
    until = _end_of(request, now, project)

    def add(processor: Processor) -> MuteRecord:
        mutes = processor.recorder.inbox.mutes
        if len(mutes.active) >= limits.MUTES:
            raise InputError(f"{limits.MUTES} mutes are in force, which is the limit. End one first.")
        added = mutes.add(scope, until, Act(storable(who), now))
        about = {"rule": scope.rule, "type": scope.type, "field": scope.field, "until": until}
        log_change(processor.connection, who, "mute", mute=added.id, **about)
        _commit(writer, processor)
        return added

    return writer.call(add)


def end_mute(writer: Writer, number: int, who: str) -> MuteRecord:
    """End a mute now, unless it has ended, and return it."""

    def end(processor: Processor) -> MuteRecord:
        inbox = processor.recorder.inbox
        if active := inbox.mutes.active.get(number):
            inbox.end_mute(active, Act(storable(who), datetime.now(UTC)))
            log_change(processor.connection, who, "end mute", mute=number)
            _commit(writer, processor)
        if body := processor.connection.scalar(select(MUTES.c.body).where(MUTES.c.id == number)):
            return mute_of(body)
        raise MissingError(f"There is no mute {number}.")

    return writer.call(end)


def _commit(writer: Writer, processor: Processor) -> None:
    """Commit, and bring the status up to date, so that the caller finds its change in the counts."""
    processor.connection.commit()
    writer.status.statistics = processor.statistics()


def _apply(action: Action, entry: Entry, act: Act, note: str | None) -> None:
    handling = entry.read_handling()
    if action is Action.ACKNOWLEDGE and entry.state == AlertState.OPEN:
        entry.state, handling.acknowledged = AlertState.ACKNOWLEDGED.value, act
    elif action is Action.RESOLVE and entry.state != AlertState.RESOLVED:
        entry.resolve(Resolution.BY_HAND, to_microseconds(act.time))
        handling.resolved_by = act.by
    elif action is Action.REOPEN and entry.state != AlertState.OPEN:
        entry.reopen()
        handling.acknowledged, handling.resolved_by, handling.reopened = None, None, act
    if note is not None:
        handling.note = Note(act.by, act.time, _storable_lines(note)) if note.strip() else None
    entry.write_handling(handling)


def _storable_lines(text: str) -> str:
    return "\n".join(map(storable, text.strip().splitlines()))


def _require_sound(action: Action, choice: AlertChoice, note: str | None) -> None:
    if not queries.conditions(choice):
        raise InputError("Choose the alerts, by their ids or by state, rule, type, instance or up_to.")
    if len(choice.ids or ()) > limits.PAGE_ROWS:
        raise InputError(f"At most {limits.PAGE_ROWS:,} ids can be given at once. Choose by state or rule instead.")
    if not all(0 <= number <= 2**62 for number in (*(choice.ids or ()), choice.instance or 0, choice.up_to or 0)):
        raise InputError("The number of an alert or an instance is out of range.")
    if note is None and action is Action.NOTE:
        raise InputError('Give the note, as in {"note": "Called the customer"}.')
    _require_short("A note", note or "")


def _require_short(what: str, text: str) -> None:
    if len(text) > limits.NOTE_CHARACTERS:
        raise InputError(f"{what} can have {limits.NOTE_CHARACTERS:,} characters at most, and this has {len(text):,}.")


def _require_known(scope: MuteScope, project: Project) -> None:
    """Raise `InputError` for a scope that is empty, or that names what the model lacks and so would mute nothing."""
    if scope.field and not scope.value:
        raise InputError(f"Give the value that {quoted(scope.field)} must have.")
    if not (scope.rule or scope.type or scope.value):
        raise InputError("Say what to mute: a rule, a type of alert or a value.")
    _require_short("A note", scope.note)
    _require_short("A value", scope.value)
    model = project.model
    emitted = [*rule_kinds.ALERT_TYPES, *map(emitted_type, model.of_kind(kinds.OUTBOUND))]
    names = common_fields(emitted, project.catalog)
    for what, name, known in (
        ("rule", scope.rule, [rule.id for rule in model.of_kind(*rule_kinds.RULES)]),
        ("type of alert", scope.type, emitted),
        ("value or field of an alert", scope.field, [*names, *(value.id for value in model.of_kind(*kinds.VALUES))]),
    ):
        if name and name not in known:
            raise InputError(f"The model has no {what} {quoted(name)}.{suggestion(name, known)}")


def _end_of(request: MuteRequest, now: datetime, project: Project) -> datetime:
    """Return when a mute is to end. A time without a zone is in the model's."""
    until, duration = request.until, request.duration
    if until and duration is None:
        duration = (until if until.tzinfo else until.replace(tzinfo=project.model.zone)) - now
    elif until or duration is None:
        raise InputError("Give either `until`, a time such as 2026-01-05T18:00:00Z, or `for`, a duration such as PT2H.")
    if duration.total_seconds() <= 0:
        raise InputError(f"A mute must end in the future, and it is now {now:%Y-%m-%d %H:%M} UTC.")
    if duration.days > limits.MUTE_DAYS:
        raise InputError(f"A mute can last {limits.MUTE_DAYS:,} days at most.")
    return now + duration
