"""This is the cash-machine monitor of models/atm written directly in Python, as the yardstick for the engine's speed.

`python -m tests.benchmarks.baseline LOG` prints the same instances, alerts and KPIs as `bamstudio run --format json`.
It takes the short cuts that a programmer would: it trusts the log to be valid and in order, undoes nothing, computes
averages and KPIs only at the end, and works out when a card was stuck instead of running a timer.
"""

import json
import sys
from datetime import datetime, timedelta
from math import inf
from operator import itemgetter

LOW_CASH, SUSPECT_PINS = 2000, 3
NO_TIME, MINUTE, LONGEST_VISIT = timedelta(), timedelta(minutes=1), timedelta(minutes=10)


class Machine:
    """A machine holds the values of one instance, and appends its alerts to a list as (time, rank, type, data)."""

    def __init__(self, name, created, rank, alerts):
        self.name, self.created, self.rank, self.alerts = name, created, rank, alerts
        self.place = self.cash = self.card = self.visit_start = self.fault_start = None
        self.total_paid = self.payments = self.wrong_pins = self.faults = 0
        self.downtime = NO_TIME
        self.is_low = False

    def refilled(self, time, data):
        self.place = data["place"]
        self._set_cash(time, data["cash"])

    def paid_out(self, time, data):
        self.payments += 1
        self.total_paid += data["amount"]
        self._set_cash(time, self.cash - data["amount"])

    def card_moved(self, time, data):
        self.report_stuck_card(time)
        if data["direction"] == "in":
            self.card, self.visit_start, self.wrong_pins = data["card"], time, 0
        else:
            self.visit_start = None

    def pin_refused(self, time, _data):
        self.wrong_pins += 1
        if self.wrong_pins == SUSPECT_PINS:
            self.alerts.append((time, inf, "Suspect_Card", {"machine": self.name, "card": self.card}))

    def broke_down(self, time, _data):
        self.faults += 1
        self.fault_start = self.fault_start or time

    def repaired(self, time, _data):
        self.downtime, self.fault_start = self.downtime_at(time), None

    def report_stuck_card(self, now):
        """Raise the alert that the model's timer, which ticks each minute from the creation, has raised by now."""
        if self.visit_start and now - self.visit_start > LONGEST_VISIT:
            tick = self.created + ((self.visit_start + LONGEST_VISIT - self.created) // MINUTE + 1) * MINUTE
            if tick <= now:
                self.alerts.append((tick, self.rank, "Stuck_Card", {"machine": self.name, "card": self.card}))

    def downtime_at(self, now):
        return self.downtime + (now - self.fault_start if self.fault_start else NO_TIME)

    def as_instance(self, now):
        values = {
            "machine": self.name,
            "place": self.place,
            "cash": self.cash,
            "total_paid": self.total_paid,
            "mean_payment": self.total_paid / self.payments if self.payments else None,
            "card": self.card,
            "payments": self.payments,
            "wrong_pins": self.wrong_pins,
            "faults": self.faults,
            "visit_time": _duration_text(now - self.visit_start if self.visit_start else NO_TIME),
            "downtime": _duration_text(self.downtime_at(now)),
        }
        return {"context": "Machine", "key": [self.name], "state": "active", "values": values}

    def _set_cash(self, time, cash):
        was_low, self.cash, self.is_low = self.is_low, cash, cash < LOW_CASH
        if self.is_low and not was_low:
            self.alerts.append((time, inf, "Low_Cash", {"machine": self.name, "place": self.place, "cash": cash}))


HANDLERS = {
    "Refilled": Machine.refilled,
    "Paid_Out": Machine.paid_out,
    "Card_Moved": Machine.card_moved,
    "Pin_Refused": Machine.pin_refused,
    "Broke_Down": Machine.broke_down,
    "Repaired": Machine.repaired,
}


def replay(lines):
    """Return the result of a JSON Lines log, which must hold at least one refill."""
    machines, alerts = {}, []
    for line in lines:
        event = json.loads(line)
        now, data = datetime.fromisoformat(event["time"]), event["data"]
        if (machine := machines.get(data["machine"])) is None:
            if event["type"] != "Refilled":
                continue
            machine = machines[data["machine"]] = Machine(data["machine"], now, len(machines), alerts)
        HANDLERS[event["type"]](machine, now, data)
    for machine in machines.values():
        machine.report_stuck_card(now)
    alerts.sort(key=itemgetter(0, 1))  # At one instant, timers come first, those of older machines before the others.
    return {
        "clock": _time_text(now),
        "instances": [machine.as_instance(now) for machine in machines.values()],
        "outbound": [alert_as_json(*alert) for alert in alerts],
        "failed": [],
        "kpis": _kpis(machines.values(), now),
    }


def alert_as_json(time, _rank, type_name, data):
    return {"type": type_name, "time": _time_text(time), "data": data}


def _kpis(machines, now):
    paid, payments = sum(machine.total_paid for machine in machines), sum(machine.payments for machine in machines)
    return {
        "lowest_cash": min(machine.cash for machine in machines),
        "machines_with_cash": sum(not machine.is_low for machine in machines) / len(machines),
        "cash_paid_out": paid,
        "payments_made": payments,
        "average_payment": paid / payments if payments else None,
        "time_out_of_order": _duration_text(sum((machine.downtime_at(now) for machine in machines), NO_TIME)),
    }


def _time_text(time):
    return time.isoformat().replace("+00:00", "Z")


def _duration_text(duration):
    return f"PT{duration.total_seconds():.3f}S"


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as log:
        print(json.dumps(replay(log)))
