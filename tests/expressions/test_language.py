import json
from datetime import date, timedelta
from decimal import Decimal, localcontext

import pytest

from bamstudio import ExpressionError, evaluate


def test_the_w3c_cases(shared):
    def outcome(expression):
        try:
            return evaluate(f"string({expression})")
        except ExpressionError:
            return None

    cases = [json.loads(line) for line in (shared / "cases/xpath/qt3.jsonl").open(encoding="utf-8")]
    assert len(cases) > 1000
    assert [case["name"] for case in cases if outcome(case["expression"]) != case.get("string")] == []


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("0.1 + 0.2", Decimal("0.3")),
        ("-7 idiv 2", -3),
        ("() + 1", None),
        ("() = 1", False),
        ("if (()) then 1 else 2.5 (: a (: nested :) remark :)", Decimal("2.5")),
        ("duration(90)", timedelta(seconds=90)),
        ("decimal(duration('PT1.5S'))", Decimal("1.5")),
        ("date('2026-01-05') + duration('P30D')", date(2026, 2, 4)),
        ("dateTime('2026-01-01T00:30:00+01:00') lt dateTime('2026-01-01T00:00:00')", True),
        ("if (true()) then 1 else 1 idiv 0", 1),
    ],
)
def test_values(expression, value):
    result = evaluate(expression)
    assert (result, type(result)) == (value, type(value))


@pytest.mark.parametrize(
    ("expression", "at_fault", "complaint"),
    [
        ("1 + 'a'", "1 + 'a'", "does not work on an integer and a string"),
        ("1 + rond(2.5)", "rond", "Did you mean 'round'?"),
        ("1 == 1", "==", "Write '='"),
        ("2 * (1 div 0)", "(1 div 0)", "Division by zero"),
        ("if (1) then 1 else 'a'", "'a'", "Both must give one type"),
        ("(1, 2)", ",", "Sequences are not supported"),
        ("1 + duration('1h')", "1 + duration('1h')", "does not work"),
        ("concat('😀', 'a)", "'", "no closing quotation mark"),
    ],
)
def test_errors_point_at_the_characters(expression, at_fault, complaint):
    with pytest.raises(ExpressionError) as raised:
        evaluate(expression)
    assert expression[raised.value.start : raised.value.end] == at_fault
    assert complaint in raised.value.message


@pytest.mark.parametrize(
    "expression",
    ["(" * 5000 + "1" + ")" * 5000, "1" + " + 1" * 1000, "9" * 2000, "1e999999999", "'" + "a" * 30_000 + "'"],
    ids=range(5),
)
def test_limits(expression):
    with pytest.raises(ExpressionError, match="limit of"):
        evaluate(expression)


def test_the_host_programs_precision_is_not_used():
    with localcontext(prec=3):
        assert str(evaluate("1 div 3")).count("3") >= 28


def test_a_pattern_with_many_counts_keeps_its_time_limit(monkeypatch):
    monkeypatch.setattr("bamstudio.limits.PATTERN_SECONDS", 0.05)
    with pytest.raises(ExpressionError, match="ran for more than"):
        evaluate(f"matches('{'a' * 60}!', '^(a|aa)+$|b{{999}}c{{999}}d{{2147483647}}')")
