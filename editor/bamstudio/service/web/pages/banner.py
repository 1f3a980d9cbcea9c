"""This module says what keeps a service's figures from being complete, or its messages from going out."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from bamstudio.errors import counted, quoted
from bamstudio.expressions.local_times import time_with_zone
from bamstudio.service.status import BindingState, State, Status

_INCOMPLETE = "Figures may be incomplete."
_STATES = {
    State.STARTING: "has been starting",
    State.STANDBY: "has been on standby",
    State.NO_STORE: "has been without its store",
    State.FULL: "has had no room for events",
    State.STOPPED: "has been stopping",
}


class Trouble(NamedTuple):
    """A trouble is one line of the banner."""

    headline: str
    consequence: str
    cause: str = ""


def troubles_of(status: Status, zone: tzinfo) -> Iterator[Trouble]:
    def since(start: datetime) -> str:
        return f"since {time_with_zone(start, zone)}."

    if (state := status.state) is not State.READY:
        yield Trouble(
            f"The service is not ready. It {_STATES[state]} {since(status.since)}", _INCOMPLETE, status.problem
        )
        return
    for name, source in status.sources.items():
        if source.problem:
            read_to_end = datetime.now(UTC) - timedelta(seconds=time.monotonic() - source.caught_up)
            yield Trouble(f"The source {quoted(name)} has been down {since(read_to_end)}", _INCOMPLETE, source.problem)
    reports = status.report().bindings
    for name, binding in status.bindings.items():
        if binding.state is BindingState.RETRYING:
            waiting = f"Alerts are not being sent, with {counted(reports[name].backlog or 0, 'message')} waiting."
            consequence = _INCOMPLETE if binding.direction == "inbound" else waiting
            headline = f"The binding {quoted(name)} has been down {since(binding.down_since)}"
            yield Trouble(headline, consequence, binding.problem)
    if status.clock_problem:
        yield Trouble("The clock is in doubt.", "Deadlines may be wrong.", status.clock_problem)
