"""This module has a model with every kind of rule, random events for it, and a plain recomputation of its results.

The recomputation shares nothing with the engine. It walks through the time minute by minute, and keeps whole lists.
"""

import random
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from tests.support.models import calendar, inbound, mapping, metric, role, rule, tag, thing, trigger, write_model

START = datetime(2026, 1, 5, 9, tzinfo=UTC)
OPEN_MINUTES = (range(0, 20), range(30, 45), range(60, 15 * 60))
"""The calendar is open in these minutes after the start."""
RULES = ("promise", "warm", "beat", "needs", "never", "few")


class Settings(NamedTuple):
    has_calendar: bool
    has_from: bool
    repeats: bool
    warns: bool
    has_clearing: bool
    has_after: bool
    count: int


class Step(NamedTuple):
    """Each letter of `text` is something that the event does. It sets the limit to `n` if it has an L."""

    minute: int
    type: str
    id: str
    text: str = ""
    n: int | None = None
    x: int | None = None

    @property
    def time(self):
        return START + timedelta(minutes=self.minute)

    @property
    def data(self):
        return {"id": self.id, "text": self.text, "n": self.n, "x": self.x}


def random_case(seed, length=70):
    """Return settings and steps. Limits are short and even, so that many events fall on a limit or a warning."""
    draw = random.Random(seed)
    settings = Settings(*(draw.random() < share for share in (0.5, 0.75, 0.7, 0.6, 0.5, 0.8)), draw.randrange(4))
    shares = {"F": 0.3, "U": 0.2, "C": 0.06, "P": 0.12, "R": 0.25, "L": 0.15, "O": 0.35, "A": 0.25, "!": 0.08}
    steps, minute = [], 0
    for position in range(length):
        minute += draw.choice((0, 0, 1, 1, 1, 2, 3))
        type = "Open" if position < 2 else draw.choices(("Open", "Step", "Close"), (3, 30, 1))[0]
        text = "".join(letter for letter, share in shares.items() if draw.random() < share)
        limit = draw.choice((None, 0, 2, 4, 4, 6, 6, 8, 12))
        steps.append(Step(minute, type, draw.choice("ab"), text, limit, draw.choice((None, 1, 4, 5, 7, 7, 7))))
    return settings, steps


def write_rules_model(folder, settings):
    def does(letter):
        return f"contains(step/extendedData/text, '{letter}')"

    def on(name, letter):
        return role(name, "step", does(letter))

    shared = {"calendar": "Office" if settings.has_calendar else None}
    timed = shared | {"warnAt": "0.5" if settings.warns else None}
    limit = "duration('PT1M') * limit"
    members = [
        inbound("step"),
        inbound("close"),
        trigger("ends", onEvent="close", ends=True),
        trigger("fulfils", onEvent="step", when=does("U")),
        metric("limit", "integer", "open/extendedData/n", f"if ({does('L')}) then step/extendedData/n else limit"),
        metric("heat", "decimal", "step/extendedData/x"),
        metric("waits", "boolean", f"if ({does('P')}) then true() else if ({does('R')}) then false() else waits"),
        metric("fails", "integer", mapping("1 idiv (string-length(key) - 1)", on="spoils")),
        rule(
            "promise",
            "promise",
            on("from", "F") * settings.has_from,
            role("until", "fulfils"),
            on("cancelledBy", "C"),
            paused="waits",
            within=limit,
            repeats=str(settings.repeats).lower(),
            **timed,
        ),
        rule(
            "sustained",
            "warm",
            condition="heat gt 5",
            for_=limit,
            clearsWhen="heat lt 4" if settings.has_clearing else None,
            **timed,
        ),
        rule("heartbeat", "beat", on("on", "O"), every=limit, **timed),
        rule("requires", "needs", on("on", "O"), on("after", "A"), within=limit, **shared),
        rule(
            "forbids",
            "never",
            on("on", "O"),
            on("after", "A") * settings.has_after,
            within=limit if settings.has_after else None,
            **shared,
        ),
        rule("atMost", "few", on("on", "O"), on("on", "A"), count=settings.count, within=limit, **shared),
        rule("forbids", "spoils", on("on", "!")),  # This fails the event after all other rules have had their turn.
        tag("stopwatch", id="warm_time", **{"bs:while": "heat gt 5"}),
    ]
    hours = [("Mon", "09:00", "09:20"), ("Mon", "09:30", "09:45"), ("Mon", "10:00", "24:00")]
    return write_model(folder, thing(*members), more=calendar(hours=hours))


@dataclass
class _Round:
    counted: int = 0
    is_open: bool = True
    is_warned: bool = False
    is_violated: bool = False
    is_kept: bool = False


@dataclass
class _Case:
    key: str
    limit: int | None
    is_active: bool = True
    heat: int | None = None
    waits: bool = False
    warm_minutes: int = 0
    took: timedelta | None = None
    rounds: dict = field(default_factory=lambda: {name: [] for name in RULES[:3]})
    times: dict = field(default_factory=lambda: {"after": [], "counted": []})
    violations: dict = field(default_factory=lambda: dict.fromkeys(RULES, 0))

    def open_round(self, name):
        return next((round_ for round_ in self.rounds[name] if round_.is_open), None)


class Recomputation:
    """This has the values of each instance, and the sorted alerts as (minute, key, rule, type), at the last minute."""

    def __init__(self, settings, steps, last_minute):
        self._settings, self._cases, self.alerts = settings, [], []
        for self._minute in range(last_minute + 1):
            for step in steps:
                if step.minute == self._minute:
                    self._take(step)
            for case in self._cases:
                if case.is_active and self._minute < last_minute:
                    self._pass_minute(case)
        self.alerts.sort()
        self.values = list(map(self._values, self._cases))

    def _take(self, step):
        case = next((case for case in self._cases if case.key == step.id and case.is_active), None)
        if step.type == "Open":
            if case is None:
                self._cases.append(case := _Case(step.id, step.n))
                case.rounds["beat"].append(_Round())
                case.rounds["promise"] += [_Round()] * (not self._settings.has_from)
            case.limit = step.n
        elif case is None or (step.type == "Step" and "!" in step.text):
            return
        elif step.type == "Close":
            if (round_ := case.open_round("promise")) and not round_.is_violated:
                self._violate(case, "promise", round_)
            case.is_active = False
            return
        else:
            self._step(case, step)
        for name in case.rounds:
            self._check(case, name, 0)

    def _step(self, case, step):
        case.limit = step.n if "L" in step.text else case.limit
        case.heat, case.waits = step.x, "P" in step.text or (case.waits and "R" not in step.text)
        self._promise(case, step.text)
        is_warm, round_ = case.heat is not None and case.heat > 5, case.open_round("warm")
        clears = not self._settings.has_clearing or (case.heat is not None and case.heat < 4)
        if is_warm and not round_:
            case.rounds["warm"].append(_Round())
        elif round_ and not is_warm and (clears or not round_.is_violated):
            self._close(case, "warm", round_)
        if "O" in step.text:
            self._close(case, "beat", case.open_round("beat"))
            case.rounds["beat"].append(_Round())
        self._occurrences(case, step.text)

    def _promise(self, case, text):
        if (round_ := case.open_round("promise")) and ("U" in text or "C" in text):
            if not round_.is_violated and case.limit is not None and round_.counted > case.limit:
                self._violate(case, "promise", round_)
            case.took = timedelta(minutes=round_.counted) if "U" in text else case.took
            round_.is_kept = "U" in text and not round_.is_violated
            self._close(case, "promise", round_)
        may_open = self._settings.has_from and (self._settings.repeats or not case.rounds["promise"])
        if "F" in text and may_open and not case.open_round("promise"):
            case.rounds["promise"].append(_Round())

    def _occurrences(self, case, text):
        def recent(name):
            ages = (sum(map(self._counts, range(minute, self._minute))) for minute in case.times[name])
            return sum(case.limit is None or age <= case.limit for age in ages)

        if "O" in text and not recent("after"):
            self._violate(case, "needs")
        if "O" in text and (recent("after") or not self._settings.has_after):
            self._violate(case, "never")
        case.times["after"] += [self._minute] * ("A" in text)
        if "O" in text or "A" in text:
            case.times["counted"].append(self._minute)
            if recent("counted") > self._settings.count:
                self._violate(case, "few")

    def _pass_minute(self, case):
        case.warm_minutes += case.heat is not None and case.heat > 5
        for name in case.rounds:
            round_ = case.open_round(name)
            if round_ and self._counts(self._minute) and not (name == "promise" and case.waits):
                self._check(case, name, 0.001)
                round_.counted += 1

    def _check(self, case, name, more):
        round_ = case.open_round(name)
        if round_ is None or round_.is_violated or case.limit is None:
            return
        if round_.counted + more > case.limit:
            self._violate(case, name, round_)
        elif self._settings.warns and not round_.is_warned and round_.counted + more > case.limit / 2:
            round_.is_warned = True
            self.alerts.append((self._minute, case.key, name, "Rule_At_Risk"))

    def _counts(self, minute):
        return not self._settings.has_calendar or any(minute in minutes for minutes in OPEN_MINUTES)

    def _violate(self, case, name, round_=None):
        case.violations[name] += 1
        self.alerts.append((self._minute, case.key, name, "Rule_Violated"))
        if round_:
            round_.is_violated = True

    def _close(self, case, name, round_):
        round_.is_open = False
        if round_.is_violated:
            self.alerts.append((self._minute, case.key, name, "Rule_Cleared"))

    def _values(self, case):
        values = {"key": case.key, "promise/took": case.took, "warm_time": timedelta(minutes=case.warm_minutes)}
        for name, count in case.violations.items():
            values |= {f"{name}/violations": count, f"{name}/verdict": "violated" if count else "met"}
        rounds, open_round = case.rounds["promise"], case.open_round("promise")
        kept = sum(round_.is_kept for round_ in rounds)
        if not case.violations["promise"]:
            values["promise/verdict"] = "pending" if open_round else "met" if kept else "cancelled" if rounds else None
        elapsed = timedelta(minutes=rounds[-1].counted) if rounds else None
        values |= {"promise/rounds": len(rounds), "promise/kept": kept, "promise/elapsed": elapsed}
        if not (open_round and case.is_active) or open_round.is_violated or case.waits or case.limit is None:
            values["promise/due"] = None
        elif (left := case.limit - open_round.counted) > 0:
            minutes = [minute for minute in range(self._minute, self._minute + 100) if self._counts(minute)]
            values["promise/due"] = START + timedelta(minutes=minutes[left - 1] + 1)
        return values
