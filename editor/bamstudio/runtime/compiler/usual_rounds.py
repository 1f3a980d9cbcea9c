"""This module writes out what `Promise` does with a round that simply opens, or is simply kept.

Most rounds are such, and the calls of the general way would make a promise cost more than one built from triggers. A
traced program always takes the general way, and tests compare both with a plain recomputation.
"""

from bamstudio.expressions.temporal import MICROSECOND, ZERO
from bamstudio.model import rule_kinds
from bamstudio.runtime.agenda import END_OF_TIME
from bamstudio.runtime.compiler.linkage import Linkage
from bamstudio.runtime.compiler.source import SourceBuilder
from bamstudio.runtime.rules import changes as bits
from bamstudio.runtime.rules.timed_rules import OPEN, Promise
from bamstudio.runtime.stopwatches import ORIGIN, WorkingStopwatch


def write_usual_rounds(linkage: Linkage, source: SourceBuilder, promise: Promise, limit: str, is_paused: str) -> None:
    """Write the start of a promise's turn. `limit` and `is_paused` are source. Nothing may follow from its values."""
    bind, stopwatch, element = source.bind, promise.stopwatch, promise.element
    [deadline] = linkage.deadlines.of(element)
    time = f"{bind(stopwatch.working_time)}(at)" if isinstance(stopwatch, WorkingStopwatch) else "at"
    with source.block(f"if roles == {bits.UNTIL} and values[{promise.stage}] and values[{promise.violations}] == 0"):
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
    opening = bits.FROM if element.of_kind(rule_kinds.FROM) else bits.BEGINS
    is_first = f"roles == {opening} and values[{promise.rounds}] == 0"
    is_in_range = f"(limit := {limit}) and {bind(ZERO)} < limit < {bind(END_OF_TIME)} - at"
    with source.block(f"if {is_first} and not {is_paused} and {is_in_range}", element):
        source.add(f"started = {time}")
        if promise.calendar:
            reach = bind(promise.calendar.reached_and_passed)
            source.add(f"due, exceeds = {reach}(started - {bind(ORIGIN)} + limit, at)")
        else:
            source.add(f"exceeds = (due := at + limit) + {bind(MICROSECOND)}")
        _write_slots(
            source, {promise.stage: repr(OPEN), promise.verdict: repr(rule_kinds.PENDING), promise.rounds: "1"}
        )
        _write_slots(source, {stopwatch.total: bind(ZERO), stopwatch.open: "started", promise.opened: "at"})
        _write_slots(source, {promise.limit: "limit", promise.due: "due", promise.exceeds: "exceeds"})
        source.add(f"return {bind(linkage.deadlines.set_now)}({bind(deadline)}, instance, exceeds, now)", element)


def _write_slots(source: SourceBuilder, new_values: dict[int, str]) -> None:
    for slot, value in new_values.items():
        source.add(f"values[{slot}] = {value}")
