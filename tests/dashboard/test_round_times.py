from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from bamstudio.dashboard.axis_ticks import time_ticks
from bamstudio.dashboard.kpi_history import KpiHistory
from bamstudio.dashboard.round_times import first_round_time
from bamstudio.project.loading import load_project
from bamstudio.replay.clock_driver import ClockDriver
from bamstudio.runtime.engine import Engine, EngineOptions
from tests.support import models as m
from tests.support import summaries as s

BERLIN = ZoneInfo("Europe/Berlin")
MARCH = datetime(2026, 3, 1, tzinfo=UTC)


@pytest.mark.parametrize("zone", ["Europe/Berlin", "Asia/Kathmandu", "Australia/Lord_Howe", "America/Santiago"])
@pytest.mark.parametrize("hours", [1, 3, 24])
def test_round_times_are_those_of_the_local_clock_all_year(zone, hours):
    quarters = (MARCH + timedelta(minutes=15 * number) for number in range(96 * 260))
    clocks = ((time, time.astimezone(ZoneInfo(zone))) for time in quarters)
    expected = [time for time, local in clocks if local.minute == 0 and local.hour % hours == 0]
    after = [MARCH, *(time + timedelta.resolution for time in expected[:-1])]
    assert [first_round_time(time, timedelta(hours=hours), ZoneInfo(zone)) for time in after] == expected


def test_ticks_stay_at_local_midnight_when_summer_time_begins():
    first, last = (datetime(2026, 3, day, 12, tzinfo=UTC).timestamp() for day in (27, 31))
    midnights = [(datetime(2026, 3, day, tzinfo=BERLIN).timestamp(), f"{day} Mar") for day in range(28, 32)]
    assert time_ticks(first, last, 60, BERLIN) == midnights


@pytest.fixture
def engine(tmp_path):
    kpis = s.kpis(s.kpi("k", s.aggregate("sum", "n")))
    engine = Engine(load_project(m.write_model(tmp_path, m.thing(*s.MEMBERS), more=kpis, zone=BERLIN)), EngineOptions())
    engine.advance(MARCH)
    return engine


def test_a_long_history_is_sampled_at_local_midnight(engine):
    history = KpiHistory(engine)
    driver = ClockDriver(engine, history)
    for days in (1, 10, 150):
        driver.advance_idle(MARCH + timedelta(days=days))
    assert [f"{time.astimezone(BERLIN):%H:%M}" for time, _ in history.samples] == ["00:00"] * 150


def test_samples_that_were_taken_in_another_zone_are_kept(engine):
    history = KpiHistory(engine)
    stored = [(MARCH + timedelta(days=day), {"k": day}) for day in range(1, 150)]
    history.samples += stored
    engine.advance(MARCH + timedelta(days=150))
    ClockDriver(engine, history).advance_idle(MARCH + timedelta(days=151))
    assert history.samples[:149] == stored
