"""The steps of a promise that are written out give the same as the general way, which a traced engine takes."""

from datetime import timedelta
from random import Random

import pytest

from bamstudio.events.event import Event
from bamstudio.project.loading import load_project
from bamstudio.runtime.engine import Engine
from bamstudio.validation.validator import require_valid
from tests.runtime.conftest import START
from tests.support.models import calendar, inbound, metric, minutes, role, rule, thing, trigger, write_model


def random_events(draw):
    time = START + timedelta(hours=7)
    for _ in range(300):
        time += timedelta(minutes=draw.choices([0, 5, 10, 900], [8, 20, 8, 1])[0])
        data = {"id": draw.choice("abc"), "n": draw.randrange(4), "text": draw.choices("-FU", [12, 2, 2])[0]}
        delay = timedelta(minutes=draw.choices([0, 15], [9, 1])[0])
        yield Event(draw.choices(["Open", "Step", "Close"], [3, 12, 1])[0], time - delay, data)


@pytest.mark.parametrize("seed", range(24))
def test_written_out_steps_agree_with_the_general_way(tmp_path, seed):
    def on(name, letter):
        return role(name, "step", f"step/extendedData/text = '{letter}'")

    promise = rule(
        "promise",
        "reply",
        *[on("from", "F")] * (seed % 3 == 0),
        on("until", "U"),
        within=f"if (n = 3) then {minutes(20)} else {minutes(40)}",
        paused="n = 0",
        calendar="Office" if seed % 2 else None,
    )
    ends = trigger("ends", onEvent="close", ends=True)
    members = inbound("step"), inbound("close"), metric("n", "integer", "step/extendedData/n"), ends, promise
    project = require_valid(load_project(write_model(tmp_path, thing(*members), more=calendar())))
    quick, general = Engine(project), Engine(project)
    general.set_tracing(True)
    for event in random_events(Random(seed)):
        states = []
        for engine in (quick, general):
            engine.send(event)
            alerts = [(alert.time, alert.type, alert.data) for alert in engine.outbound]
            states.append((alerts, [instance.read_all(engine.now) for instance in engine.population.instances]))
        assert states[0] == states[1]
    assert any(values["reply/rounds"] for values in states[0][1])
    assert not quick.failures
