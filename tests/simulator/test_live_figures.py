"""What the canvas shows of random runs, with failures and rewinds, is compared with a recount from a trace."""

import random
import shutil
from collections import Counter
from datetime import timedelta

import pytest

from bamstudio.analysis.rules import watched_values
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.expressions.display import readable
from bamstudio.expressions.local_times import localized
from bamstudio.model import kinds, rule_kinds
from bamstudio.project.folders import sample_event_files
from bamstudio.project.loading import load_project
from bamstudio.replay.inputs import Advance, End, Feed, Send
from bamstudio.simulator import activity
from bamstudio.simulator.followed import reference_to
from bamstudio.simulator.inputs import Breakpoint, MoveTo, MoveToNext, RunOptions, Seek
from bamstudio.simulator.node_explanations import EXPLAINED_KINDS
from bamstudio.simulator.probes import probed, probes_for
from bamstudio.simulator.run import Run
from bamstudio.simulator.snapshot import MOST_ROWS, LiveRequest, Probe, SnapshotRequest, WhyNode
from bamstudio.simulator.snapshot_builder import snapshot_of
from tests.support import models, rule_oracle
from tests.support.folders import ROOT, SHARED, replace_in
from tests.support.simulating import START, Simulating
from tests.support.traced_counts import TIMER, recounted

EXAMPLES = [model for model in sorted(ROOT.glob("models/*/*.mm")) if sample_event_files(model)]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(activity, "_BLOCK", 64)


def take(run, *inputs):
    for given in inputs:
        for _ in run.take(given):
            pass


def meddle(run, draw):
    """Now and then rewind, look at the figures, end an instance or let time pass, as a user does."""
    chance, instances = draw.random(), [one for one in run.engine.population.instances if one.is_active and one.key]
    if chance < 0.1:
        take(run, Seek(run.timeline.position - draw.randrange(8)))
    elif chance < 0.25 and instances:
        figures(run, draw.choice([None, *map(reference_to, instances)]), draw.randrange(run.timeline.position))
    elif chance < 0.27 and instances:
        take(run, End((ended := draw.choice(instances)).context.id, ended.key))
    elif chance < 0.33:
        take(run, Advance(timedelta(minutes=draw.randrange(12))))


def figures(run, instance, moment=None):
    request = SnapshotRequest(instance=instance, is_of_all=instance is None, live=LiveRequest(moment))
    return snapshot_of(run, request, is_busy=False).live


def on_edges(counts):
    """Return the counts by paths. A trigger's timers are taken together, as in the recount."""
    merged = Counter()
    for (source, target), count in counts.items():
        merged[TIMER if "#" in source else source, target] += count
    return merged


def expected(moments, numbers):
    counts = Counter()
    for moment in moments:
        for (number, source, target), count in moment.passed.items():
            if numbers is None or number in numbers:
                counts[getattr(source, "path", source), target.path] += count
    return counts


def check_edges(shown, recount, watched):
    assert all(shown[ends] <= recount[ends] for ends in watched)
    assert {ends: count for ends, count in shown.items() if ends not in watched} == {
        ends: count for ends, count in recount.items() if ends[0] and ends not in watched
    }


def check(run, draw):
    take(run, Seek(len(run.timeline.moments)))
    moments, model = recounted(run), run.project.model
    instances = [None, *(reference_to(one) for one in run.engine.population.instances if one.key)]
    rules, analysis = model.of_kind(*rule_kinds.RULES), run.project.analysis
    watched = {(value.owner.path, rule.path) for rule in rules for value in watched_values(rule, analysis)}
    implicit = {one.number for one in run.engine.population.implicit.values()}
    for last in [len(moments) - 1, *draw.sample(range(len(moments)), min(12, len(moments)))]:
        is_rewound = draw.random() < 0.5
        take(run, Seek(last + 1 if is_rewound else len(moments)))
        present = [one for one in instances[1:] if one.number in moments[last].values]
        for instance in [None, *draw.sample(present, min(2, len(present)))]:
            shown = figures(run, instance, None if is_rewound else last)
            numbers = instance and moments[last].families[instance.number] | implicit
            counts, lit = expected(moments[: last + 1], numbers), expected([moments[last]], numbers)
            check_edges(on_edges(shown.counts), counts, watched)
            check_edges(on_edges(dict.fromkeys(shown.lit, 1)), Counter(lit.keys()), watched)
            reached = {ends[1] for ends in lit if ends not in watched or ends in shown.lit}
            assert {path for path, node in shown.nodes.items() if node.is_lit and "#" not in path} == reached
            for element in model.of_kind(kinds.INBOUND, kinds.TRIGGER, kinds.OUTBOUND):
                assert int(shown.nodes[element.path].text.partition(" ")[0] or 0) == counts[None, element.path]
            for element in model.of_kind(*kinds.VALUES) if instance else ():
                if element.context.id == instance.context:
                    value = localized(moments[last].values[instance.number][element.id], model.zone)
                    assert shown.nodes[element.path].text == ("empty" if value is None else readable(value))


def play_meddling(model, events, seed):
    """Play a file, and send some of its events again with a field that cannot be read."""
    run, draw = Run(load_project(model, trusts_code=True), RunOptions(START)), random.Random(seed)
    take(run, Feed((events,)))
    for _ in range(150):
        take(run, MoveToNext())
        sent = [moment.action for moment in run.timeline.moments if getattr(moment.action, "data", None)]
        if sent and draw.random() < 0.2:
            event = draw.choice(sent)
            take(run, Send(event.type, event.data | {draw.choice(list(event.data)): draw.choice(("?", 0, 10**6))}))
        meddle(run, draw)
    check(run, draw)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("model", EXAMPLES, ids=lambda model: model.parent.name)
def test_the_examples(model, seed):
    play_meddling(model, sample_event_files(model)[0], seed)


@pytest.mark.parametrize("model", EXAMPLES, ids=lambda model: model.parent.name)
def test_every_node_answers_why_and_every_expression_can_be_probed_at_any_moment(model):
    run = Run(load_project(model, trusts_code=True), RunOptions(START))
    nodes, values = run.project.model.of_kind(*EXPLAINED_KINDS), []
    for inputs in ([], [Feed((sample_event_files(model)[0],))], [MoveToNext()] * 120, [Seek(1)], [Seek(0)]):
        take(run, *inputs)
        for node in nodes:
            request = SnapshotRequest(live=LiveRequest(question=WhyNode(node.path)))
            assert snapshot_of(run, request, is_busy=False).live.answer, node.path
            values += probed(run, probes_for(node, run.project.analysis), None)
    assert values


def test_a_stop_shows_its_own_instance_when_the_timers_of_several_fall_together(tmp_path):
    members = (
        models.trigger("ticks", models.every(minutes=5)),
        models.trigger("is_b", onTrigger="ticks", when="key = 'b'"),
    )
    run = Run(load_project(models.write_model(tmp_path, models.thing(*members))), RunOptions(START))
    run.break_on([Breakpoint("/M/MDM/Thing/is_b")])
    take(run, *(Send("Open", {"id": key}) for key in "abc"), Advance(timedelta(hours=1)))
    assert snapshot_of(run, SnapshotRequest(live=LiveRequest()), is_busy=False).live.instance.label == "b"


def test_working_time_is_shown_in_hours(tmp_path):
    watch = models.stopwatch("worked", calendar="Office", startedWhen="open")
    model = models.write_model(tmp_path, models.thing(watch), more=models.calendar())
    inputs, probe = (Send("Open", {"id": "a"}), Advance(timedelta(days=4))), Probe("", "/M/MDM/Thing", "worked")
    snapshot = Simulating(model).after(*inputs, live=LiveRequest(), probes=(probe,))
    assert (snapshot.live.nodes["/M/MDM/Thing/worked"].text, snapshot.probed["worked"]) == ("32 h", "Now, for a: 32 h")


def test_a_run_that_is_rewound_to_a_timer_stays_there_during_and_after_a_replay(tmp_path):
    members = models.trigger("ticks", models.every(minutes=5)), models.counter("count", incrementedWhen="ticks")
    model = models.write_model(tmp_path, models.thing(*members))
    simulation, view = Simulating(model), {"probes": (Probe("", "/M/MDM/Thing", "count"),)}
    simulation.after(Send("Open", {"id": "a"}), Advance(timedelta(hours=1)), Send("Open", {"id": "b"}), Seek(3))
    replace_in(model, 'minutes="5"', 'minutes="2"')
    simulation.load(model, ProjectSnapshot(model, {}).sources, RunOptions(START), version=1)
    while simulation.is_busy and (during := simulation.snapshot(SnapshotRequest(**view))).version == 0:
        assert (during.position, during.probed) == (3, {"count": "Now, for a: 2"})
        simulation.work(1e-4)
    after = simulation.after(**view)
    assert (after.clock, after.probed) == (START + timedelta(minutes=10), {"count": "Now, for a: 5"})
    assert after.changed_nodes["/M/MDM/Thing/count"][1:] == (12, 30)


@pytest.mark.skipif(not SHARED.exists(), reason="../shared is missing")
def test_the_published_model():
    play_meddling(SHARED / "cases/atm/ATM.mm", SHARED / "cases/atm/events.jsonl", 1)


@pytest.mark.parametrize("seed", range(10))
def test_every_kind_of_rule(tmp_path, seed):
    (settings, steps), draw = rule_oracle.random_case(seed), random.Random(seed)
    run = Run(load_project(rule_oracle.write_rules_model(tmp_path, settings)), RunOptions(START))
    for step in steps:
        take(run, MoveTo(max(step.time, run.clock)), Send(step.type, step.data))
        meddle(run, draw)
    assert run.timeline.failures
    check(run, draw)


@pytest.mark.parametrize("seed", range(6))
def test_nested_contexts_with_conditions_folds_and_timers(tmp_path, seed):
    part = models.context(
        "Part",
        models.inbound("add", creates=True, match="add/extendedData/id = ../key and add/extendedData/part = name"),
        models.key("add/extendedData/part", name="name"),
        models.metric("size", "integer", "add/extendedData/n"),
        models.metric("share", "integer", "12 idiv size"),
        models.trigger("is_big", onValueChange="size", when="size gt 2", repeats=False),
        models.trigger("ticks", models.every(minutes=7)),
        models.counter("steps", incrementedWhen="../step", setToZeroWhen="ticks"),
    )
    members = (
        models.inbound("step"),
        models.inbound("close", multipleCorrelationMatches="deliverToAll", match="key != ''"),
        models.metric("highest", "integer", "step/extendedData/n", **{"bs:keep": "highest"}),
        models.metric("twice", "integer", "2 * highest"),
        models.counter("bigs", incrementedWhen="Part/is_big", decrementedWhen="close"),
        models.tag(
            "counter", models.tag("incrementedWhen", ref="step", **{"bs:if": "step/extendedData/n gt 1"}), id="large"
        ),
        models.stopwatch("waited", startedWhen="step", stoppedWhen="close"),
        models.trigger("is_late", models.deadline(models.minutes(3), "waited")),
        models.outbound("alert", "is_late", accepts="alert/extendedData/id = 'a'"),
        models.rule("heartbeat", "beat", models.role("on", "Part/add"), every=models.minutes(4)),
        models.counter("silences", incrementedWhen="beat"),
    )
    run, draw = (
        Run(load_project(models.write_model(tmp_path, models.thing(*members, part))), RunOptions(START)),
        random.Random(seed),
    )
    for _ in range(90):
        data = {"id": draw.choice("abc"), "part": draw.choice("xy"), "n": draw.choice((None, 0, 1, 2, 3, 4))}
        take(run, Send(draw.choices(("Open", "Step", "Add", "Close"), (2, 4, 5, 1))[0], data))
        meddle(run, draw)
    assert run.timeline.failures
    check(run, draw)


def test_a_search_puts_the_exact_key_first_however_many_newer_keys_contain_it(tmp_path):
    simulation = Simulating(models.write_model(tmp_path, models.thing()))
    opened = (Send("Open", {"id": str(key)}) for key in (1, *range(1000, 1200)))
    choices = simulation.after(*opened, live=LiveRequest(search="1")).live.choices
    assert [choice.label for choice in choices[:3]] == ["1", "1199", "1198"]


def test_a_changed_kpi_is_listed_however_many_alerts_change_with_it(tmp_path):
    model = shutil.copytree(ROOT / "models" / "cold-chain", tmp_path / "cold-chain") / "ColdChain.mm"
    simulation = Simulating(model)
    for key in map(str, range(MOST_ROWS + 1)):
        simulation.add(Send("Loaded", {"shipment": key, "carrier": "air", "limit": 5}))
        simulation.add(Send("Reading", {"shipment": key, "temperature": 9}))
    simulation.after(Advance(timedelta(minutes=10)))
    replace_in(model, "PT15M", "PT5M")
    simulation.load(model, ProjectSnapshot(model, {}).sources, RunOptions(START))
    differences = simulation.after().differences
    assert (len(differences), differences[0].what[:4]) == (MOST_ROWS, "KPI ")
