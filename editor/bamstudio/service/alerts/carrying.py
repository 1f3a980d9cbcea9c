"""This module carries the inbox over a change of the model, and over a rebuild, which works all alerts out anew."""

from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby

from sqlalchemy import Connection, case, delete, select, update

from bamstudio.service.alerts import entries
from bamstudio.service.alerts.api import AlertState, Resolution
from bamstudio.service.alerts.entries import Entry, entry_in
from bamstudio.service.alerts.mutes import Mutes
from bamstudio.service.changes.change import ModelChange
from bamstudio.service.changes.record import Role
from bamstudio.service.store.outbox import CASES
from bamstudio.service.store.schema import ALERTS, INBOX

_CHUNK = 5_000
_SUBJECT = INBOX.c.context, INBOX.c.key, INBOX.c.rule, INBOX.c.type
_Caseless = dict[str, deque[Entry]]


def rename_in_inbox(change: ModelChange) -> None:
    """Write the new ids of contexts, rules and values into the inbox, the mutes and the links of unsent messages."""
    connection, matching, mutes = change.connection, change.matching, Mutes(change.connection)
    rules: dict[str, str] = {}
    values: dict[str, str] = {}
    for context in change.contexts:
        values |= matching.renamed(context, Role.VALUE)
        if renamed := matching.renamed(context, Role.RULE):
            rules |= renamed
            its_own = update(INBOX).where(INBOX.c.context == context.id, INBOX.c.rule.in_(renamed))
            connection.execute(its_own.values(rule=case(renamed, value=INBOX.c.rule)))
    if renamed := matching.renamed(matching.stored, Role.CONTEXT, Role.KPI_CONTEXT):
        for table in (INBOX, CASES):
            renaming = update(table).where(table.c.context.in_(renamed))
            connection.execute(renaming.values(context=case(renamed, value=table.c.context)))
    mutes.resume()
    for mute in mutes.active.values():
        mute.rule, mute.field = rules.get(mute.rule, mute.rule), values.get(mute.field, mute.field)
        mutes.save(mute)


@contextmanager
def keeping_states(connection: Connection) -> Iterator[None]:
    """Give the alerts that a `with` block works out anew the states of the present ones.

    An alert that has no forerunner is resolved, since it is about the past and nobody has been told of it. Only a
    violation that replaces an unresolved warning stays open. The order of the types brings that warning first.
    """
    caseless = _caseless(connection)
    connection.execute(delete(INBOX).where(INBOX.c.context.is_(None)))
    connection.execute(update(INBOX).values(id=-INBOX.c.id))  # So the old entries wait beside the new ones.
    yield
    changed: list[Entry] = []
    replaced: set[tuple[object, ...]] = set()
    rows = connection.execute(select(INBOX).order_by(*_SUBJECT, INBOX.c.id).execution_options(yield_per=_CHUNK))
    for _, group in groupby(map(entry_in, rows), lambda entry: (entry.context, entry.key, entry.rule, entry.type)):
        for new, old in _pairs(list(group)):
            if old is None and caseless:
                same = caseless.get(connection.scalar(select(ALERTS.c.body).where(ALERTS.c.id == new.id)) or "")
                old = same.popleft() if same else None
            its_round = new.context, new.key, new.rule, new.anchor
            if old and _is_pending(old) and new.resolution == Resolution.VIOLATED:
                replaced.add(its_round)
            if (old or its_round not in replaced) and _inherit(new, old):
                changed.append(new)
        if len(changed) >= _CHUNK:
            entries.store(connection, changed, replacing=True)
            changed.clear()
    entries.store(connection, changed, replacing=True)
    connection.execute(delete(INBOX).where(INBOX.c.id < 0))


def _caseless(connection: Connection) -> _Caseless:
    """Return the entries that people have handled among those from before the upgrade, by their alert's content."""
    handled = INBOX.c.context.is_(None) & INBOX.c.handling.is_not(None)
    found: _Caseless = defaultdict(deque)
    for row in connection.execute(select(INBOX, ALERTS.c.body).join(ALERTS, ALERTS.c.id == INBOX.c.id).where(handled)):
        found[row.body].append(entry_in(row))
    return found


def _pairs(group: list[Entry]) -> Iterator[tuple[Entry, Entry | None]]:
    """Pair the new entries of one case, rule and type with the old, first by their anchors and then in order."""
    by_anchor: dict[int | None, deque[Entry]] = defaultdict(deque)
    for old in reversed([entry for entry in group if entry.id < 0]):
        by_anchor[old.anchor].append(old)
    unpaired = []
    for new in (entry for entry in group if entry.id > 0):
        if same := by_anchor.get(new.anchor):
            yield new, same.popleft()
        else:
            unpaired.append(new)
    left = sorted((old for same in by_anchor.values() for old in same), key=lambda old: old.id)
    # Pairing starts with the newest, because retention and purges take away the oldest.
    rest = iter(left)
    yield from ((new, next(rest, None)) for new in reversed(unpaired))


def _is_pending(entry: Entry) -> bool:
    """Tell whether an alert is waiting to resolve itself."""
    return bool(entry.is_watched) and entry.state != AlertState.RESOLVED


def _inherit(new: Entry, old: Entry | None) -> bool:
    """Give a new entry what its forerunner had, and tell whether that has changed it."""
    before = new.state, new.resolution, new.resolved, new.mute, new.handling
    if old is None:
        new.resolve(Resolution.REBUILD, None)
    else:
        new.mute, new.handling = old.mute, old.handling
        if not (_is_pending(old) and new.state == AlertState.RESOLVED):
            new.state, new.resolution, new.resolved = old.state, old.resolution, old.resolved
    return before != (new.state, new.resolution, new.resolved, new.mute, new.handling)
