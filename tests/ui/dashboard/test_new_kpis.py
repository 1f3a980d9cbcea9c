"""A KPI that is made in a form is of the instances that its user has in mind."""

import pytest

from tests.support import summaries as s
from tests.support.commands import as_json
from tests.support.models import context, key, mapping, metric, stopwatch, thing, trigger, write_model
from tests.support.promised_cases import START, as_log, share, ticket


def on(letter):
    return trigger(f"on_{letter}", onEvent="step", when=f"step/extendedData/part = '{letter}'")


MEMBERS = (
    on("F"),
    on("U"),
    metric("spoiled", "boolean", mapping("true()", on="on_F")),
    stopwatch("wait", startedWhen="on_F", stoppedWhen="on_U"),
)
CASES = [
    *ticket("slow", "t", "F", 30, "U"),
    *ticket("instant", "t", "F", "U"),
    *ticket("idle", "t"),
    *ticket("also_idle", "t"),
]


@pytest.fixture
def results(user, tmp_path):
    """Open a model that does not declare the prefix `bs`, and return a function that saves and runs it."""
    model = s.write_summarised(tmp_path, s.cubes(s.cube(s.measure("m", "sum", "wait"))), members=MEMBERS)
    model.write_text(model.read_text().replace(' xmlns:bs="urn:bamstudio:1"', ""))
    user.open(model)

    def run(*options):
        user.press("Ctrl+S")
        user.settle()
        return as_json("run", model, as_log(tmp_path, CASES), "--until", f"{START:%Y-%m-%d}T12:00:00Z", *options)

    return run


def add_kpi(user, about):
    user.go_to(about)
    user.menu("Add", "KPI")
    user.settle()


def test_a_kpi_of_a_flag_is_its_share_of_all_instances(user, results):
    add_kpi(user, "spoiled")
    assert list(results()["kpis"].values()) == [0.5]


def test_choosing_a_share_later_makes_it_one_of_all_instances_too(user, results):
    add_kpi(user, "Thing")
    user.select("Value", "spoiled")
    user.select("Function", "Share that meets a condition")
    assert list(results()["kpis"].values()) == [0.5]
    assert "Value" not in [accessor.label for accessor in user.form.editors]


def test_a_share_shows_its_value_again_when_that_is_of_another_context(user, tmp_path):
    other = context("Other", key(name="number"))
    stray = s.cubes(s.cube(share("m", "true()")).replace(f'Context="{s.THING}"', 'Context="/M/MDM/Other"'))
    user.open(write_model(tmp_path, thing(), other, more=stray))
    user.go_to("Cube")
    user.select("Value", "number")
    assert 'source="/M/MDM/Other/number"' in user.text


def test_an_average_of_a_stopwatch_leaves_out_the_idle_but_not_a_true_zero(user, results):
    add_kpi(user, "wait")
    assert list(results()["kpis"].values()) == ["PT15M"]
    assert "instances of Thing in which it has started" in user.form.summary.text()
    user.click(user.editor("Only where it has started").box)
    assert list(results()["kpis"].values()) == ["PT7M30S"]


def test_so_does_a_kpi_or_a_measure_that_becomes_a_percentile_or_an_average(user, results):
    add_kpi(user, "Thing")
    user.select("Value", "wait")
    user.select("Function", "Percentile")
    user.go_to("Cube")
    user.select("Function", "Average")
    assert list(results()["kpis"].values()) == ["PT27M"]
    assert results("--cube", "Cube")["rows"] == [{"InstancesCount": 4, "m": "PT15M"}]
