from datetime import timedelta
from decimal import Decimal

import pytest

import bamstudio
from tests.runtime.conftest import Trial
from tests.support.models import context, every, inbound, key, metric, outbound, tag, trigger
from tests.support.summaries import (
    THING,
    aggregate,
    during,
    formula,
    kpi,
    kpis,
    where,
    write_summarised,
)


@pytest.fixture
def watch(tmp_path):
    return lambda *each, members=(): Trial(bamstudio.load(write_summarised(tmp_path, kpis(*each), members=members)))


def values(trial):
    return trial.monitor.state()["kpis"]


def filled(trial, field, *given):
    for number, value in enumerate(given):
        trial.send("Open", str(number), **{field: value})
    return values(trial)


def test_an_average_skips_empty_values_and_does_not_drift(watch):
    assert filled(watch(kpi("k", aggregate("avg", "n"))), "n", 100, 200, None) == {"k": 150}
    mean = filled(watch(kpi("k", aggregate("avg", "n"))), "n", 79, 102, 45, 98, 100, 65, 100)["k"]
    assert str(mean) == "84.14285714285714285714285714285714"


def test_over_no_values_only_a_count_has_one_and_a_deviation_needs_two(watch):
    trial = watch(
        *(kpi(name, aggregate(name, "n")) for name in ("count", "sum", "min", "stddev")),
        kpi("ratio", formula("1 div count")),
    )
    assert values(trial) == {"count": 0, "sum": None, "min": None, "stddev": None, "ratio": None}
    assert filled(trial, "n", 4) == {"count": 1, "sum": 4, "min": 4, "stddev": None, "ratio": 1}


def test_a_huge_value_that_comes_and_goes_leaves_a_sum_exact(watch):
    trial = watch(kpi("k", aggregate("sum", "x")))
    filled(trial, "x", "0.1", "1e60")
    assert values(trial.send("Step", "1", x="0.2")) == {"k": Decimal("0.3")}


@pytest.mark.parametrize(
    ("test", "count"),
    [
        (("equals", "'a_c'"), 1),
        (("notEquals", "'abc'"), 3),
        (("in", "'abc'", "'b'", "()"), 2),
        (("notIn", "'abc'"), 3),
        (("lessThan", "'abc'"), 2),
        (("like", "'a_c'"), 3),
        (("like", "'a*%'"), 1),
        (("notLike", "'%c'"), 1),
        (("isNull",), 1),
        (("isNotNull",), 4),
        (("equals", "()"), 0),
    ],
)
def test_filters(watch, test, count):
    trial = watch(kpi("k", aggregate("count", "key", where("text", *test))))
    assert filled(trial, "text", "abc", "a_c", "a*c", "b", None) == {"k": count}


def test_the_ends_of_periods(watch):
    periods = {
        "rolling": during("rolling", numPeriods=1, periodType="hours"),
        "fixed": during("fixed", startDate="2026-01-05T09:00:00", endDate="2026-01-05T10:00:00", timezone="+01:00"),
        "last_quarter": during(
            "repeating", periodType="quarterly", periodBasis="previousPeriod", timezone="Asia/Tokyo"
        ),
        "month": during("rolling", numPeriods=1, periodType="months"),
    }
    trial = watch(*(kpi(name, aggregate("sum", "n", period)) for name, period in periods.items()))
    times = ["2026-01-05T08:00:00Z", "2026-01-05T09:00:00Z", "2025-12-31T14:59:59Z", "2025-12-31T15:00:00Z"]
    for number, time in enumerate(times):
        trial.send("Open", str(number), n=10**number, at=time)
    assert values(trial) == {"rolling": 10, "fixed": 1, "last_quarter": 100, "month": 1111}


def test_a_date_falls_on_its_own_day_in_any_zone(watch):
    today = during("repeating", "day", periodType="daily", timezone="America/New_York")
    trial = watch(
        kpi("k", aggregate("count", "key", today)), members=[metric("day", "date", "date(open/extendedData/text)")]
    )
    assert filled(trial, "text", "2026-01-05", "2026-01-06", "2026-01-05") == {"k": 2}


def test_a_trigger_sees_the_event_that_tests_it_and_a_failure_takes_it_back(watch):
    trial = watch(
        kpi("total", aggregate("sum", "n")),
        inbound("step", match="", noCorrelationMatches="raiseException", oneCorrelationMatch="ignore"),
        trigger("high", onEvent="step", when="100 div (total - 13) > 0"),
        outbound("tell", "high", x="total"),
    )
    trial.send("Open", n=5).send("Step", n=20).send("Step", n=13)
    assert (trial.alerts, values(trial), len(trial.failures)) == ([(0, 20)], {"total": 20}, 1)
    assert trial.column("context") == ["Thing"]


def test_timers_of_a_kpi_context_count_from_the_start_and_run_last(watch):
    trial = watch(
        kpi("oldest", aggregate("max", "age"), type="duration"),
        trigger("old", every(minutes=10), when="oldest ge duration('PT15M')", repeats=False),
        outbound("tell", "old", text="'kpi'"),
        members=[trigger("own", every(minutes=15), repeats=False), outbound("say", "own", text="'own'")],
    )
    trial.send("Open", minute=5).wait(hours=1)
    assert trial.alerts == [(20, "own"), (20, "kpi")]
    assert values(trial) == {"oldest": timedelta(hours=1)}


def test_what_changes_without_the_instance_is_followed(watch):
    child = context(
        "Part",
        inbound("add", creates=True, match="add/extendedData/id = ../key"),
        key("add/extendedData/part", name="part"),
    )
    share = aggregate("bs:share", "Part/part", tag("bs:condition", expression="../n > 1")).replace(
        f'{THING}"', f'{THING}/Part"'
    )
    recent = aggregate("count", "key", where("at", "greaterThan", "current-dateTime() - duration('PT1H')"))
    trial = watch(kpi("share", share), kpi("recent", recent), members=[child])
    assert values(trial.send("Open", n=1, at="2026-01-05T09:00:00Z").send("Add", part="p")) == {"share": 0, "recent": 1}
    assert values(trial.wait(hours=1))["recent"] == 0
    assert values(trial.send("Step", n=2))["share"] == 1
