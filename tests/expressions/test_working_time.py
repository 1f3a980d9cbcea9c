from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bamstudio
from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.errors import EvaluationError
from bamstudio.model.calendars import week_of
from tests.support.examples import examples

MINUTE = timedelta(minutes=1)
AROUND = [
    ("Europe/Berlin", "2026-03-29T01:00Z"),
    ("Europe/Berlin", "2026-10-25T01:00Z"),
    ("America/Santiago", "2026-04-05T03:00Z"),  # The clock goes back across midnight.
    ("Australia/Lord_Howe", "2019-10-05T15:30Z"),  # It goes forward by half an hour.
    ("Pacific/Apia", "2011-12-30T10:00Z"),  # A whole day is left out.
    ("Asia/Kolkata", "2020-01-01T00:00Z"),
]


def is_open(local, shifts, holidays):
    minute, day = 60 * local.hour + local.minute, local.weekday()

    def covers(days, opens, closes):
        if opens < closes:
            return day in days and opens <= minute < closes
        return (day in days and minute >= opens) or ((day - 1) % 7 in days and minute < closes)

    return local.date() not in holidays and any(covers(*shift) for shift in shifts)


@settings(max_examples=examples(60))
@given(st.sampled_from(AROUND), st.randoms(use_true_random=True))
def test_working_time_equals_a_count_of_minutes(around, random):
    zone, centre = ZoneInfo(around[0]), datetime.fromisoformat(around[1])
    times = [0, 30, 120, 150, 180, 540, 1020, 1410]
    shifts = [
        (random.sample(range(7), random.randint(1, 7)), random.choice(times), random.choice([*times, 1440]))
        for _ in range(random.randint(1, 3))
    ]
    holidays = {centre.date() + timedelta(days=random.randint(-3, 3)) for _ in range(random.randint(0, 2))}
    calendar = Calendar(
        zone,
        week_of([(days, opens * MINUTE, closes * MINUTE) for days, opens, closes in shifts]),
        holidays.__contains__,
    )
    start = centre - random.randint(0, 3000) * MINUTE
    minutes = [start + each * MINUTE for each in range(random.randint(1, 6000))]
    open_ = [each for each in minutes if is_open(each.astimezone(zone), shifts, holidays)]
    end, total = minutes[-1] + MINUTE, len(open_) * MINUTE
    assert (calendar.between(start, end), calendar.between(end, start)) == (total, -total)
    assert calendar.add(start, total) == (open_[-1] + MINUTE if open_ else start)
    assert calendar.add(end, -total) == (open_[0] if open_ else end)


def test_times_beyond_a_calendar_are_refused():
    calendar = Calendar(UTC, week_of([([0], MINUTE, 2 * MINUTE)]), lambda day: False)
    for start, length in ((datetime.max, MINUTE), (datetime(2026, 1, 1), timedelta(days=400))):
        with pytest.raises(EvaluationError, match="1900 to 2199"):
            calendar.add(start, length)


def test_the_day_of_the_week_is_that_of_the_values_own_offset():
    assert bamstudio.evaluate("bs:day-of-week(dateTime('2026-01-04T23:30:00-05:00'))") == 7
    assert bamstudio.evaluate("bs:day-of-week(date('2026-01-05'))") == 1
