"""Trends: their periods, gaps, counts and caveats, and how a layout names them."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pytest

from bamstudio.errors import InputError
from bamstudio.explore.filters import CaseFilter, StartedBetween
from bamstudio.project.formats.dashboard_layout import Gadget, layout_text, read_layout
from bamstudio.replay.inputs import Advance, Send
from tests.support import models as m
from tests.support import summaries as s
from tests.support.simulating import Simulating

WEDNESDAY = datetime(2026, 1, 7, 9, tzinfo=UTC)
DAY = timedelta(days=1)
DONE = m.rule("promise", "done", m.role("until", "close"), within="duration('P2D')", target="0.9")
KPIS = s.kpis(
    s.kpi("cases", s.aggregate("count", "key")),
    s.kpi("mean", s.aggregate("avg", "n")),
    s.kpi("of_small", s.aggregate("avg", "n", s.where("n", "lessThan", "5"))),
    s.kpi("name", s.aggregate("max", "text"), type="string"),
    s.kpi("constant", s.formula("1")),
)


@pytest.fixture
def run(tmp_path):
    return Simulating(s.write_summarised(tmp_path, KPIS, members=[DONE]), WEDNESDAY)


def case(name, day, n=None, closes=True):
    time = WEDNESDAY + day * DAY
    return [Send(type_, {"id": name, "n": n}, time) for type_ in ("Open", "Close")[: 1 + closes]]


def trend(run, *conditions, **keys):
    return run.after(gadgets=(Gadget("trend", **keys),), filter=CaseFilter("", conditions)).figures[0]


def test_each_period_stands_alone_with_its_counts_and_says_why_it_is_biased(run):
    run.after(*case("a", 0, 2), *case("b", 6, 4), *case("c", 7, closes=False), *case("d", 21, 9, closes=False))
    kept = trend(run, rule="done", by="week")
    series = kept.content
    assert (kept.title, series.scale.target) == ("Done: share kept by week started", Decimal("0.9"))
    assert list(map(series.described, series.positions)) == [
        "2026-W02: 100% (1 of 1); only part of the week",
        "2026-W03: 50% (1 of 2)",
        "2026-W04: no value (0 cases)",
        "2026-W05: no value (0 of 0 · 1 case); only part of the week, 1 still pending",
    ]
    mean = trend(run, kpi="mean", by="week").content
    assert (mean.values, mean.described(1)) == ([2, 4, None, 9], "2026-W03: 4 (1 of 2 cases); 1 still open")
    assert trend(run, kpi="of_small", by="week").content.caveats[1] == "1 still open"
    cases = trend(run, kpi="cases", by="week").content
    assert (cases.values, cases.caveats[1]) == ([1, 2, None, 1], "")
    cut = trend(run, StartedBetween(WEDNESDAY + 5 * DAY, WEDNESDAY + 7 * DAY), rule="done", by="week").content
    assert (cut.values, cut.caveats) == ([1], ["only part of the week"])


@pytest.mark.parametrize(("days", "grain", "periods"), [(20, "day", 21), (100, "week", 15), (500, "month", 17)])
def test_the_periods_suit_the_span_in_which_cases_started(run, days, grain, periods):
    run.after(*case("a", 0), *case("b", days), Advance(900 * DAY))
    series = trend(run, kpi="cases").content
    assert (series.grain, len(series.values)) == (grain, periods)


def test_a_long_trend_shows_its_latest_periods(run):
    run.after(*case("a", 0), *case("b", 500), Advance(DAY))
    figure = trend(run, kpi="cases", by="day")
    assert (figure.content.labels[-1], figure.note) == ("2027-05-22", "The latest 400 days.")


@pytest.mark.parametrize(("kpi", "reason"), [("cases", "no cases"), ("name", "Only numbers"), ("constant", "reads no")])
def test_a_trend_that_cannot_be_drawn_says_why(run, kpi, reason):
    figure = trend(run, kpi=kpi)
    assert figure.content is None
    assert reason in figure.note


def test_a_layout_names_a_trend_and_its_periods():
    gadgets, file = [Gadget("trend", kpi="k"), Gadget("trend", rule="r", by="week")], Path("m.dashboard.yaml")
    assert read_layout(layout_text(gadgets), file) == gadgets
    for wrong, reason in ((Gadget("trend", kpi="k", by="year"), "day, week, month"), (Gadget("trend"), "kpi or rule")):
        with pytest.raises(InputError, match=reason):
            read_layout(layout_text([wrong]), file)
