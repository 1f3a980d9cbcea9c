"""A filter goes into an address and comes back the same, and a bad address is refused with its reason."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from urllib.parse import parse_qsl, unquote_plus

import pytest

from bamstudio.dashboard.case_conditions import CountsIn, InGroup, RelatedTo
from bamstudio.errors import InputError
from bamstudio.explore.filters import (
    CaseFilter,
    FollowsVariant,
    HasValue,
    InRange,
    PassesThrough,
    StartedBetween,
    StartedWithin,
)
from bamstudio.project.loading import load_project
from bamstudio.service.cases.address import filter_of, query_of
from tests.support.filtered_model import write_filtered_model

MARCH, APRIL = datetime(2026, 3, 1, 5, tzinfo=UTC), datetime(2026, 4, 1, 4, tzinfo=UTC)
SECOND_HALF_PAST_ONE = datetime(2026, 11, 1, 6, 30, tzinfo=UTC)  # The clocks have just gone back.
NORTH = HasValue("text", ("north",))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return load_project(write_filtered_model(tmp_path_factory.mktemp("model")))


def read(query, project):
    return filter_of(parse_qsl(query, keep_blank_values=True), project)


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        ("", []),
        ("from=2026-03-01&to=2026-03-31", [StartedBetween(MARCH, APRIL)]),
        ("from=2026-11-01 01:30:00-05:00", [StartedBetween(SECOND_HALF_PAST_ONE, None)]),
        ("last=7d", [StartedWithin(timedelta(7))]),
        ("is.text=north&is.text=&is2.text=north", [HasValue("text", ("north", None)), NORTH]),
        ("is.text= a&b=c%#é ", [HasValue("text", (" a&b=c%#é ",))]),
        ("not.reply/verdict=met", [HasValue("reply/verdict", ("met",), True)]),
        ("is.x=-1.25&is.n=3", [HasValue("x", (Decimal("-1.25"),)), HasValue("n", (3,))]),
        ("is.at=2026-03-01T05:00:00Z", [HasValue("at", (MARCH,))]),
        ("min.n=1&max.n=3&below2.n=2", [InRange("n", 1, 3, True), InRange("n", None, 2)]),
        ("min.@duration=2 d 4 h", [InRange("@duration", timedelta(hours=52), None, True)]),
        ("min.at=2026-03-01&max.at=2026-03-31", [InRange("at", MARCH, APRIL)]),
        (r"through=a&not-through=b\>c>d\\", [PassesThrough("a"), PassesThrough("b>c", "d\\", True)]),
        ("variant=a>b>a&not-variant=", [FollowsVariant(("a", "b", "a")), FollowsVariant((), True)]),
        ("kpi=total", [CountsIn("total")]),
        ("of=context=Part&is.weight=4", [RelatedTo(CaseFilter("Part", (HasValue("weight", (4,)),)))]),
    ],
)
def test_a_filter_comes_back_from_its_readable_address(project, text, conditions):
    case_filter = CaseFilter("", tuple(conditions))
    query = query_of(case_filter, project)
    assert unquote_plus(query) == text
    assert read(query, project) == case_filter


def test_other_contexts_groups_and_the_blank_fields_of_a_form_are_read(project):
    assert read("context=Part&from=&to=&last=&through=&min.weight=", project) == CaseFilter("Part")
    assert read("is.age=90+min", project).conditions == (HasValue("age", (timedelta(minutes=90),)),)
    [group] = (case_filter := read("group=Cube>TerminationTime:day>2026-03-02", project)).conditions
    assert (type(group), group.member) == (InGroup, date(2026, 3, 2))
    assert read(query_of(case_filter, project), project) == case_filter


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("form=2026-03-01", "no parameter 'form'. Did you mean 'from'?"),
        ("is.txet=a", "no value 'txet'. Did you mean 'text'?"),
        ("context=Nothing", "no context"),
        ("is.n=many", "'many' is not an integer"),
        ("from=yesterday", "Write it like 2026-03-31"),
        ("to=9999-12-31", "cannot be read"),
        ("from=2026-03-02&to=2026-02-01", "ends before it begins"),
        ("from=2026-03-02&from=2026-02-01", "Give one value"),
        ("min.text=a", "has no ranges"),
        ("max.n=1&below.n=2", "either max or below"),
        ("min.n=1e999999999", "cannot be read"),
        ("last=soon", "not a duration"),
        ("through=a>b>c", "one activity, or two"),
        ("kpi=none", "no KPI"),
        ("group=Cube>kind>2026-03-01", "a dimension of time"),
        ("of=" * 6, "over the limit of 4 filters"),
        pytest.param("&".join(f"through={n}" for n in range(21)), "limit of 20 conditions", id="many"),
        pytest.param("is.text=" + "x" * 8_000, "limit of 8,000 characters", id="long"),
    ],
)
def test_a_bad_address_is_refused_with_its_reason(project, query, reason):
    with pytest.raises(InputError) as refusal:
        read(query, project)
    assert reason in refusal.value.message
