"""This module makes a timeline of bounded size out of the tracks of a life."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

from bamstudio.errors import counted
from bamstudio.expressions.display import readable
from bamstudio.expressions.local_times import localized
from bamstudio.model import rule_kinds
from bamstudio.simulator.lanes.data import InstanceLanes, Lane, Period, Style, Topic, Viewport
from bamstudio.simulator.lanes.life import Life
from bamstudio.simulator.lanes.occurrence_tracks import ChildTrack
from bamstudio.simulator.lanes.rule_tracks import RuleTrack
from bamstudio.simulator.lanes.series import Entry
from bamstudio.simulator.lanes.track import Track

MOST_LANES, MOST_CHILDREN, MOST_COLUMNS = 150, 30, 300
_EARLIEST, _LATEST = datetime(2, 1, 1, tzinfo=UTC), datetime(9998, 1, 1, tzinfo=UTC)
_SHORTEST_FIT = timedelta(minutes=1)
_LIMITS = (Style.LIMIT_MOVED, Style.LIMIT_DROPPED, Style.LIMIT_AHEAD, Style.LIMIT_REACHED)
_OF_A_CASE = {topic.value for topic in (Topic.RULE, Topic.ALERTS, Topic.FAILURES, Topic.EVENTS, Topic.CHILD)}
_REACH_AHEAD, _REACH_OTHERWISE = 6, 0.5
"""Pending limits, and then the clock and other limits, are fitted in if they are within so many lengths of the life."""


def assembled(life: Life, viewport: Viewport, clock: datetime) -> InstanceLanes:
    zone, latest, children = life.context.model_zone, life.latest, list(life.occurrences.children.values())
    tracks = [track for track in life.tracks if track.topic is Topic.RULE or track.outermost(latest)]
    outermost = [entry for track in (*tracks, *children) for entry in track.outermost(latest)]
    fitted, extent = _periods(life, outermost)
    if life.closed:  # Its instance may be kept for long after that, with a limit that only ends it.
        own = (track for track in (*tracks, *children) if _rank(track) in _OF_A_CASE)
        fitted, _ = _periods(life, [entry for track in own for entry in track.outermost(latest)], life.closed)
        extent = Period(min(fitted.start, extent.start), max(fitted.end, extent.end))
    period, columns = viewport.period or fitted, min(max(viewport.columns, 1), MOST_COLUMNS)
    listed = _children_in(children, period)
    ordered = sorted((*tracks, *listed), key=_rank)
    if life.closed:
        ordered.sort(key=lambda track: _rank(track) == Topic.LIMIT.value)
    lanes = [track.lane(period, columns, latest) for track in ordered[:MOST_LANES]]
    notes = list(_notes(lanes, len(ordered), len(listed), len(children)))
    return InstanceLanes(
        life.instance,
        life.parent,
        f"{life.context.name} {life.instance.label}",
        _summary(life, tracks, outermost),
        zone,
        viewport,
        localized(fitted, zone),
        localized(extent, zone),
        localized(clock, zone),
        lanes,
        notes,
    )


def _rank(track: Track) -> int:
    is_of_rule = track.element and track.element.kind in rule_kinds.RULES
    return (Topic.RULE if is_of_rule else track.topic).value


def _children_in(children: list[ChildTrack], period: Period) -> list[ChildTrack]:
    """Return all descendants if they are few, and otherwise some that lived in a period, violators first."""
    if len(children) <= MOST_CHILDREN:
        return children
    alive = (child for child in children if child.created <= period.end and (child.ended or period.end) >= period.start)
    return sorted(alive, key=lambda child: not child.violated)[:MOST_CHILDREN]


def _periods(life: Life, entries: Sequence[Entry], closed: datetime | None = None) -> tuple[Period, Period]:
    """Return the period that fits what has happened, and the one that has every mark."""
    latest = life.latest
    happened = [entry.start for entry in entries if entry.style not in _LIMITS]
    happened += [life.created, closed or (life.created if latest.ending is None else latest.time)]
    if any(entry.style in (Style.RUNNING, Style.AT_RISK) and entry.end == latest.time for entry in entries):
        happened.append(latest.time)
    start, end = min(happened), max(happened)
    ahead = [entry.start for entry in entries if entry.style is Style.LIMIT_AHEAD]
    others = [latest.time, *(entry.start for entry in entries if entry.style in _LIMITS)]
    length = end - start or min((time - end for time in (*ahead, latest.time) if time > end), default=timedelta())
    near = [
        time
        for times, reach in ((ahead, _REACH_AHEAD), (others, _REACH_OTHERWISE))
        for time in times
        if (time - end) / reach <= length
    ]
    fitted = _with_margins(start, max([end, *near]))
    whole = _with_margins(min(start, *others), max(end, *others))
    return fitted, Period(min(fitted.start, whole.start), max(fitted.end, whole.end))


def _with_margins(start: datetime, end: datetime) -> Period:
    """Return a period with a little room before it, and room after it for the labels of its last marks."""
    start, end = (min(max(time, _EARLIEST), _LATEST) for time in (start, end))
    length = max(end - start, _SHORTEST_FIT)
    return Period(
        start - min(length / 30, start - _EARLIEST), start + min(length * 1.16, _LATEST - start + _SHORTEST_FIT)
    )


def _summary(life: Life, tracks: list[Track], entries: Sequence[Entry]) -> str:
    latest, sentences = life.latest, []
    rules = [track for track in tracks if isinstance(track, RuleTrack)]
    for verdict in (rule_kinds.VIOLATED, rule_kinds.PENDING, rule_kinds.MET):
        if names := [track.name for track in rules if track.verdict(latest) == verdict]:
            sentences.append(f"{verdict.capitalize()}: {', '.join(names)}.")
    if life.closed:
        return " ".join([*sentences, f"Closed after {readable(max(life.closed - life.created, timedelta()))}."])
    if latest.ending is not None:
        return " ".join([*sentences, f"Ended after {readable(max(latest.time - life.created, timedelta()))}."])
    # A log's case stays active long after its last event, so its age would mislead.
    times = [entry.start for entry in entries if entry.style in (Style.EVENT, Style.LATE_EVENT)] or [life.created]
    span = max(times) - min(times)
    return " ".join([*sentences, f"Its events span {readable(span)}." if span else "It is active."])


def _notes(lanes: list[Lane], lane_count: int, listed: int, child_count: int) -> Iterator[str]:
    merged = [mark.merged for lane in lanes for mark in lane.marks if mark.merged > 1]
    if merged:
        yield f"{sum(merged):,} close marks are merged into {len(merged):,}."
    if listed < child_count:
        yield f"{listed:,} of {counted(child_count, 'child instance')} are shown, from those that lived in this period."
    if lane_count > len(lanes):
        yield f"The first {len(lanes):,} of {lane_count:,} lanes are shown."
