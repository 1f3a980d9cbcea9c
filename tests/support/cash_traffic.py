"""This module generates any amount of repeatable traffic for the cash-machine example, models/atm."""

import heapq
import json
import random
from datetime import UTC, datetime, timedelta
from itertools import islice
from operator import itemgetter

from tests.support.folders import ROOT, replace_in

MODEL = ROOT / "models/atm/CashMachines.mm"
START = datetime(2026, 3, 2, 7, tzinfo=UTC)
_PLACES = ("Station", "Market", "Campus", "Harbour", "Airport")
_AMOUNTS = (20, 50, 50, 100, 100, 200, 200, 300, 400, 500)
_MEAN_SECONDS_BETWEEN_VISITS = 300


def cash_events(count, machines, seed=1):
    """Yield `count` events in the order of their times, as dictionaries in the form of a JSON Lines log."""
    streams = (_machine_events(number, random.Random(f"{seed}/{number}")) for number in range(machines))
    for second, type_name, data in islice(heapq.merge(*streams, key=itemgetter(0)), count):
        yield {"type": type_name, "time": f"{START + timedelta(seconds=second):%Y-%m-%dT%H:%M:%SZ}", "data": data}


def write_cash_log(path, count, machines=1000, seed=1):
    with path.open("w") as file:
        file.writelines(f"{json.dumps(event)}\n" for event in cash_events(count, machines, seed))
    return path


def make_largest_payments_fail(model):
    """Edit a copy of the model so that each payment of 500 divides by zero, after it has changed other values."""
    metric = (
        '<metric id="headroom" type="xsd:decimal"><map><outputValue>'
        f'<singleValue expression="cash div ({max(_AMOUNTS)} - paid_out/extendedData/amount)"/>'
        "</outputValue></map></metric>"
    )
    replace_in(model, '<counter id="payments"', f'{metric}<counter id="payments"')
    return model


def _machine_events(number, chance):
    """Yield one machine's endless events, each as its second, its type and its data."""
    second = chance.randrange(_MEAN_SECONDS_BETWEEN_VISITS)
    for delay, type_name, data in _machine_steps(_PLACES[number % len(_PLACES)], chance):
        second += delay
        yield second, type_name, {"machine": f"M{number}", **data}


def _machine_steps(place, chance):
    """Yield what happens at a machine, each step with the seconds since the one before."""
    while True:
        cash, refill_at = chance.randrange(4_000, 16_000, 500), chance.randrange(500, 2_500)
        yield chance.randint(1, 600), "Refilled", {"place": place, "cash": cash}
        while cash > refill_at:
            amount = chance.choice(_AMOUNTS)
            cash -= yield from _visit(amount, chance)
            if chance.random() < 0.01:
                yield chance.randint(1, 60), "Broke_Down", {}
                yield chance.randint(600, 7_200), "Repaired", {}


def _visit(amount, chance):
    """Yield the steps of one customer's visit, and return what was paid out."""
    card = f"{chance.randrange(10_000):04}"
    yield round(chance.expovariate(1 / _MEAN_SECONDS_BETWEEN_VISITS)), "Card_Moved", {"card": card, "direction": "in"}
    [wrong_pins] = chance.choices(range(5), weights=(88, 8, 2, 1, 1))
    for _ in range(wrong_pins):
        yield chance.randint(3, 10), "Pin_Refused", {}
    is_paid = wrong_pins < 3 and chance.random() < 0.9
    if is_paid:
        yield chance.randint(10, 40), "Paid_Out", {"amount": amount}
    is_stuck = chance.random() < 0.01
    seconds = chance.randint(480, 1_200) if is_stuck else chance.randint(3, 20)
    yield seconds, "Card_Moved", {"card": card, "direction": "out"}
    return amount if is_paid else 0
