"""This module defines the options with which `bamstudio import` states promises."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import click

from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.readers.tables.case_rows import activity_key
from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.errors import EvaluationError
from bamstudio.importing.logs.plan import LATEST_ACTIVITY, LimitTable, Pause, Promise, WorkingWeek, parse_limit
from bamstudio.importing.logs.sample import Roles, Sample
from bamstudio.importing.logs.survey import Survey
from bamstudio.sentences.durations import says_working_time


def promise_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options whose values make a `PromiseOptions`."""
    options = (
        click.option(
            "--within",
            type=(str, str, str),
            metavar="B DURATION A",
            multiple=True,
            help="Alert unless B follows within DURATION of A; '' is the case's start. "
            "DURATION is like PT4H, '90 min' or '5 working days'.",
        ),
        click.option(
            "--limit",
            "limits",
            type=(str, str, str, str),
            metavar="B COLUMN VALUE DURATION",
            multiple=True,
            help="The limit for B is DURATION while the column has this value.",
        ),
        click.option(
            "--pause",
            "pauses",
            type=(str, str, str),
            metavar="B COLUMN VALUE",
            multiple=True,
            help="The clock for B stands while the column has this value; '' is the latest activity.",
        ),
        click.option(
            "--working-hours",
            type=(str, str, str),
            metavar="DAYS FROM TO",
            help="What working time is.  [default: Mon-Fri 09:00 17:00]",
        ),
        click.option("--holidays", metavar="COUNTRY", help="Its public holidays are not working time: DE, or DE-BY."),
    )
    for option in reversed(options):
        command = option(command)
    return command


class _Setting(NamedTuple):
    """A setting is one use of `--limit` or `--pause`."""

    activity: str
    column: str
    value: str
    duration: str = ""


@dataclass(frozen=True)
class PromiseOptions:
    """These are the values of the options about promises, as they were typed."""

    within: tuple[tuple[str, str, str], ...]
    limits: tuple[tuple[str, str, str, str], ...]
    pauses: tuple[tuple[str, str, str], ...]
    working_hours: tuple[str, str, str] | None
    holidays: str | None

    def check(self) -> None:
        """Raise a usage error for the mistakes that show before the log is read."""
        if (self.working_hours or self.holidays) and not any(says_working_time(limit) for _, limit, _ in self.within):
            option = "--working-hours" if self.working_hours else "--holidays"
            raise click.UsageError(f"{option} needs a promise in working time, such as '5 working days'.")
        try:
            calendar = self.week("UTC").calendar
        except EvaluationError as error:
            raise click.UsageError(f"The working time is not valid: {error}.") from error
        promised = {activity_key(activity): activity for activity, _, _ in self.within}
        for activity, *_ in (*self.limits, *self.pauses):
            if activity_key(activity) not in promised:
                raise click.UsageError(
                    f"No --within is about {quoted(activity)}.{suggestion(activity, promised.values())}"
                )
        for limit in (*(limit for _, limit, _ in self.within), *(limit for *_, limit in self.limits)):
            parse_limit(limit, calendar)

    def week(self, zone: str) -> WorkingWeek:
        country, _, region = (self.holidays or "").partition("-")
        return replace(WorkingWeek(*(self.working_hours or ())), zone=zone, country=country, region=region)

    def columns(self, sample: Sample, roles: Roles) -> list[str]:
        """Return the columns that the pauses and limits read, other than that of the activity."""
        named = (_column(sample, roles, column) for _, column, *_ in (*self.limits, *self.pauses))
        return list(dict.fromkeys(column for column in named if column != LATEST_ACTIVITY))

    def promises(self, sample: Sample, roles: Roles, survey: Survey, week: WorkingWeek) -> Iterator[Promise]:
        """Yield the promises, each with the pauses and limits that name its activity."""

        def settings(given: tuple[tuple[str, ...], ...], activity: str, option: str) -> list[_Setting]:
            own = []
            for named, name, value, *duration in given:
                if activity_key(named) == activity_key(activity):
                    column = _column(sample, roles, name)
                    own.append(_Setting(named, column, value if column else survey.spelled(value), *duration))
            if len({setting.column for setting in own}) > 1:
                raise click.UsageError(f"Every {option} for {quoted(activity)} must name the same column.")
            if len({setting.value for setting in own}) < len(own):
                raise click.UsageError(f"{option} names a value twice for {quoted(activity)}.")
            return own

        for activity, limit, after in self.within:
            calendar = week.calendar if says_working_time(limit) else None
            pauses = settings(self.pauses, activity, "--pause")
            yield Promise(
                survey.spelled(activity),
                survey.spelled(after),
                parse_limit(limit, calendar),
                calendar is not None,
                pause=Pause(pauses[0].column, tuple(pause.value for pause in pauses)) if pauses else None,
                limit_table=_limit_table(settings(self.limits, activity, "--limit"), calendar),
            )


def _limit_table(limits: list[_Setting], calendar: Calendar | None) -> LimitTable | None:
    if not limits:
        return None
    if limits[0].column == LATEST_ACTIVITY:
        raise click.UsageError("--limit needs a column other than that of the activity.")
    if calendar is None and any(says_working_time(limit.duration) for limit in limits):
        raise click.UsageError(
            f"A --limit for {quoted(limits[0].activity)} is in working time, but its --within is not."
        )
    return LimitTable(limits[0].column, tuple((limit.value, parse_limit(limit.duration, calendar)) for limit in limits))


def _column(sample: Sample, roles: Roles, name: str) -> str:
    column = sample.column_like(name) if name else roles.activity
    if column != roles.activity and column in roles:
        raise InputError(f"The column {quoted(column)} has another role, so it cannot choose a pause or a limit.")
    return LATEST_ACTIVITY if column == roles.activity else column
