"""Each choice that the filter offers must leave as many cases as its count says, and ranges must read as typed."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from bamstudio.errors import InputError
from bamstudio.explore.columns import START
from bamstudio.explore.filter_choices import (
    MOST_CHOICES,
    Extremes,
    FoundConditions,
    Path,
    PathChoices,
    ValueChoices,
    choice_text,
    chosen_in,
    conditions_for,
    flaw_of,
    subject_of,
    subjects_of,
)
from bamstudio.explore.filter_ranges import RangeText
from bamstudio.explore.filters import HasValue, InRange, PassesThrough, StartedBetween
from tests.support.listed_orders import log_of, random_orders, run_of

COUNT = MOST_CHOICES + 30


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return run_of(tmp_path_factory.mktemp("orders"), random_orders(COUNT))


def range_text(run, name):
    return RangeText(log_of(run).columns[name], run.project.analysis)


def test_each_choice_leaves_the_cases_that_it_counts_under_the_rest_of_the_filter(run):
    other, edited = HasValue("team", ("South",), is_negated=True), HasValue("@state", ("open",))
    log, rest = log_of(run, other, edited), log_of(run, other)
    context = log.context.element
    for subject in subjects_of(context):
        is_path = isinstance(subject, Path)
        query = PathChoices("", edited, subject) if is_path else ValueChoices("", edited, subject.name)
        counts = query.answer(log).counts
        assert [count for _, count in counts] == sorted((count for _, count in counts), reverse=True) != []
        for value, count in counts[:8]:
            for is_negated in (False, True):
                [condition] = conditions_for(subject, [value], is_negated)
                assert rest.where([condition]).cases.height == (rest.cases.height - count if is_negated else count)
                assert (subject_of(condition, context), chosen_in(condition)) == (subject, ([value], is_negated))
                assert not flaw_of(condition, context)


def test_a_search_reaches_the_values_that_are_too_rare_to_be_listed(run):
    log = log_of(run)
    assert ValueChoices("", None, "key").answer(log).more == 30
    assert ValueChoices("230", None, "key").answer(log) == ([("230", 1)], 0)
    assert [value for value, _ in ValueChoices("1,200", None, "amount").answer(log).counts] == [1200]
    assert [value for value, _ in ValueChoices("empty", None, "team").answer(log).counts] == [None]


def test_what_is_typed_in_full_comes_first(run):
    log = log_of(run, HasValue("team", ("North", "north-east")))
    for search in ("North", "north-east"):
        assert FoundConditions(search.upper(), None).answer(log).counts[0][0] == HasValue("team", (search,))
    assert FoundConditions("take", None).answer(log).counts[0] == (PassesThrough("Take"), log.cases.height)
    assert choice_text(("Take", "Check", "Check")) == "Take → Check \N{MULTIPLICATION SIGN}2"


def test_days_are_those_of_the_model_s_zone_and_the_last_is_included(run):
    text = range_text(run, START)
    day = text.condition("2026-03-29", "2026-03-29")
    assert day == StartedBetween(datetime(2026, 3, 28, 23, tzinfo=UTC), datetime(2026, 3, 29, 22, tzinfo=UTC))
    assert log_of(run, day).cases.height == 23 * 3
    assert text.texts(day) == ("2026-03-29", "2026-03-29")
    assert text.texts(text.condition("", "2026-03-29 14:30")) == ("", "2026-03-29 14:30:00")
    assert text.condition(" ", "") is None


@pytest.mark.parametrize(
    ("column", "typed", "value"),
    [
        ("amount", "1,200.50", Decimal("1200.5")),
        ("amount", "0.1000000000000000000005", Decimal("0.1000000000000000000005")),
        ("@duration", "1 d 2h 3 min 4 s", timedelta(days=1, hours=2, minutes=3, seconds=4)),
        ("@duration", "-90 min", -timedelta(minutes=90)),
        ("office_time", "5 days", timedelta(hours=40)),
    ],
)
def test_a_bound_is_read_exactly_and_survives_editing(run, column, typed, value):
    text = range_text(run, column)
    condition = text.condition(typed, typed)
    assert condition == InRange(column, value, value, includes_high=True)
    assert text.condition(*text.texts(condition)) == condition


@pytest.mark.parametrize(
    ("column", "low", "high", "message"),
    [
        ("amount", "1,5", "", "'1,5' cannot be read. Write it like 1200.5."),
        ("amount", "0,125", "", "cannot be read"),
        ("amount", "5", "4", "ends before it begins"),
        ("@duration", "5", "", "Write it like 2 d 4 h"),
        (START, "03/04/2026", "", "Write it like 2026-03-31"),
        (START, "", "9999-12-31", "cannot be read"),
        (START, "2026-03-02", "2026-03-01", "ends before it begins"),
    ],
)
def test_a_range_that_is_unclear_is_refused(run, column, low, high, message):
    with pytest.raises(InputError, match=message):
        range_text(run, column).condition(low, high)


def test_extremes_leave_out_the_edited_condition(run):
    edited = InRange("amount", 5, 10)
    assert Extremes("amount", None).answer(log_of(run, edited)) == (Decimal("9.5"),) * 2
    assert Extremes("amount", edited).answer(log_of(run, edited))[1] == 1200


@pytest.mark.parametrize(
    ("condition", "flaw"),
    [
        (HasValue("gone", ("a",), is_negated=True), "no longer in the model"),
        (HasValue("amount", ("9.5",), is_negated=True), "now a decimal"),
        (InRange("team", 1, None), "now a string"),
    ],
)
def test_a_condition_that_no_longer_fits_the_model_is_never_ignored(run, condition, flaw):
    assert flaw_of(condition, log_of(run).context.element) == flaw
    with pytest.raises(InputError):
        log_of(run, condition)
