from datetime import timedelta

import pytest

from tests.support.models import inbound, metric, thing


@pytest.fixture
def run(trial):
    log = metric("log", "string", "concat(log, ' ', step/extendedData/n)")
    model = thing(inbound("step"), log, eventSequenceIDPath="*/extendedData/n")
    return trial(model, reorder_delay=timedelta(minutes=1))


def test_an_event_takes_along_those_that_sort_before_it(run):
    run.send("Step", n=10).wait(seconds=30).send("Step", n=11).send("Step", n=9).send("Open", n=-5).wait(seconds=30)
    assert run["log"] == " 9 10"
    assert run.wait(seconds=30)["log"] == " 9 10 11"


def test_a_restarted_emitter_is_late_until_its_group_is_forgotten(run):
    run.send("Open", "a", n=7).send("Open", "b", n=1).wait(minutes=2).send("Step", "a", n=2).send("Step", "b", n=2)
    assert run.failures == ["the event is late: its sequence indicator is 2, and 7 was already released"]
    assert run.wait(minutes=4).send("Step", "a", n=3).wait(minutes=1).column("log") == [" 3", " 2"]


def test_an_empty_indicator_fails(run):
    assert run.send("Open").failures == ["the event's sequence indicator is empty"]
