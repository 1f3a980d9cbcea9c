"""Every rule reports each of its bad fixtures exactly once, and none of its good ones."""

import pytest

import bamstudio
from bamstudio.validation.validator import all_rules, rule_name
from tests.support.folders import ROOT
from tests.support.models import metric
from tests.support.problem_list import problem_list
from tests.support.rule_fixtures import fixtures_of, problems_in


@pytest.mark.parametrize("code", [rule.CODE for rule in all_rules()], ids=rule_name)
def test_one_mistake_gives_one_problem(tmp_path, code):
    fixtures = fixtures_of(code, tmp_path)
    for words, fixture in fixtures.BAD.items():
        problems = problems_in(tmp_path, fixture)
        assert [problem.code for problem in problems] == [code], problems
        assert words in problems[0].message
    for fixture in fixtures.GOOD:
        assert problems_in(tmp_path, fixture) == []


def test_a_warning_can_be_silenced_for_one_element_and_an_error_cannot(tmp_path):
    silenced = {"bs:silence": "CWMMV5025W, CWMMV5008E"}
    members = metric("a", "integer", "1", **silenced) + metric("b", "integer", "1")
    assert [problem.element for problem in problems_in(tmp_path, members)] == ["/M/MDM/Thing/b"]
    assert len(problems_in(tmp_path, metric("a", "integer", "'text'", **silenced))) == 1


def test_the_division_that_undoes_an_out_of_cash_alert_is_found(atm):
    assert ("CWMMV5034W", "/ATM/MDM/ATM_MC/aux_slope") in [
        (problem.code, problem.element) for problem in bamstudio.validate(atm)
    ]


@pytest.mark.parametrize("name", ["atm", "orders", "claims", "helpdesk"])
def test_the_acceptance_cases_have_no_error(shared, name):
    assert [problem for problem in bamstudio.validate(shared / "cases" / name) if problem.severity == "error"] == []


def test_the_manual_lists_the_rules_as_they_are():
    assert (ROOT / "docs/problem-codes.md").read_text("utf-8") == problem_list(), (
        "run python -m tests.support.problem_list"
    )
