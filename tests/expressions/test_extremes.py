from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

import bamstudio
from bamstudio.expressions.functions import FUNCTIONS
from tests.support.commands import as_json
from tests.support.models import metric
from tests.support.promised_cases import as_log, ticket
from tests.support.summaries import write_summarised


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("max((1, 3, 2))", 3),
        ("fn:min((2, 1.5, 3))", Decimal("1.5")),
        ("max((2, 1.5))", Decimal(2)),
        ("min(((), 4, ()))", 4),
        ("max(((), ()))", None),
        ("max(())", None),
        ("max(7)", 7),
        ("max((1 + 1) * 2)", 4),
        ("max((min((9, 5)), (1 + 1) * 2)) + 1", 6),
        ("max(('a', 'B'))", "a"),
        ("min((true(), false()))", False),
        ("max((duration('PT90M'), duration('PT1H')))", timedelta(minutes=90)),
        (
            "min((dateTime('2026-01-05T09:30:00'), dateTime('2026-01-05T10:00:00+01:00')))",
            datetime(2026, 1, 5, 9, tzinfo=UTC),
        ),
        ("string(max((date('2026-01-05Z'), date('2026-02-01'))))", "2026-02-01"),
    ],
)
def test_the_least_and_the_greatest_item(expression, value):
    result = bamstudio.evaluate(expression)
    assert (result, type(result)) == (value, type(value))


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("max(1, 2)", r"as in max\(\(a, b\)\)"),
        ("min()", r"as in min\(\(a, b\)\)"),
        ("max((1, 'a'))", r"values of one type, not \(integer, string\)"),
        ("max((1, 2) + 1)", "Sequences are not supported"),
        ("max(((1, 2), 3))", "Sequences are not supported"),
        ("max(1 + (2, 3))", "Sequences are not supported"),
        ("abs((1, 2))", "Sequences are not supported"),
        ("max((1, 2)", "ends too early|missing|expected"),
    ],
)
def test_mistakes_are_explained(expression, words):
    with pytest.raises(bamstudio.ExpressionError, match=words):
        bamstudio.evaluate(expression)


def test_a_value_that_is_empty_as_the_model_runs_is_passed_over(tmp_path):
    members = [metric("most", "decimal", "max((n, x))"), metric("least", "decimal", "min((n, x, 0.5))")]
    log = as_log(tmp_path, [*ticket("none", "t"), *ticket("one", "t", "P")])
    instances = as_json("run", write_summarised(tmp_path, members=members), log)["instances"]
    assert [(one["values"]["most"], one["values"]["least"]) for one in instances] == [(None, 0.5), (1, 0.5)]


def test_content_assist_shows_the_brackets_of_the_list():
    assert FUNCTIONS["max"].signature("max") == "max((value, value, …)) → value"
