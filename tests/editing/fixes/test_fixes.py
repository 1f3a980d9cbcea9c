import json

import pytest

from bamstudio.editing.fixes.for_problems import fixes_for
from tests.support.commands import as_json
from tests.support.models import (
    context,
    counter,
    every,
    inbound,
    key,
    metric,
    outbound,
    tag,
    thing,
    trigger,
    write_model,
)
from tests.support.results import assert_matches


def fix(opened, label):
    offers = (offer for problem in opened.snapshot.problems for offer in fixes_for(opened.snapshot, problem))
    opened.do(next(offer for offer in offers if offer.label == label).plan)


@pytest.mark.parametrize(
    ("members", "label"),
    [
        (metric("m", "string", "concat('&', open/extendedData/txt)"), "Change to 'text'"),
        (metric("m", "string", "fn:uper-case(open/extendedData/text)"), "Change to 'upper-case'"),
        (counter("c", incrementedWhen="/M/MDM/Thing/opn"), "Change to 'open'"),
        (inbound("step", type="Stp"), "Change to 'Step'"),
        (metric("m", "strin"), "Change to 'xsd:string'"),
        (metric("m", "integer", "open/extendedData/text"), "Make it a string"),
        (metric("two words", "string"), "Change to 'two_words'"),
        (inbound("step", creates=True), "Set it from id of step"),
        (inbound("step", match=""), "Correlate by id"),
        (inbound("step", oneCorrelationMatch=None), "Deliver it"),
        (context("Line", inbound("add"), key("add/extendedData/id")), "Let add create it"),
        (trigger("t", every(days=1), repeats=False) + outbound("o", "t"), "Make it repeatable"),
        (
            trigger("t", every(hours=1), when="key = 'a'") + outbound("o", "t"),
            "Fire only when the condition turns true",
        ),
        (metric("m", "integer", "1"), "Silence it here"),
        (
            counter("c") + counter("d") + metric("m", "decimal", "1 div (c div d) + c div 2"),
            "Give no value when the divisor is zero",
        ),
    ],
    ids=range(15),
)
def test_a_fix_leaves_no_problem(writer, tmp_path, members, label):
    opened = writer(write_model(tmp_path, thing(members)))
    fix(opened, label)
    assert opened.snapshot.problems == []


def test_the_published_model_gets_working_definitions_from_its_paths(writer, atm):
    atm.with_name("events.cbe").unlink()
    opened = writer(atm)
    fix(opened, "Create events.cbe with all 7 missing event types")
    opened.save()
    expected = json.loads(atm.with_name("expected.json").read_text())
    assert_matches(as_json("run", atm, atm.with_name("events.jsonl"), status=1), expected)


def test_types_that_only_fit_together(writer, tmp_path):
    members = [
        inbound("e", type="New", accepts="e/extendedData/urgent", inner=tag("description")),
        metric("span", "duration", "e/extendedData/trip/end - e/extendedData/trip/start"),
        metric("cost", "decimal", "e/extendedData/price * e/extendedData/count"),
        metric("count", "integer", "e/extendedData/count"),
    ]
    opened = writer(write_model(tmp_path, thing(*members)))
    fix(opened, "Define 'New' from the model's paths")
    found = {path[-1]: field.type_name for path, field in opened.snapshot.project.catalog.find("New").leaves()}
    assert found == {
        "id": "string",
        "urgent": "boolean",
        "end": "dateTime",
        "start": "dateTime",
        "price": "double",
        "count": "long",
    }
