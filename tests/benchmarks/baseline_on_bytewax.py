"""This module runs the baseline's logic as a dataflow of bytewax, a stream processor, with one state for each machine.

It prints only alerts, and reports a stuck card only when that card next moves, so it does less than the others.
"""

import json
import sys
from datetime import datetime

from bytewax import operators
from bytewax.connectors.files import FileSource
from bytewax.connectors.stdio import StdOutSink
from bytewax.dataflow import Dataflow
from bytewax.testing import run_main

from tests.benchmarks.baseline import HANDLERS, Machine, alert_as_json


def step(machine, event):
    time, data = datetime.fromisoformat(event["time"]), event["data"]
    if machine is None and event["type"] != "Refilled":
        return None, []
    machine = machine or Machine(data["machine"], time, 0, [])
    HANDLERS[event["type"]](machine, time, data)
    alerts, machine.alerts = machine.alerts, []
    return machine, [json.dumps(alert_as_json(*alert)) for alert in alerts]


if __name__ == "__main__":
    flow = Dataflow("cash_machines")
    events = operators.map("decode", operators.input("read", flow, FileSource(sys.argv[1])), json.loads)
    keyed = operators.key_on("key", events, lambda event: event["data"]["machine"])
    emitted = operators.flat_map("alerts", operators.stateful_map("monitor", keyed, step), lambda pair: pair[1])
    operators.output("print", emitted, StdOutSink())
    run_main(flow)
