"""This module makes the figures of rules: a tile, a table of all rules, a rule's cases, and the cases at risk."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from heapq import merge
from itertools import islice, repeat
from typing import Any

from bamstudio.analysis.aggregates import LATEST_VIOLATIONS, SHARE_OF_ROUNDS
from bamstudio.analysis.cubes import named
from bamstudio.dashboard import shares
from bamstudio.dashboard.figures import MOST_ROWS, DrillDown, Figure, Grid, Tile, case_name
from bamstudio.dashboard.instance_tables import Coverage, newest_note, none_figure
from bamstudio.expressions.temporal import MICROSECOND
from bamstudio.model import rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.kpi_scales import judging_scale
from bamstudio.model.rule_kinds import CANCELLED, MET, PENDING, VIOLATED
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.formats.gadget_kinds import Display
from bamstudio.runtime.agenda import END_OF_TIME
from bamstudio.runtime.aggregation.aggregates import Aggregate
from bamstudio.runtime.aggregation.open_rounds import OpenRound, OpenRounds
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.rules.timed_rules import Promise, TimedRule
from bamstudio.sentences.durations import exact_duration

_MINUTE = timedelta(minutes=1)
_PAST_WARNING = "\N{BLACK UP-POINTING TRIANGLE} past its warning"


class RuleFigures:
    """This class makes the figures of rules, and keeps their open rounds in order between refreshes."""

    def __init__(self) -> None:
        self._open_rounds: dict[Element, OpenRounds] = {}

    def figure(self, gadget: Gadget, coverage: Coverage) -> Figure:
        """Return a gadget's figure. Raises `InputError` if it names a rule that the model does not have."""
        rules, display = coverage.verdicts.rules, gadget.kind.display
        if display is Display.RULES:
            return _table_of_rules(coverage)
        if not gadget.rule:
            timed = [rule for rule in rules.values() if rule.kind in rule_kinds.TIMED_RULES]
            return self._at_risk("Cases at risk", timed, coverage)
        rule = named(rules, gadget.rule, "The model has no rule")
        if display is Display.VALUE:
            return _tile(rule, coverage)
        if display is Display.INSTANCES:
            return _cases(rule, coverage)
        if rule.kind in rule_kinds.TIMED_RULES:
            return self._at_risk(f"{rule.name}: cases at risk", [rule], coverage)
        return _latest_violations(rule, coverage)

    def close(self) -> None:
        """Stop following the instances until the next figure is wanted."""
        while self._open_rounds:
            self._open_rounds.popitem()[1].close()

    def _at_risk(self, title: str, rules: Sequence[Element], coverage: Coverage) -> Figure:
        lists = [self._refreshed(rule, coverage) for rule in rules]
        pairs = merge(*(zip(rounds.in_order, repeat(rounds.rule)) for rounds in lists), key=lambda pair: pair[0][:2])
        if not (soonest := list(islice(pairs, MOST_ROWS))):
            return Figure(title, None, "No case is at risk.")
        names_rule = len(rules) > 1
        case_title = (
            rules[0].context.name if len({rule.context for rule in rules}) == 1 and rules[0].context else "case"
        )
        rows = [
            [
                open_round.instance.label,
                *[rule.element.name] * names_rule,
                *_outlook(open_round, rule, coverage.engine.now),
            ]
            for open_round, rule in soonest
        ]
        header = [case_title, *["rule"] * names_rule, "state", "time left", "due"]
        count, warned = sum(len(rounds.in_order) for rounds in lists), sum(rounds.warned for rounds in lists)
        notes = [f"{count:,} open", f"{warned:,} past the warning" * bool(warned)]
        notes += [f"these {len(rows)} are due first"] * (count > len(rows))
        grid = _of_cases(header, rows, [open_round.instance for open_round, _ in soonest])
        return Figure(title, grid, shares.SEPARATOR.join(filter(None, notes)))

    def _refreshed(self, rule: Element, coverage: Coverage) -> OpenRounds:
        context = coverage.engine.population.context_of(rule)
        if rule not in self._open_rounds:
            timed = context.rules[rule]
            assert isinstance(timed, TimedRule)
            self._open_rounds[rule] = OpenRounds(timed, context)
        self._open_rounds[rule].refresh(coverage.engine.now, coverage.selection.of(context))
        return self._open_rounds[rule]


def _outlook(open_round: OpenRound, rule: TimedRule, now: datetime) -> list[Any]:
    """Return a round's state, the time that it may still count, and when that will have run out."""
    values = open_round.instance.values
    limit, is_paused = values[rule.limit], values[rule.stopwatch.open] is None
    states = [_PAST_WARNING] * open_round.is_warned + ["paused"] * is_paused + ["no limit"] * (limit is None)
    due = None if open_round.exceeds is END_OF_TIME else open_round.exceeds - MICROSECOND
    return [
        ", ".join(states) or "running",
        None if limit is None else _time_left(limit - rule.stopwatch.read(values, now), rule),
        values[rule.due] if isinstance(rule, Promise) else due,
    ]


def _time_left(left: timedelta, rule: TimedRule) -> timedelta | str:
    """Return the time left. Working time is put into words, since "1 d" would be taken for a working day."""
    return exact_duration(left - left % _MINUTE, rule.calendar) if rule.calendar else left


def _of_cases(header: list[str], rows: list[list[Any]], instances: Sequence[Instance]) -> Grid:
    """Return a grid whose rows lead to their cases."""
    cases = list(map(case_name, instances))
    steps = [DrillDown(label, Gadget("instances", context=id_, instance=number)) for number, id_, _, label in cases]
    return Grid(header, rows, steps=steps, cases=cases)


def _aggregate(rule: Element, name: str, coverage: Coverage) -> Aggregate:
    return coverage.verdicts.aggregate(rule, name, coverage.engine.now)


def _counts(rule: Element, coverage: Coverage) -> dict[str, int]:
    return coverage.verdicts.read(rule, coverage.engine.now)


def _worded(counts: dict[str, int], *verdicts: str) -> str:
    return shares.SEPARATOR.join(f"{counts[verdict]:,} {verdict}" for verdict in verdicts)


def _tile(rule: Element, coverage: Coverage) -> Figure:
    counts, is_promise = _counts(rule, coverage), rule.kind is rule_kinds.PROMISE
    kept, by_rounds = shares.outcomes(counts), ""
    if rule.flag(rule_kinds.REPEATS):
        rounds = shares.with_counts(_aggregate(rule, SHARE_OF_ROUNDS, coverage).all_totals())
        by_rounds = f"rounds: {rounds}" if rounds else ""
    tile = Tile(kept.result(), judging_scale(rule), shares.fraction(kept), change=by_rounds)
    return Figure(rule.name, tile, _worded(counts, VIOLATED, *[PENDING] * is_promise))


def _table_of_rules(coverage: Coverage) -> Figure:
    rules = coverage.verdicts.rules.values()
    if not rules:
        return Figure("Rules", None, "The model has no rules.")
    counts = [_counts(rule, coverage) for rule in rules]
    tiles = (Tile(shares.outcomes(own).result(), judging_scale(rule)) for rule, own in zip(rules, counts, strict=True))
    rows = [
        [rule.name, tile.scale.text(tile.value), *own.values(), tile.standing]
        for rule, own, tile in zip(rules, counts, tiles, strict=True)
    ]
    steps = [DrillDown(rule.name, Gadget("instances", rule=rule.id)) for rule in rules]
    return Figure("Rules", Grid(["rule", "share kept", *rule_kinds.VERDICTS, "standing"], rows, steps=steps))


def _cases(rule: Element, coverage: Coverage) -> Figure:
    """Return a table of the instances that have a verdict, with those that need attention first."""
    title, counts = f"{rule.name}: cases", _counts(rule, coverage)
    verdicts = [verdict for verdict in (VIOLATED, PENDING, CANCELLED, MET) if counts[verdict]]
    instances: list[Instance] = []
    for verdict in verdicts:
        instances += coverage.newest_in(_aggregate(rule, verdict, coverage), MOST_ROWS - len(instances))
    if not instances:
        return none_figure(title)
    context, now = instances[0].context, coverage.engine.now
    own = [rule.by_id[name] for name in ("verdict", "violations", "elapsed") if name in rule.by_id]
    columns = list(dict.fromkeys((*context.columns.keys, *own, *context.columns.shown)))
    header = context.columns.with_state((column.name.removeprefix(f"{rule.name}: ") for column in columns), "state")
    rows = [
        context.columns.with_state((instance.shown(column, now) for column in columns), instance.shown_state(now))
        for instance in instances
    ]
    rest = f". These are the first {len(rows)}, in that order." * (sum(counts.values()) > len(rows))
    grid = Grid(header, rows, cases=list(map(case_name, instances)))
    return Figure(title, grid, _worded(counts, *verdicts) + rest)


def _latest_violations(rule: Element, coverage: Coverage) -> Figure:
    title, latest = f"{rule.name}: latest violations", _aggregate(rule, LATEST_VIOLATIONS, coverage).all_totals()
    times = {number: time for time, number in latest.result()}
    if not (instances := coverage.numbered(list(times))):
        return none_figure(title)
    violations, now = rule.by_id["violations"], coverage.engine.now
    rows = [[instance.label, times[instance.number], instance.read(violations, now)] for instance in instances]
    grid = _of_cases([instances[0].context.element.name, "latest", "violations"], rows, instances)
    return Figure(title, grid, newest_note(len(rows), _counts(rule, coverage)[VIOLATED], "case"))
