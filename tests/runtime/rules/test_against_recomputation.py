"""Every kind of rule agrees with a plain recomputation, also after rollbacks and rewinds."""

import random
from datetime import timedelta

import pytest

from bamstudio.events.event import Event
from bamstudio.project.loading import load_project
from bamstudio.runtime.engine import Engine
from bamstudio.validation.validator import require_valid
from tests.support.rule_oracle import RULES, START, Recomputation, random_case, write_rules_model


def send(engine, steps):
    engine.replay(Event(step.type, step.time, step.data) for step in steps)


def assert_agrees(engine, settings, steps, last_minute):
    engine.advance(START + timedelta(minutes=last_minute))
    expected = Recomputation(settings, steps, last_minute)
    alerts = [
        ((alert.time - START) / timedelta(minutes=1), alert.data["key"], alert.data["rule"], alert.type)
        for alert in engine.outbound
    ]
    assert sorted(alerts) == expected.alerts
    for instance, values in zip(engine.population.instances, expected.values, strict=True):
        assert instance.read_all(engine.now).items() >= values.items()
    for name in RULES:
        verdicts = [values[f"{name}/verdict"] for values in expected.values]
        counts = engine.verdicts.read_all(engine.now)[name]
        assert counts == {verdict: verdicts.count(verdict) for verdict in ("met", "violated", "pending", "cancelled")}


@pytest.mark.parametrize("seed", range(120))
def test_rules_agree_with_a_plain_recomputation(tmp_path, seed):
    settings, steps = random_case(seed)
    engine = Engine(require_valid(load_project(write_rules_model(tmp_path, settings))))
    engine.set_tracing(seed % 3 == 0)
    cut = random.Random(seed).randrange(5, len(steps))
    send(engine, steps[:cut])
    assert_agrees(engine, settings, steps[:cut], steps[cut].minute)
    checkpoint, alerts_so_far = engine.checkpoint(), len(engine.outbound)

    detour = [step._replace(minute=step.minute + steps[cut].minute) for step in random_case(-seed - 1000, 30)[1]]
    send(engine, detour)
    assert_agrees(engine, settings, steps[:cut] + detour, detour[-1].minute + 3)

    checkpoint.restore()
    del engine.outbound[alerts_so_far:]
    send(engine, steps[cut:])
    assert_agrees(engine, settings, steps, steps[-1].minute + seed % 7)
    assert {failure.reason for failure in engine.failures} <= {"/M/MDM/Thing/fails: division by zero"}
