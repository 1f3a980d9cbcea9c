"""Working time is shown in hours wherever people read it, since "1 d" would be taken for one working day."""

from datetime import timedelta

import pytest
from lxml import html

from bamstudio.dashboard.axis_ticks import quantity_of, tick_step, tick_text
from bamstudio.dashboard.figures import Grid
from bamstudio.expressions.display import readable
from bamstudio.model import kinds
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.loading import load_project
from bamstudio.replay.inputs import Advance, Send
from bamstudio.service.figure_json import LiveBoard, figure_text, read_board
from bamstudio.service.outline import outline_of
from bamstudio.simulator.snapshot import Probe, WhyValue
from bamstudio.ui.service.wording import values_text
from tests.support import models as m
from tests.support import summaries as s
from tests.support.commands import as_json, bamstudio
from tests.support.promised_cases import START, as_log, ticket
from tests.support.simulating import Simulating

# From Monday at 9 until Friday at 12, there are 35 working hours.
WEEK = timedelta(days=4, hours=3)
WORKED, PASSED = "35 h", "4 d 3 h"
MEMBERS = (
    m.stopwatch("work", calendar="Office", startedWhen="open"),
    m.metric("allowed", "duration", default="duration('PT40H')"),
    m.rule("promise", "solved", m.role("until", "step"), within="allowed", calendar="Office"),
    m.metric("opened", "dateTime", "open/predefinedData/creationTime"),
    m.metric("between", "duration", "bs:working-time(opened, step/predefinedData/creationTime, 'Office')"),
    m.metric("copy", "duration", m.mapping("work", on="step")),
    m.metric("if_long", "duration", m.mapping("if (work gt allowed) then age * 2 else age", on="step")),
)
KPIS = s.kpis(
    s.kpi("mean_took", s.aggregate("avg", "solved/took"), type="duration"),
    s.kpi("mean_age", s.aggregate("avg", "age"), type="duration"),
    s.kpi("twice", s.formula("mean_took * 2"), type="duration"),
)


@pytest.fixture
def model(tmp_path):
    return s.write_summarised(tmp_path, KPIS, m.calendar(), members=MEMBERS)


@pytest.fixture
def log(tmp_path):
    return as_log(tmp_path, ticket("a", "north", WEEK // timedelta(minutes=1), "U"))


def snapshot(model, **view):
    events = Send("Open", {"id": "a"}), Advance(WEEK), Send("Step", {"id": "a", "text": "north"})
    return Simulating(model, START).after(*events, context="Thing", **view)


def test_whatever_is_worked_out_from_working_time_is_in_hours_and_nothing_else_is(model):
    [thing] = load_project(model).model.of_kind(kinds.CONTEXT)
    probes = tuple(Probe(thing.path, thing.path, text) for text in ("allowed - work + work", "age"))
    seen = snapshot(model, probes=probes)
    values = {id_: readable(value) for id_, value in seen.instances[0].values.items()}
    assert {values[id_] for id_ in ("work", "solved/elapsed", "solved/took", "between", "copy")} == {WORKED}
    assert (values["allowed"], values["age"], values["if_long"]) == ("40 h", PASSED, PASSED)
    assert list(map(readable, seen.kpis.values())) == [WORKED, PASSED, "70 h"]
    assert list(seen.probed.values()) == ["Now, for a: 40 h", f"Now, for a: {PASSED}"]


def test_an_explanation_has_working_time_in_hours(model):
    number = snapshot(model).instances[0].number
    lines = [line.text for line in snapshot(model, question=WhyValue(number, "copy")).answer]
    assert {f"Copy: empty → {WORKED}".casefold(), f"work = {WORKED}"} <= set(map(str.casefold, lines))


def test_figures_have_it_in_hours_also_when_they_come_from_a_service(model):
    gadgets = (
        Gadget("tile", kpi="mean_took"),
        Gadget("bar", cube="Thing", measure="avg_work", by="text"),
        Gadget("pivot", cube="Thing", measure="avg_work", by="text"),
        Gadget("instances", context="Thing"),
        Gadget("instances", rule="solved"),
    )
    made = dict(zip(gadgets, snapshot(model, gadgets=gadgets).figures, strict=True))
    received = read_board(figure_text(LiveBoard("", [], made)).encode()).figures
    for figures in (made, received):
        tile, bars, *tables = (figures[gadget].content for gadget in gadgets)
        assert (tile.scale.text(tile.value), bars.described(0)) == (WORKED, f"north: {WORKED} (1 case)")
        step = tick_step(timedelta(hours=200).total_seconds(), 5, quantity_of(bars))
        assert tick_text(step, quantity_of(bars)) == "50 h"
        for table in tables:
            assert isinstance(table, Grid)
            texts = list(map(readable, table.rows[0]))
            assert WORKED in texts
            assert "1 d 11 h" not in texts


def test_a_case_of_a_service_has_it_in_hours(model):
    project = load_project(model)
    text = values_text({"work": "P1DT11H", "age": "P4DT3H"}, outline_of(project).contexts["Thing"], project.model.zone)
    assert WORKED in text
    assert PASSED in text


def test_text_and_reports_have_it_in_hours_and_json_stays_exact(model, log, tmp_path):
    report = tmp_path / "report.html"
    outputs = bamstudio("run", model, log, "--report", report), bamstudio("run", model, log, "--cube", "Thing")
    for text in (*(output.stdout for output in outputs), html.parse(report).getroot().text_content()):
        assert WORKED in text
        assert PASSED in text
        assert "1 d 11 h" not in text
    assert as_json("run", model, log)["kpis"]["mean_took"] == "P1DT11H"


def test_an_alert_has_it_in_hours(tmp_path, log):
    members = m.inbound("step"), MEMBERS[0], m.trigger("t", onEvent="step"), m.outbound("tell", "t", worked="work")
    model = m.write_model(tmp_path, m.thing(*members), more=m.calendar(), fields=m.FIELDS | {"worked": "duration"})
    seen = snapshot(model, gadgets=(Gadget("alerts"),))
    assert readable(seen.alerts[0].data["worked"]) == WORKED
    assert seen.figures[0].content.rows[0][2] == f"worked: {WORKED}"
    assert f"worked: {WORKED}" in bamstudio("run", model, log).stdout
