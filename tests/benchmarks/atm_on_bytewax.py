"""The hand-written ATM monitor of ../shared/tools as a bytewax dataflow, with one state for each machine.

Its timers catch up only at a machine's next event, and it prints alerts alone, so it does less than the others.
"""

import json
import runpy
import sys
from datetime import datetime

from bytewax import operators
from bytewax.connectors.files import FileSource
from bytewax.connectors.stdio import StdOutSink
from bytewax.dataflow import Dataflow
from bytewax.testing import run_main

from tests.support.folders import SHARED

Atm = runpy.run_path(str(SHARED / "tools/atm.py"))["Atm"]


def step(machine, event):
    time, fields = datetime.fromisoformat(event["time"]), event["data"]
    if machine is None and event["type"] != "ATM_Ready":
        return None, []
    machine = machine or Atm(fields["ATM_number"], time, 0, [])
    machine.catch_up(time)
    try:
        deliver(machine, event["type"], time, fields)
    except ArithmeticError:
        return machine, ['"failed"']
    alerts, machine.alerts = machine.alerts, []
    return machine, [json.dumps(alert) for *_, alert in alerts]


def deliver(machine, type_name, time, fields):
    match type_name:
        case "ATM_Ready":
            machine.ready(time, fields["initial_cash_level"], None)
        case "Cash_Withdrawal":
            machine.withdraw(time, fields["amount_withdrawn"], None)
        case "Customer_Action":
            machine.action(time, fields, None)
        case "ATM_Shutdown":
            machine.failures += bool(fields["error_code"])
            machine.up, machine.up_since = machine.operational(time), None


if __name__ == "__main__":
    flow = Dataflow("atm")
    events = operators.map("decode", operators.input("read", flow, FileSource(sys.argv[1])), json.loads)
    keyed = operators.key_on("key", events, lambda event: event["data"]["ATM_number"])
    emitted = operators.flat_map("alerts", operators.stateful_map("monitor", keyed, step), lambda pair: pair[1])
    operators.output("print", emitted, StdOutSink())
    run_main(flow)
