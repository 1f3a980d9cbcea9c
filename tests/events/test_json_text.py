import json
from datetime import UTC, datetime, timedelta

from bamstudio.events.writers.json_text import json_text


def test_plain_values_are_written_as_the_standard_library_writes_them():
    value = {"100% é": [1, True, False, None, 0.5, "%s"], "%s": {}, '"': {"%": None}}
    assert json_text(value) == json.dumps(value)


def test_times_and_durations_have_no_trailing_zeros():
    times = [datetime(2026, 1, 10, 9, 0, 0, fraction, UTC) for fraction in (0, 500_000)]
    durations = [timedelta(seconds=10), timedelta(days=1, seconds=0.25), -timedelta(hours=10, minutes=20)]
    assert json.loads(json_text([*times, *durations])) == [
        *("2026-01-10T09:00:00Z", "2026-01-10T09:00:00.5Z"),
        *("PT10S", "P1DT0.25S", "-PT10H20M"),
    ]
