import json
from decimal import Decimal
from textwrap import dedent, indent

import pytest

import bamstudio
from tests.support.commands import bamstudio as command
from tests.support.commands import refusal
from tests.support.models import (
    agent,
    context,
    counter,
    every,
    function,
    inbound,
    key,
    metric,
    tag,
    thing,
    trigger,
    write_model,
)
from tests.support.summaries import aggregate, kpi, kpis

ALERT = tag("outboundEvent", id="alert", extensionName="Alert")
A, B = metric("a", "integer"), metric("b", "integer")


@pytest.fixture
def code(tmp_path):
    """The body of `process` is on line 4 of the first class."""

    def write(more="", **bodies):
        classes = (
            f"class {name}(bamstudio.Agent):\n    def process(self, event):\n{indent(dedent(body).strip(), ' ' * 8)}\n"
            for name, body in bodies.items()
        )
        (tmp_path / "agents.py").write_text(f"import bamstudio\n{''.join(classes)}{dedent(more)}")

    return write


def test_only_what_an_agent_sets_drives_maps_and_triggers(trial, code):
    code(Setter='self.instance[event.data["text"]] = event.data["n"]')
    run = trial(
        thing(
            inbound("step"),
            A,
            B,
            metric("double", "integer", "a * 2"),
            trigger("on_double", onValueChange="double"),
            trigger("on_step", onEvent="step", when="b = 7"),
            counter("doublings", incrementedWhen="on_double"),
            counter("sevens", incrementedWhen="on_step"),
            agent("setter", onEvent="step", sets="a b"),
        )
    )
    run.send("Open").send("Step", text="a", n=4).send("Step", text="b", n=7)
    assert [run[each] for each in ("double", "b", "doublings", "sevens")] == [8, 7, 1, 1]


def test_an_exception_undoes_the_event_and_names_the_lines(trial, code):
    code(
        Setter='self.instance["a"] = 1\nself.emit("alert", {"id": "x"})\nshare(event.data["n"])',
        more="def share(n):\n    return 1 / n",
    )
    members = (
        A,
        ALERT,
        counter("steps", incrementedWhen="step"),
        agent("setter", onEvent="step", sets="a", emits="alert"),
    )
    run = trial(thing(inbound("step"), *members)).send("Open").send("Step", n=0)
    assert (run["a"], run["steps"], run.alerts) == (None, 0, [])
    assert run.failures == [
        "/M/MDM/Thing/setter: ZeroDivisionError: division by zero "
        "(at agents.py:8 in share, called from agents.py:6 in Setter.process)"
    ]
    assert (run.send("Step", n=1)["a"], run.alerts) == (1, [(0, "x")])


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('self.instance["b"] = 1', "b is not among the metrics that setter may set"),
        ('self.instance["a"] = 1.5', "for a, '1.5' is not an integer"),
        ('self.instance["a"] = object', "is not an integer"),
        ('self.instance["keys"]', "Thing has no value 'keys'. Did you mean 'key'?"),
        ('self.lookup("Thing", "a")["a"] = 1', "does not support item assignment"),
        ('self.lookup("Thing")', "the key of Thing is [key]"),
        ('self.emit("alert", {"n": 2**40})', "for the field n, 1099511627776 does not fit"),
        ('self.emit("Alert", {"txet": 1})', "Alert has no field 'txet'. Did you mean 'text'?"),
        ('self.emit("Open")', "setter may emit no outbound event 'Open'"),
        ("self.instance.a = 1", "has no attribute 'a'"),
        ("raise GeneratorExit", "GeneratorExit"),
        ("raise SystemExit(3)", "SystemExit: 3"),
    ],
)
def test_an_agent_cannot_overstep(trial, code, line, reason):
    code(Setter=line)
    [failure] = (
        trial(thing(A, B, ALERT, agent("setter", onEvent="open", sets="a", emits="alert"))).send("Open").failures
    )
    assert reason in failure
    assert failure.endswith("(at agents.py:4 in Setter.process)")


def test_an_instance_reads_like_a_dictionary(trial, code):
    code(
        Setter="""
        assert "a" in self.instance and "z" not in self.instance
        self.instance["a"] = self.instance.get("z", 4)
        assert dict(self.instance) == {"key": "a", "a": 4}
        """
    )
    assert trial(thing(A, agent("setter", onEvent="open", sets="a"))).send("Open")["a"] == 4


def test_an_agent_keeps_nothing_in_itself_and_a_timer_gives_it_no_event(trial, code):
    code(Setter='self.runs = getattr(self, "runs", 0) + 1\nself.emit("alert", {"n": self.runs, "text": str(event)})')
    members = trigger("tick", every(minutes=1)), ALERT, agent("setter", onTrigger="tick", emits="alert")
    assert trial(thing(*members)).send("Open").wait(minutes=2).alerts == [(1, 1, "None"), (2, 1, "None")]


def test_an_unbound_agent_reads_instances_and_kpis_and_its_events_feed_back(trial, code):
    code(
        Relay="""
        n = self.lookup("Thing", "a")["n"] + self.instance["total"]
        self.emit("relayed", {"id": event.data["id"], "n": n})
        """
    )
    relayed = tag("outboundEvent", id="relayed", extensionName="Step")
    unbound = kpis(
        inbound("add", match=""),
        relayed,
        kpi("total", aggregate("sum", "n"), type="integer"),
        agent("relay", onEvent="add", emits="relayed"),
    )
    run = trial(
        thing(inbound("step"), metric("n", "integer", "open/extendedData/n", "step/extendedData/n")), more=unbound
    )
    assert run.send("Open", n=1).send("Open", "b", n=10).send("Add", "b").column("n") == [1, 12]


def test_priorities_order_agents_and_inbound_events(trial, code):
    code(**{name: f'self.emit("alert", {{"id": "{name}"}})' for name in "ABCD"})
    first = thing(
        inbound("step"),
        ALERT,
        *(agent(name, onEvent="step", emits="alert", priority=rank) for name, rank in (("a", -2), ("b", -1))),
    )
    creates = inbound("open", creates=True), key("open/extendedData/id"), ALERT
    second = context("Second", *creates, inbound("step"), agent("c", onEvent="step", emits="alert"))
    third = context("Third", *creates, inbound("step", **{"bs:priority": 1}), agent("d", onEvent="step", emits="alert"))
    assert [name for _, name in trial(first, second, third).send("Open").send("Step").alerts] == ["D", "C", "B", "A"]


def test_functions_are_typed_and_can_import_a_file_beside_them(trial, code, tmp_path):
    (tmp_path / "rates.py").write_text("RATE = 0.1")
    code(more="import rates\ndef taxed(x):\n    return 'much' if x == 2 else x and rates.RATE * float(x)")
    run = trial(
        thing(metric("tax", "decimal", "py:taxed(open/extendedData/n)")), more=function("taxed", "decimal", "decimal")
    )
    assert run.send("Open", n=5).send("Open", "b").send("Open", "c", n=2).column("tax") == [Decimal("0.5"), None]
    assert run.failures == ["/M/MDM/Thing/tax: in the result of py:taxed, 'much' is not a decimal"]


def test_a_package_beside_the_file_is_loaded_anew_and_prints_beside_the_results(trial, code, tmp_path, capsys):
    (tmp_path / "helpers").mkdir()
    code(more="from helpers.rates import rate")
    for rate in (1, 20):
        (tmp_path / "helpers/rates.py").write_text(
            f"print('loaded')\ndef rate():\n    print('asked')\n    return {rate}"
        )
        run = trial(thing(metric("rate", "integer", default="py:rate()")), more=function("rate", "integer"))
        assert run.send("Open")["rate"] == rate
        assert capsys.readouterr() == ("", "loaded\nasked\n")


def test_code_runs_only_when_trusted_and_prints_beside_the_results(tmp_path, code):
    mark = tmp_path / "ran"
    code(Setter='print("hello")', more=f"open({str(mark)!r}, 'w').close()\ndef one():\n    return 1")
    members = metric("one", "integer", default="py:one()"), agent("setter", onEvent="open")
    model, events = write_model(tmp_path, thing(*members), more=function("one", "integer")), tmp_path / "e.jsonl"
    events.write_text('{"type": "Open", "time": "2026-01-05T09:00:00Z", "data": {"id": "a"}}')
    (tmp_path / "t.scenario.yaml").write_text("model: M.mm\ntests: [{name: t, steps: [{expect_events: []}]}]")
    assert bamstudio.validate(model) == []
    for arguments in (("run", model, events), ("test", tmp_path), ("serve", model, "--port", "0")):
        assert "--trust-code" in refusal(*arguments)
    assert not list(tmp_path.glob("*.sqlite"))
    with pytest.raises(bamstudio.InputError, match="trust_code=True"):
        bamstudio.load(model)
    assert not mark.exists()
    result = command("run", model, events, "--trust-code", "--format", "json")
    assert (json.loads(result.stdout)["instances"][0]["values"]["one"], result.stderr) == (1, "hello\n")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("import not_installed\nclass Setter: pass", r"No module named 'not_installed' \(at agents.py:1 in <module>\)"),
        ("import bamstudio\nclass Setter(bamstudio.Agent):\n    async def process(self, event): ...", "never run"),
        ("class Setter: pass", "Setter is not a subclass of bamstudio.Agent"),
    ],
)
def test_a_file_that_cannot_be_loaded_stops_the_run_before_it_begins(trial, tmp_path, text, complaint):
    (tmp_path / "agents.py").write_text(text)
    with pytest.raises(bamstudio.InputError, match=complaint):
        trial(thing(agent("setter", onEvent="open")))
