"""Nodes say in plain words what they do."""

import re

import pytest

from bamstudio.flow.chains import auxiliary_chains
from bamstudio.flow.graph import node_name
from bamstudio.project.loading import load_project
from bamstudio.sentences.captions import captions
from tests.support import models
from tests.support.folders import ROOT

AS_WRITTEN = re.compile(r"extendedData|predefinedData|\.\./|[dD]uration\(|'P[T\d]|current-date|\b(?:div|eq|gt|lt|ge)\b")


def words_by_id(project):
    flow, causes = project.flow, project.causes
    return {
        node.id or node.kind.noun: [node_name(node, causes), *captions(node, flow.inputs(node), causes)]
        for node in flow.graph
    }


@pytest.mark.parametrize("model", sorted((ROOT / "models").glob("*/*.mm")), ids=lambda model: model.stem)
def test_no_example_shows_an_expression_as_it_is_written(model):
    texts = [text for texts in words_by_id(load_project(model)).values() for text in texts]
    assert list(filter(AS_WRITTEN.search, texts)) == []


@pytest.mark.parametrize(
    ("type", "expression", "caption"),
    [
        ("integer", "step/extendedData/n", "latest n"),
        ("decimal", "decimal(a + 1) * (a - 2) div 3", "= (a + 1) \N{MULTIPLICATION SIGN} (a \N{MINUS SIGN} 2) ÷ 3"),
        ("boolean", "watch gt duration('PT15M') and exists(a)", "= watch is above 15 min and a has a value"),
        ("dateTime", "if (a = 1) then current-dateTime() else b", "= now if a is 1"),
        ("string", "if (step/extendedData/text != '') then step/extendedData/text else b", "= text, unless empty"),
        ("integer", "a + step/extendedData/missing", "worked out from a and step"),
    ],
)
def test_a_formula_in_words(tmp_path, type, expression, caption):
    members = models.inbound("step"), models.metric("a", "integer", "1"), models.stopwatch("watch")
    members += (models.metric("b", type, expression),)
    assert words_by_id(load_project(models.write_model(tmp_path, models.thing(*members))))["b"][1] == caption


def test_a_deadline_of_a_stopwatch_has_a_readable_duration(tmp_path):
    members = models.stopwatch("watch"), models.trigger("late", models.deadline("duration('PT15M')", "watch"))
    words = words_by_id(load_project(models.write_model(tmp_path, models.thing(*members))))
    assert ["when watch reaches 15 min"] in words.values()


def test_the_published_model_has_one_auxiliary_chain(atm):
    [chain] = auxiliary_chains(load_project(atm).flow)
    assert (chain.title, chain.detail) == (
        "Works out time till empty and next refill date",
        "with 5 triggers and 7 values",
    )


def test_without_event_definitions_no_expression_is_shown_as_written(atm):
    for definitions in atm.parent.glob("*.cbe"):
        definitions.unlink()
    words = words_by_id(load_project(atm))
    assert [text for texts in words.values() for text in texts if AS_WRITTEN.search(text)] == []
    assert words["current_cash_level"][1] == "worked out from ATM ready and cash withdrawal"


def test_a_counter_and_a_stopwatch_name_the_conditions_of_their_controls(tmp_path):
    big = 'ref="step" bs:if="step/extendedData/n gt 5"'
    members = models.counter("count", incrementedWhen="step"), models.stopwatch("watch", startedWhen="step")
    members = (models.inbound("step"), *(member.replace('ref="step"', big) for member in members))
    words = words_by_id(load_project(models.write_model(tmp_path, models.thing(*members))))
    assert (words["count"][1], words["watch"][1]) == (
        "counts step (if n is above 5)",
        "time since step (if n is above 5)",
    )
