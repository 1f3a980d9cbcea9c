"""This module builds the account of a run's data: how many rows were read, what became of them, and why."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from bamstudio.errors import counted, quoted, shortened, suggestion
from bamstudio.events.notices import Notice, Outcome
from bamstudio.model import fields
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.outcomes import Fate
from bamstudio.runtime.undelivered import EventGroup

_MAX_GROUPS_SHOWN = 12
_WHY_UNUSED = {
    Fate.FILTERED: "passes no filter of the model",
    Fate.UNMATCHED: "finds no instance",
    Fate.IGNORED: "is ignored by the model's policy for the instances that it finds",
}


class Account(NamedTuple):
    """An account sorts the rows that were read into four counts. A row with several events counts once for each."""

    used: int = 0
    repeated: int = 0
    failed: int = 0
    unused: int = 0
    notices: tuple[Notice, ...] = ()

    @property
    def read(self) -> int:
        return self.used + self.repeated + self.failed + self.unused

    @property
    def is_clean(self) -> bool:
        """Tell whether there is nothing to say but the number of rows."""
        return self.read == self.used > 0 and not self.notices

    @property
    def summary(self) -> str:
        counts = ", ".join(f"{getattr(self, outcome):,} {outcome}" for outcome in Outcome)
        return f"{counted(self.read, 'row')} read: {counts}."

    def lines(self) -> list[str]:
        return [self.summary, *map(str, self.notices)]

    def record(self) -> dict[str, Any]:
        """Return the account as it stands in JSON."""
        notices = [
            {
                "outcome": str(notice.outcome),
                "count": notice.count,
                "reason": notice.reason,
                "examples": list(notice.examples),
            }
            for notice in self.notices
        ]
        return {"read": self.read, **{str(outcome): getattr(self, outcome) for outcome in Outcome}, "notices": notices}


def account_of(engine: Engine, of_reading: Iterable[Notice] = ()) -> Account:
    """Return the account of what an engine has been given, with the notices from the reading of its logs."""
    fates, notices = engine.fates, list(of_reading)
    left_out = {outcome: sum(notice.count for notice in notices if notice.outcome is outcome) for outcome in Outcome}
    used, failed = fates[Fate.DELIVERED], fates[Fate.FAILED]
    notices += [*_of_undelivered_events(engine), *_of_inbound_events(engine)]
    order = [Outcome.FAILED, Outcome.UNUSED, Outcome.REPEATED, Outcome.USED]
    notices.sort(key=lambda notice: (order.index(notice.outcome), -notice.count, notice.reason))
    unused = fates.total() - used - failed + left_out[Outcome.UNUSED]
    return Account(used, left_out[Outcome.REPEATED], failed, unused, tuple(notices))


def _of_undelivered_events(engine: Engine) -> Iterator[Notice]:
    groups = sorted(engine.undelivered.groups.items(), key=lambda item: (-item[1][0], item[1][1], item[0].fate))
    for group, (count, examples) in groups[:_MAX_GROUPS_SHOWN]:
        places = tuple(dict.fromkeys(f"{file}:{line}" if line else file for file, line, _ in examples if file))
        if group.fate is Fate.FAILED:
            what = f"an event of the type {quoted(group.type)} fails" if group.type else "a row cannot be read"
            first, *others = dict.fromkeys(example.reason.removesuffix(".") for example in examples)
            why = "".join([f" Here, {first}.", *(f" In another, {reason}." for reason in others)])
            yield Notice(f"{what}.{why}", places, count, Outcome.FAILED)
        else:
            yield Notice(_why_unused(group, engine), places, count, Outcome.UNUSED)
    if rest := sum(count for _, (count, _) in groups[_MAX_GROUPS_SHOWN:]):
        yield Notice(f"{counted(rest, 'more event')} of other types failed or went unused.")


def _why_unused(group: EventGroup, engine: Engine) -> str:
    kind = f"the root element {quoted(group.root, 200)}" if group.root else f"the type {quoted(group.type)}"
    kind = kind if group.root or group.type else "no type"
    if group.fate is not Fate.UNKNOWN_TYPE:
        return f"an event with {kind} {_WHY_UNUSED[group.fate]}."
    catalog, analysis = engine.project.catalog, engine.project.analysis
    if group.root:
        named = (shape.root_tag(event.get(fields.ROOT_ELEMENT)) for event, shape in analysis.shapes.items())
        tags = [tag for tag in named if tag.rpartition("}")[2] == group.root.rpartition("}")[2]]
        advice = f" The model expects {quoted(tags[0], 200)}." if tags else ""
    else:
        advice = "" if catalog.find(group.type) else suggestion(group.type or "", catalog.definitions)
    return f"the model takes no event with {kind}.{advice}"


def _of_inbound_events(engine: Engine) -> Iterator[Notice]:
    never = [
        event.id for event in engine.project.analysis.inbound_events if event.path not in engine.undelivered.reached
    ]
    if never and engine.fates.total():
        yield Notice(f"These inbound events were never delivered: {shortened(', '.join(never), 400)}.")
