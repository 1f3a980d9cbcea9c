"""Each rule has a module of fixtures with its name: BAD, by a part of the message, and GOOD.

A fixture is a whole model, or members for a context that is sound without them. FILES stand beside it.
"""

import importlib

import pytest

import bamstudio
from bamstudio.validation.validator import all_rules, rule_name
from tests.support.folders import ROOT
from tests.support.models import definitions, metric, model_text, thing
from tests.support.problem_list import problem_list

AGENTS = """
class Idle(Agent): ...
class Setter(Agent):
    def process(self, event):
        self.instance["a"] = self.instance["key"]
class Teller(Agent):
    def process(self, event):
        self.emit("alert")
class Aliased(Agent):
    def process(self, event):
        thing, n = self.instance, event.data["n"]
        thing["a"] = self.lookup("Thing", n)
class Seeker(Agent):
    def process(self, event):
        self.lookup("Things", "a")
class Reader(Agent):
    def process(self, event):
        event.data["txet"]
def twice(x): ...
"""


def problems_in(folder, fixture):
    (folder / "events.cbe").write_text(definitions())
    (folder / "rates.csv").write_text("code,rate\na,1\n")
    (folder / "model.onnx").touch()
    (folder / "agents.py").write_text(AGENTS)
    (folder / "broken.py").write_text("def twice(:")
    (folder / "M.mm").write_text(
        fixture if fixture.startswith("<mm:") else model_text(thing(fixture)), encoding="utf-8"
    )
    return bamstudio.validate(folder / "M.mm")


@pytest.mark.parametrize("code", [rule.CODE for rule in all_rules()], ids=rule_name)
def test_one_mistake_gives_one_problem(tmp_path, code):
    fixtures = importlib.import_module(f"tests.validation.fixtures.{rule_name(code)}")
    for name, text in getattr(fixtures, "FILES", {}).items():
        (tmp_path / name).write_text(text)
    for words, fixture in fixtures.BAD.items():
        problems = problems_in(tmp_path, fixture)
        assert [each.code for each in problems] == [code], problems
        assert words in problems[0].message
    for fixture in fixtures.GOOD:
        assert problems_in(tmp_path, fixture) == []


def test_a_warning_can_be_silenced_for_one_element_and_an_error_cannot(tmp_path):
    silenced = {"bs:silence": "CWMMV5025W, CWMMV5008E"}
    members = metric("a", "integer", "1", **silenced) + metric("b", "integer", "1")
    assert [each.element for each in problems_in(tmp_path, members)] == ["/M/MDM/Thing/b"]
    assert len(problems_in(tmp_path, metric("a", "integer", "'text'", **silenced))) == 1


def test_the_division_that_undoes_an_out_of_cash_alert_is_found(atm):
    assert ("CWMMV5034W", "/ATM/MDM/ATM_MC/aux_slope") in [
        (each.code, each.element) for each in bamstudio.validate(atm)
    ]


@pytest.mark.parametrize("name", ["atm", "orders", "claims", "helpdesk"])
def test_the_acceptance_cases_have_no_error(shared, name):
    assert [each for each in bamstudio.validate(shared / "cases" / name) if each.severity == "error"] == []


def test_the_manual_lists_the_rules_as_they_are():
    assert (ROOT / "docs/problem-codes.md").read_text("utf-8") == problem_list(), (
        "run python -m tests.support.problem_list"
    )
