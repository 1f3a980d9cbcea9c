import subprocess
import sys

import pytest

from bamstudio.project.loading import load_project
from bamstudio.spark.partitioning import obstacle_to_partitioning
from bamstudio.validation.validator import require_valid
from tests.support.commands import refusal
from tests.support.folders import ROOT
from tests.support.models import agent, context, inbound, key, metric, outbound, role, rule, tag, thing, write_model

OTHER = context(
    "Other", inbound("by_part", True, "by_part/extendedData/part = key", type="Open"), key("by_part/extendedData/part")
)
DEFAULT_KEY = metric("key", "string", "step/extendedData/id", default="'all'", isPartOfKey="true")
NEVER = rule("forbids", "never", role("on", "open"))
LINE = context(
    "Line",
    inbound("add", True, "add/extendedData/id = ../key"),
    key("add/extendedData/part", name="part"),
    rule("forbids", "no_lines", role("on", "add")),
)
LOOKING = "class Looker:\n    def process(self, event):\n        self.lookup('Thing', 'a')"


def alerted(field):
    return inbound("alerted", match=f"alerted/extendedData/{field} = key", type="Rule_Violated")


@pytest.mark.parametrize(
    ("contexts", "element", "words"),
    [
        ([thing(inbound("step", match=""))], "step", "does not test that key"),
        ([thing(inbound("step", match="step/extendedData/id = key or key = 'all'"))], "step", "does not test"),
        ([thing(inbound("step", match="string(current-date()) = key"))], "step", "more than the event"),
        ([context("Thing", inbound("open", True), key("upper-case(open/extendedData/id)"))], "key", "another"),
        ([context("Thing", inbound("open", True), inbound("step"), DEFAULT_KEY)], "key", "the default"),
        ([thing(inbound("step", creationTimePath="current-dateTime()"))], "step", "reads the clock"),
        ([thing(NEVER, alerted("rule"))], "alerted", "alerts of never feed back"),
        ([thing(NEVER, alerted("key"), LINE)], "alerted", "alerts of no_lines feed back"),
        ([thing(), OTHER], "by_part", "different root keys"),
        ([thing(metric("m", "string", "bs:lookup('Thing', open/extendedData/text, 'key')"))], "m", "looks up"),
        ([thing(agent("looker", onEvent="open"))], "looker", "agents.py, line 3"),
        ([thing(inbound("step"), outbound("out", "open", "Step", id="'all'"))], "out", "feeds back"),
        (
            [
                thing(
                    inbound("step"), tag("outboundEvent", id="out", extensionName="Step"), agent("looker", emits="out")
                )
            ],
            "out",
            "feeds back",
        ),
    ],
)
def test_the_element_in_the_way_is_named(tmp_path, contexts, element, words):
    (tmp_path / "agents.py").write_text(LOOKING if element == "looker" else "class Looker: ...")
    obstacle = obstacle_to_partitioning(require_valid(load_project(write_model(tmp_path, *contexts))))
    assert obstacle.element.owner.id == element
    assert words in obstacle.message


def test_the_command_refuses_such_a_model_before_it_looks_for_spark():
    complaint = refusal("run", ROOT / "models/orders", ROOT / "models/orders/week.jsonl", "--engine", "spark")
    assert "/Orders/KM/Shop/backlog_is_high: It cannot be replayed on Spark. The trigger" in complaint


def test_without_pyspark_all_else_works_and_the_message_says_what_to_install(example):
    script = "import sys; sys.modules['pyspark'] = None; from bamstudio.cli.main import main; main()"
    command = [sys.executable, "-c", script, "run", example, example.with_name("monday.jsonl")]
    assert subprocess.run(command, capture_output=True).returncode == 0
    refused = subprocess.run([*command, "--engine", "spark"], capture_output=True, text=True)
    assert (refused.returncode, refused.stderr) == (
        2,
        "--engine spark needs pyspark. Install the extra 'spark': pip install '.[spark]'\n",
    )
