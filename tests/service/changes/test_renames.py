"""What is stored moves to a new id by a recorded or a stated rename, and never by a guess."""

from datetime import timedelta

import pytest

from bamstudio.errors import ErrorCode, InputError
from tests.support import models as m
from tests.support.changes import ENDS, amount, event, late, total, version
from tests.support.commands import refusal
from tests.support.folders import replace_in

FIRST = event("Open", 0, "a", n=600), event("Close", 1, "a"), event("Open", 2, "b", n=400)
TEN_MINUTES = "duration('PT10M')"


def test_a_sum_survives_a_rename_and_the_way_back(serve, tmp_path, store):
    options = "--clock", "event", "--store", store
    service = serve(version(tmp_path, amount(), figures=[total()]), *options)
    service.post("/events", list(FIRST))
    service.stop()
    renamed = version(tmp_path, amount("value"), figures=[total("value")])
    message = refusal("serve", renamed, "--port", 0, *options)
    assert "Thing/amount is gone while value is new" in message
    assert "--rename amount=value" in message
    service = serve(renamed, *options, "--rename", "amount=value")
    assert service.get("/kpis") == {"total": 1000}
    assert "amount of Thing is renamed to value, and keeps its values in 2 instances." in service.log.read_text()
    assert service.get("/instances/1/history")["items"][0]["values"] == {"key": "a", "value": 600}
    service.stop()
    service = serve(version(tmp_path, amount(), figures=[total()]), *options)
    assert service.get("/kpis") == {"total": 1000}
    assert [each["values"]["amount"] for each in service.get("/state")["instances"]] == [600, 400]


def test_recorded_renames_need_no_option_even_if_a_version_is_skipped(start, tmp_path):
    start(version(tmp_path, amount()), *FIRST)
    outcome = start(version(tmp_path, amount("worth", former="amount value")), event("Open", 3, "c", n=5))
    assert outcome.of("worth") == [600, 400, 5]
    assert start(version(tmp_path, amount("value", former="amount"))).of("value") == [600, 400, 5]
    assert start(version(tmp_path, amount(), m.metric("other", "string", default="'x'"))).of("amount") == [600, 400, 5]


@pytest.mark.parametrize("is_recorded", [False, True])
def test_a_swap_happens_once_and_can_be_undone(start, tmp_path, is_recorded):
    def first():
        return version(tmp_path, amount("p", "decimal"), amount("q", "decimal", "x"))

    def swapped(*more):
        p, q = ("p", "q") if is_recorded else (None, None)
        return version(tmp_path, amount("q", "decimal", former=p), amount("p", "decimal", "x", former=q), *more)

    start(first(), event("Open", 0, n=1, x=2))
    renames = [] if is_recorded else [("p", "q"), ("q", "p")]
    for more in ([], [], [amount("r")]):
        assert start(swapped(*more), renames=renames).values[0].items() >= {"p": 2, "q": 1}.items()
    assert start(first()).values == [{"key": "a", "p": 1, "q": 2}]


def test_a_freed_id_can_be_used_again(start, tmp_path):
    def second(*more):
        return version(tmp_path, amount("old", former="amount"), amount(type="string", field="text"), *more)

    start(version(tmp_path, amount()), *FIRST)
    outcome = start(second(), event("Open", 3, "c", n=5, text="t"))
    assert (outcome.of("old"), outcome.of("amount")) == ([600, 400, 5], [None, None, "t"])
    assert start(version(tmp_path, amount())).of("amount") == [600, 400, 5]
    outcome = start(second(amount("more")))
    assert (outcome.of("old"), outcome.of("amount")) == ([600, 400, 5], [None, None, "t"])


def test_a_removal_beside_an_addition_can_be_stated_and_then_corrected(start, tmp_path):
    start(version(tmp_path, amount()), *FIRST)
    changed = version(tmp_path, amount("value"))
    assert start(changed, removals=["amount"]).of("value") == [None, None]
    assert start(changed, renames=[("Thing/amount", "value")]).of("value") == [600, 400]


def test_a_rename_leaves_a_context_alone_that_has_both_ids(start, tmp_path):
    def model(name):
        fields = (
            m.metric(each, "decimal", f"add/extendedData/{field}") for each, field in (("amount", "n"), ("value", "x"))
        )
        other = m.context("Other", m.inbound("add", creates=True), m.key("add/extendedData/id"), *fields)
        return m.write_model(tmp_path, m.thing(amount(name)), other)

    start(model("amount"), event("Open", 0, n=7), event("Add", 1, n=1, x=2))
    outcome = start(model("value"), renames=[("amount", "value")])
    assert outcome.values == [{"key": "a", "value": 7}, {"key": "a", "amount": 1, "value": 2}]


@pytest.mark.parametrize(
    ("rename", "reason"),
    [
        (("amont", "value"), "the store has nothing under the id 'amont'. Did you mean 'amount'?"),
        (("amount", "valu"), "the model has nothing with the id 'valu'. Did you mean 'value'?"),
        (("amount", "ends"), "for the same sort of element"),
    ],
)
def test_a_rename_that_fits_nothing_is_refused(start, tmp_path, rename, reason):
    start(version(tmp_path, amount()), *FIRST)
    with pytest.raises(InputError) as raised:
        start(version(tmp_path, amount("value")), renames=[rename])
    assert reason in raised.value.message


def test_a_renamed_trigger_does_not_alert_again(start, tmp_path):
    start(version(tmp_path, late(after=TEN_MINUTES)), event("Open", 0, "a"), event("Open", 15, "b"))
    renamed = version(tmp_path, late("overdue", TEN_MINUTES))
    with pytest.raises(InputError) as raised:
        start(renamed)
    assert raised.value.code is ErrorCode.RENAMED_OR_REMOVED
    outcome = start(renamed, event("Open", 30, "c"), renames=[("late", "overdue")])
    assert outcome.alerts == [("a", "09:10"), ("b", "09:25")]
    assert "overdue of Thing has 1 deadline: 1 unchanged." in outcome.plan
    assert {cause for cause, _ in outcome.steps} == {"Open", "timer overdue"}


def test_a_context_its_key_and_its_events_can_be_renamed_with_all_that_waits(start, tmp_path):
    def model(thing, key, step):
        recent = m.metric("recent", "integer", m.mapping(f"bs:recent-count({step}, duration('PT1H'))", step))
        line = m.context(
            "Line",
            m.inbound("add", creates=True, match=f"add/extendedData/id = ../{key} and add/extendedData/part = part"),
            m.key("add/extendedData/part", name="part"),
        )
        members = (
            m.inbound("open", creates=True, match=f"open/extendedData/id = {key}"),
            m.inbound(step, match=f"{step}/extendedData/id = {key}", type="Step", noCorrelationMatches="retry"),
            m.key("open/extendedData/id", name=key),
        )
        return m.write_model(tmp_path, m.context(thing, *members, recent, line))

    delay = {"reorder_delay": timedelta(minutes=1)}
    before = event("Open", 0), event("Add", 1, part="p"), event("Step", 2), event("Step", 3, "b"), event("Open", 4, "b")
    start(model("Thing", "key", "step"), *before, **delay)
    renames = [("Thing", "Case"), ("key", "number"), ("step", "work")]
    outcome = start(model("Case", "number", "work"), event("Step", 10), event("Close", 20), renames=renames, **delay)
    assert outcome.values == [{"number": "a", "recent": 2}, {"part": "p"}, {"number": "b", "recent": 1}]
    assert "The context Thing is renamed to Case, and keeps its 1 instance." in outcome.plan
    assert "In the table context_line, the column key is renamed to number." in outcome.plan


def test_a_rebuild_replays_the_manual_ends_of_a_renamed_context(serve, tmp_path):
    service = serve(model := version(tmp_path), "--clock", "event")
    service.post("/events", event("Open", 0))
    service.post("/instances/1/end")
    service.stop()
    replace_in(model, 'id="Thing"', 'id="Case" bs:formerIds="Thing"')
    [instance] = serve(model, "--clock", "event", "--rebuild").get("/state")["instances"]
    assert (instance["context"], instance["state"]) == ("Case", "ended")


def test_a_renamed_kpi_keeps_its_history(start, tmp_path):
    before = start(version(tmp_path, amount(), figures=[total()]), *FIRST).samples
    outcome = start(version(tmp_path, amount(), figures=[total(name="sum", former="total")]))
    assert [sample["sum"] for sample in outcome.samples] == [sample["total"] for sample in before] != []


def test_another_model_is_refused_even_for_a_rebuild(start, tmp_path, store):
    start(version(tmp_path, amount()), *FIRST)
    other = m.write_model(tmp_path, m.thing(*ENDS))
    replace_in(other, 'id="M"', 'id="Other"')
    for options in ([], ["--rebuild"], ["--dry-run"]):
        message = refusal("serve", other, "--port", 0, "--clock", "event", "--store", store, *options)
        assert "belongs to another model: its id is M, not Other" in message
    assert "--rename M=Other" in message
    assert start(other, renames=[("M", "Other")]).of("key") == ["a", "b"]
    assert start(version(tmp_path, amount())).of("amount") == [600, 400]
