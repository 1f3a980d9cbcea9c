"""This module suggests an import plan for a log, and explains in sentences what the user's choices would lead to."""

from collections.abc import Iterable, Iterator

from bamstudio.errors import counted, shortened
from bamstudio.expressions.local_times import localized
from bamstudio.importing.logs.plan import START, ImportPlan, activity_name
from bamstudio.importing.logs.promise_preview import Outcome, PromisePreview
from bamstudio.importing.logs.sample import Roles, Sample
from bamstudio.importing.logs.survey import EndingStatistics, Survey

MIN_DAYS_OPEN = 365
"""A later log may go on with a case months after its end, and would otherwise count it a second time."""


def suggested_plan(name: str, survey: Survey, ends: list[str] | None = None) -> ImportPlan:
    """Return a default plan, which keeps ended cases open long enough that no case of this log is split."""
    ends = survey.likely_ends if ends is None else ends
    return ImportPlan(
        name,
        ends,
        days_to_keep_open(survey, ends),
        worked=suggested_work(survey),
        kept_columns=list(survey.columns.kept),
    )


def suggested_work(survey: Survey, promised: Iterable[str] = ()) -> list[str]:
    """Return the one activity whose working time is measured: a promised one, or else the most often started."""
    candidates = (*promised, *(activity for activity, _ in survey.starts.most_common()))
    return [activity for activity in candidates if survey.starts[activity] and activity in survey.activities][:1]


def days_to_keep_open(survey: Survey, ends: list[str]) -> int:
    return max(MIN_DAYS_OPEN, survey.ending(ends, 0).days_needed)


def overview(survey: Survey) -> str:
    """Return a sentence that gives the log's numbers of events and cases, and its dates."""
    first, last = localized((min(case[0][0] for case in survey.cases), survey.end), survey.options.model_zone)
    counts = f"{counted(sum(map(len, survey.cases)), 'event')} in {counted(len(survey.cases), 'case')}"
    return f"{counts}, from {first.date()} to {last.date()}."


def about_columns(sample: Sample, roles: Roles) -> Iterator[str]:
    """Yield sentences about the columns that have a role beside those of the case, the activity and the time."""
    if date := sample.date_column(roles.time):
        yield f"The day is in the column {date}."
    if roles.start:
        yield f"An activity starts at {roles.start}, and happens when it is completed at {roles.time}."
    if roles.lifecycle:
        yield f"An activity happens when the column {roles.lifecycle} says that it is complete."


def about_left_out_columns(survey: Survey, plan: ImportPlan) -> Iterator[str]:
    """Yield a sentence that names the useful columns for which the model has no room, if there are any."""
    if names := [column for column in survey.columns.left_out if column not in plan.columns]:
        yield f"To keep replays quick, the model leaves out these columns: {shortened(', '.join(names), 400)}"


def ending_advice(survey: Survey, ends: list[str], days_open: int, ending: EndingStatistics) -> Iterator[str]:
    """Yield sentences that say what would happen to the log's cases if these activities ended them."""
    if not ends:
        yield "No case will ever end. Its duration is the time from its first event to its latest."
        return
    as_last, as_earlier = survey.last_and_earlier_counts(ending.follow_ups)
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
        yield f"Counted as a follow-up, which does not reopen a case: {names}" + ("" if names.endswith("…") else ".")
    if ending.split_off:
        when = f"after {counted(days_open, 'day')}" if days_open else "at once"
        yield f"Closing cases {when} would count {counted(ending.split_off, 'case')} too many."
        yield f"Keeping them open for {counted(ending.days_needed, 'day')} avoids that."
    elif ending.following_events:
        yield f"Kept open for {counted(days_open, 'day')}, no case is split."


def promise_advice(preview: PromisePreview) -> str:
    """Return sentences that say how well a promise was kept in the log."""
    promise, counts = preview.promise, preview.outcomes
    b, a = activity_name(promise.activity), activity_name(promise.after)
    early = f"; in {preview.came_first:,}, it came before {a}" if promise.after != START else ""
    late = "1 was late" if counts[Outcome.LATE] == 1 else f"{counts[Outcome.LATE]:,} were late"
    pending, whose = ("1 is", "its") if counts[Outcome.PENDING] == 1 else (f"{counts[Outcome.PENDING]:,} are", "their")
    met, decided = counts[Outcome.MET], preview.counted_cases
    return (
        f"Of {counted(counts.total(), 'case')}, {met:,} met it and {late}. "
        f"In {counts[Outcome.MISSING]:,}, {b} never followed{early}. "
        f"{pending} pending: the log ends before {whose} deadline."
    ) + (f" In time: {met / decided:.1%} ({met:,} of {decided:,})." if decided else "")
