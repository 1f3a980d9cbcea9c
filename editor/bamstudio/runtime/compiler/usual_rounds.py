"""This module writes out what `Promise` does with a round that simply opens, pauses, goes on, or is kept.

Most rounds are such, and the calls of the general way would make a promise cost more than one built from triggers. A
traced program always takes the general way, and tests compare both with a plain recomputation.
"""

from datetime import timedelta

from bamstudio.expressions.temporal import MICROSECOND, ZERO
from bamstudio.model import rule_kinds
from bamstudio.runtime.compiler.linkage import Linkage
from bamstudio.runtime.compiler.source import SourceBuilder
from bamstudio.runtime.rules import changes as bits
from bamstudio.runtime.rules.timed_rules import OPEN, Promise
from bamstudio.runtime.stopwatches import ORIGIN, WorkingStopwatch

_CENTURY = timedelta(days=36_500)


def write_usual_rounds(linkage: Linkage, source: SourceBuilder, promise: Promise, limit: str, is_paused: str) -> None:
    """Write the start of a promise's turn. `limit` and `is_paused` are source. Nothing may follow from its values."""
    bind, stopwatch, element = source.bind, promise.stopwatch, promise.element
    [deadline] = linkage.deadlines.of(element)
    time = _counted_time(source, promise)
    is_open = f"values[{promise.stage}]" + f" and at >= values[{promise.opened}]" * promise.has_from
    with source.block(f"if roles == {bits.UNTIL} and {is_open} and values[{promise.violations}] == 0"):
        source.add(f"limit, total, started = {limit}, values[{stopwatch.total}], values[{stopwatch.open}]", element)
        source.add(f"if started and (time := {time}) > started: total += time - started")
        with source.block("if limit is None or total <= limit"):
            emptied = promise.stage, promise.due, stopwatch.open, deadline.due, deadline.queued
            _write_slots(source, dict.fromkeys(emptied, "None"))
            _write_slots(source, {promise.limit: "limit", stopwatch.total: "total", promise.took: "total"})
            _write_slots(source, {promise.verdict: repr(rule_kinds.MET), promise.kept: f"values[{promise.kept}] + 1"})
            source.add("return")
    if promise.warning_share:
        return
    opening = bits.FROM if promise.has_from else bits.BEGINS
    is_first = f"roles == {opening} and values[{promise.rounds}] == 0"
    with source.block(f"if {is_first} and not {is_paused} and {_is_in_range(source, limit)}", element):
        _write_slots(
            source, {promise.stage: repr(OPEN), promise.verdict: repr(rule_kinds.PENDING), promise.rounds: "1"}
        )
        _write_slots(source, {stopwatch.total: bind(ZERO), promise.opened: "at", promise.limit: "limit"})
        _write_counting(linkage, source, promise, "limit")


def write_usual_pauses(linkage: Linkage, source: SourceBuilder, promise: Promise, limit: str, is_paused: str) -> None:
    """Write the start of a promise's watch, on the same terms as `write_usual_rounds`."""
    if promise.warning_share:
        return
    stopwatch, [deadline] = promise.stopwatch, linkage.deadlines.of(promise.element)
    is_in_order = f"at >= (values[{promise.switched}] or at) and at >= values[{promise.opened}]"
    is_usual = f"values[{promise.stage}] == {OPEN!r} and {is_in_order} and {_is_in_range(source, limit)}"
    with source.block(f"if {is_usual}", promise.element):
        source.add(f"total, started = values[{stopwatch.total}], values[{stopwatch.open}]")
        with source.block(f"if {is_paused}", promise.element):
            fits = f"total <= (counted := total + ({_counted_time(source, promise)} - started)) <= limit"
            with source.block(f"if started and {fits}"):
                _write_slots(source, {promise.switched: "at", promise.limit: "limit", stopwatch.total: "counted"})
                _write_slots(source, dict.fromkeys((stopwatch.open, promise.due, promise.exceeds), "None"))
                source.add(
                    f"return {source.bind(linkage.deadlines.set_now)}({source.bind(deadline)}, instance, None, now)"
                )
        with source.block("elif not started and total < limit"):
            _write_slots(source, {promise.switched: "at", promise.limit: "limit"})
            _write_counting(linkage, source, promise, "(limit - total)")


def _counted_time(source: SourceBuilder, promise: Promise) -> str:
    stopwatch = promise.stopwatch
    return f"{source.bind(stopwatch.working_time)}(at)" if isinstance(stopwatch, WorkingStopwatch) else "at"


def _is_in_range(source: SourceBuilder, limit: str) -> str:
    """Return a test that puts the limit into `limit`, and is true only if no sum of times can overflow."""
    return f"(limit := {limit}) and {source.bind(ZERO)} < limit < {source.bind(_CENTURY)} and at.year < 9800"


def _write_counting(linkage: Linkage, source: SourceBuilder, promise: Promise, time_left: str) -> None:
    """Write code that starts the count, sets the deadline for when the time left will have passed, and returns."""
    bind, [deadline] = source.bind, linkage.deadlines.of(promise.element)
    source.add(f"started = {_counted_time(source, promise)}")
    if promise.calendar:
        reach = bind(promise.calendar.reached_and_passed)
        source.add(f"due, exceeds = {reach}(started - {bind(ORIGIN)} + {time_left}, at)")
    else:
        source.add(f"exceeds = (due := at + {time_left}) + {bind(MICROSECOND)}")
    _write_slots(source, {promise.stopwatch.open: "started", promise.due: "due", promise.exceeds: "exceeds"})
    source.add(f"return {bind(linkage.deadlines.set_now)}({bind(deadline)}, instance, exceeds, now)", promise.element)


def _write_slots(source: SourceBuilder, new_values: dict[int, str]) -> None:
    for slot, value in new_values.items():
        source.add(f"values[{slot}] = {value}")
