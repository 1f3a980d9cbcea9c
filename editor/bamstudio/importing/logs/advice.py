"""What a log suggests, and where a choice would give a wrong answer, in words."""

from collections.abc import Iterator

from bamstudio.errors import counted, shortened
from bamstudio.importing.logs.plan import START, ImportPlan, Promise, activity_name
from bamstudio.importing.logs.survey import EndingStatistics, PromiseStatistics, Survey

_MOST_KEPT = 6


def suggested_plan(name: str, survey: Survey, ends: list[str] | None = None) -> ImportPlan:
    """It splits no case of this log."""
    ends = survey.likely_ends if ends is None else ends
    return ImportPlan(
        name, ends, survey.ending(ends, 0).days_needed, kept_columns=[*survey.labels, *survey.numbers][:_MOST_KEPT]
    )


def overview(survey: Survey) -> str:
    first = min(case[0][0] for case in survey.cases)
    counts = f"{counted(survey.activities.total(), 'event')} in {counted(len(survey.cases), 'case')}"
    return f"{counts}, from {first.date()} to {survey.end.date()}."


def about_ends(survey: Survey, ends: list[str], days_open: int, ending: EndingStatistics) -> Iterator[str]:
    if not ends:
        yield "No case will ever end. Its duration is the time from its first event to its latest."
        return
    as_last, as_earlier = survey.places(ending.follow_ups)
    for activity in ends:
        last, earlier = as_last[activity], as_earlier[activity]
        name = activity if activity_name(activity) == activity else f"Activity {activity}"
        cases = "every case" if last == len(survey.cases) else counted(last, "case")
        yield f"{name} ends {cases}" + (f", but also occurs earlier in {earlier:,}" if earlier else "") + "."
    if ending.open_cases:
        yield f"At the end of the log, {counted(ending.open_cases, 'case')} would be open, with no duration yet."
    if ending.following_events:
        events, cases = counted(ending.following_events, "more event"), counted(ending.continued_cases, "case")
        yield f"After an end, {events} would follow, in {cases}."
    if ending.follow_ups:
        names = shortened(", ".join(map(activity_name, ending.follow_ups)), 200)
        yield f"Counted as a follow-up, which does not reopen a case: {names}."
    if ending.split_off:
        when = f"after {counted(days_open, 'day')}" if days_open else "at once"
        yield f"Closing cases {when} would count {counted(ending.split_off, 'case')} too many."
        yield f"Keeping them open for {counted(ending.days_needed, 'day')} avoids that."
    elif ending.following_events:
        yield f"Kept open for {counted(days_open, 'day')}, no case is split."


def about_promise(promise: Promise, keeping: PromiseStatistics) -> str:
    b, a = activity_name(promise.activity), activity_name(promise.after)
    early = f"; in {keeping.came_first:,}, it came before {a}" if promise.after != START else ""
    late = "1 was late" if keeping.late == 1 else f"{keeping.late:,} were late"
    pending, whose = ("1 is", "its") if keeping.pending == 1 else (f"{keeping.pending:,} are", "their")
    total = sum(keeping) - keeping.came_first
    return (
        f"Of {counted(total, 'case')}, {keeping.met:,} met it and {late}. "
        f"In {keeping.missing:,}, {b} never followed{early}. "
        f"{pending} pending: the log ends before {whose} deadline."
    )
