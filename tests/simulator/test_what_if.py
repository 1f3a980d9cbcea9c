"""These tests check what a series of edits shows on the tiles, and which cases it lists as flipped."""

import gc
from datetime import timedelta

import pytest

from bamstudio.dashboard.case_conditions import CountsIn, RelatedTo
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.explore.columns import DURATION
from bamstudio.explore.filters import CaseFilter, HasValue, InRange, PassesThrough
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.replay.inputs import Advance, Send
from bamstudio.runtime.steps import Step
from bamstudio.simulator.inputs import RunOptions, Seek
from bamstudio.simulator.timeline import Timeline
from tests.support.folders import replace_in
from tests.support.models import inbound, metric, role, rule, tag, thing, write_model
from tests.support.simulating import START, Simulating
from tests.support.summaries import aggregate, kpi, kpis, where

REPLY, CASES = Gadget("tile", rule="reply"), Gadget("tile", cube="Thing")
VIOLATED = CaseFilter("", (HasValue("reply/verdict", ("violated",)),))


class Editing(Simulating):
    """In this run, the cases 1 to 4 get their reply after so many tens of minutes. The odd ones are of team x."""

    def __init__(self, folder):
        members = inbound("step"), metric("team", "string", "open/extendedData/text")
        promise = rule("promise", "reply", role("until", "step"), within="limit")
        limit = tag("bs:parameter", id="limit", type="xsd:duration", value="PT10M")
        self.path = write_model(folder, thing(*members, promise), more=limit)
        super().__init__(self.path)
        self.after(*(Send("Open", {"id": str(case), "text": "yx"[case % 2]}) for case in range(1, 5)))
        for case in range(1, 5):
            self.after(Advance(timedelta(minutes=10)), Send("Step", {"id": str(case)}))

    def edit(self, old, new, reorder_delay=None, **view):
        replace_in(self.path, old, new)
        self.load(self.path, ProjectSnapshot(self.path, {}).sources, RunOptions(START, reorder_delay))
        return self.compared(**view)

    def compared(self, *inputs, gadgets=(REPLY, CASES), **view):
        return self.after(*inputs, gadgets=gadgets, **view).before_and_after


@pytest.fixture
def run(tmp_path):
    return Editing(tmp_path)


def flips(compared):
    return [(flip.case.label, flip.before, flip.after) for flip in compared.flips]


def test_before_is_the_model_before_the_whole_series_until_it_is_dismissed(run):
    assert run.compared() is None
    run.edit("PT10M", "PT40M")
    compared = run.edit("PT40M", "PT30M")
    assert compared.edits == ["limit: 10 min → 30 min"]
    assert compared.tiles == {REPLY: ("▲ 50 points\nbefore: 25% (1 of 4)", True), CASES: ("as before", False)}
    assert flips(compared) == [("2", "violated", "met"), ("3", "violated", "met")]
    assert (compared.flipped, compared.ways) == (2, [(("violated", "met"), 2)])
    assert (len((first := run.compared(most_flips=1)).flips), first.flipped) == (1, 2)
    run.stop_comparing()
    assert run.compared() is None
    assert flips(run.edit("PT30M", "PT20M")) == [("3", "met", "violated")]
    assert run.edit("PT20M", "PT30M") is None


def test_a_change_that_flips_nothing_says_so(run):
    compared = run.edit("PT10M", "PT11M")
    assert (compared.edits, compared.flipped, compared.tiles[REPLY].text) == (
        ["limit: 10 min → 11 min"],
        0,
        "as before",
    )


def test_before_is_what_the_filter_left_of_the_earlier_cases(run):
    compared = run.edit("PT10M", "PT30M", filter=CaseFilter("", (HasValue("team", ("x",)),)))
    assert (compared.tiles[REPLY].text, flips(compared)) == (
        "▲ 50 points\nbefore: 50% (1 of 2)",
        [("3", "violated", "met")],
    )
    compared = run.compared(filter=VIOLATED)
    assert compared.tiles == {REPLY: ("before: 0% (0 of 3)", True), CASES: ("▼ 2\nbefore: 3", True)}
    assert compared.flipped == 2
    by_steps = PassesThrough("open", "step"), InRange(DURATION, timedelta(minutes=25), None)
    compared = run.compared(filter=VIOLATED.with_conditions(*by_steps))
    assert (compared.tiles[CASES].text, flips(compared)) == ("▼ 1\nbefore: 2", [("3", "violated", "met")])
    assert run.compared(filter=CaseFilter("", (HasValue("gone", ("x",)),))) is None
    assert run.compared().flipped == 2


def test_a_changed_rule_is_compared_even_under_another_id(run):
    run.edit('ref="step"', 'ref="step" if="team = \'y\'"')
    compared = run.edit(
        'id="reply"', 'id="response" bs:formerIds="reply"', gadgets=(tile := Gadget("tile", rule="response"),)
    )
    assert "team = 'y'" in compared.edits[0]
    assert (compared.tiles[tile].text, flips(compared)) == (
        "▼ 25 points\nbefore: 25% (1 of 4)",
        [("1", "met", "violated")],
    )


def test_a_new_rule_begins_no_series_so_that_its_first_change_is_compared_with_it(run):
    added, tile = rule("promise", "soon", role("until", "step"), within="duration('PT1M')"), Gadget("tile", rule="soon")
    assert run.edit("</monitoringContext>", f"{added}</monitoringContext>") is None
    assert run.edit("'PT1M'", "'PT1H'", gadgets=(tile,)).tiles[tile].text == "▲ 100 points\nbefore: 0% (0 of 4)"


def test_before_is_never_shown_beside_other_data(run):
    run.after(Seek(2))
    assert run.edit("PT10M", "PT20M") is None
    assert run.compared(Seek(99)).tiles[REPLY].text.endswith("before: 25% (1 of 4)")
    assert run.compared(Advance(timedelta(minutes=1))) is None
    assert run.edit("PT20M", "PT30M")
    assert run.compared(Send("Open", {"id": "5"})) is None
    assert run.edit("PT30M", "PT40M")
    assert run.edit("PT40M", "PT50M", reorder_delay=timedelta(hours=1)) is None


def test_no_history_of_earlier_runs_stays_in_memory(run):
    def alive():
        gc.collect()
        return [sum(type(found) is kind for found in gc.get_objects()) for kind in (Timeline, Step)]

    before = alive()
    for old, new in (("PT10M", "PT20M"), ("PT20M", "PT30M")):
        assert run.edit(old, new, filter=VIOLATED)
        assert alive() == before


def test_a_renamed_context_keeps_its_cases_and_alone_begins_no_series(run):
    assert run.edit('id="Thing"', 'id="Job" bs:formerIds="Thing"') is None
    run.edit("PT10M", "PT30M")
    tile = Gadget("tile", cube="Task")
    compared = run.edit('id="Job" bs:formerIds="Thing"', 'id="Task" bs:formerIds="Job"', gadgets=(tile,))
    assert (compared.flipped, compared.tiles[tile].text) == (2, "as before")
    assert run.compared(gadgets=(tile,), filter=VIOLATED).tiles[tile].text == "▼ 2\nbefore: 3"


def test_a_filter_on_a_renamed_rule_is_applied_to_its_earlier_verdicts(run):
    run.edit("PT10M", "PT30M")
    violated = CaseFilter("", (HasValue("response/verdict", ("violated",)),))
    compared = run.edit('id="reply"', 'id="response" bs:formerIds="reply"', gadgets=(CASES,), filter=violated)
    assert (compared.tiles[CASES].text, compared.flipped) == ("▼ 2\nbefore: 3", 2)


@pytest.mark.parametrize("condition", [CountsIn("late"), RelatedTo(CaseFilter("Thing", VIOLATED.conditions))])
def test_the_dashboards_conditions_are_applied_to_the_earlier_model(run, condition):
    late = kpis(kpi("late", aggregate("count", "key", where("reply/verdict", "equals", "'violated'"))))
    run.edit("<bs:parameter", f"{late}<bs:parameter")
    compared = run.edit("PT10M", "PT30M", filter=CaseFilter("", (condition,)))
    assert (compared.tiles[CASES].text, compared.flipped) == ("▼ 2\nbefore: 3", 2)
