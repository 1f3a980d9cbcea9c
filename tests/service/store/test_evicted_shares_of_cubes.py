"""A service gives the shares of cubes and the gadgets of rules as a replay does, although instances are evicted."""

from msgspec import structs

from bamstudio.dashboard.figure_builder import FigureBuilder
from bamstudio.events.event import Event
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.formats.service_settings import ServiceSettings
from bamstudio.project.loading import load_project
from bamstudio.runtime.aggregation.accumulators import Latest
from bamstudio.runtime.engine import Engine
from bamstudio.service.batches import Batch
from bamstudio.service.figure_json import LiveBoard, figure_text, read_board, read_gadgets
from bamstudio.service.options import ServiceOptions
from bamstudio.service.processor import Processor
from bamstudio.service.store.connecting import Store
from bamstudio.validation.validator import require_valid
from tests.support import models as m
from tests.support import summaries as s
from tests.support.promised_cases import NEVER, REPLY, START, random_events, share

LINE = m.context(
    "Line",
    m.inbound("add", creates=True, match="add/extendedData/id = ../key and add/extendedData/part = part"),
    m.key("add/extendedData/part", name="part"),
    m.trigger("done", onEvent="add", ends=True),
)
WAIT = m.tag("stopwatch", id="wait", **{"bs:while": "n = 1"})
OF_LINES = m.tag("cube", share("of_parent", "../n > 1", "Line/part"), id="Lines", monitoringContext=f"{s.THING}/Line")
OF_THINGS = s.cube(
    share("quick", "reply/elapsed lt duration('PT3M') or n = 0"),
    share("recent", "at > current-dateTime() - duration('PT3H')", "reply/due"),
    m.tag("measure", id="p90", aggregationType="bs:percentile", source="reply/elapsed", **{"bs:percentile": 90}),
    m.tag("measure", id="waited", aggregationType="avg", source="wait", **{"bs:onlyStarted": "true"}),
    m.tag("measure", id="waited_out", aggregationType="avg", source="wait", **{"bs:onlyStopped": "true"}),
    s.dimension("team", "text"),
)
KPIS = s.kpis(
    s.kpi("middle", s.aggregate("median", "n", s.where("text", "equals", "'west'"))),
    s.kpi("most", s.aggregate("max", "n")),
    s.kpi("both", s.formula("middle + most")),
    s.kpi("lately", s.aggregate("sum", "n", s.during("rolling", numPeriods=1, periodType="hours"))),
)
GADGETS = [
    *(Gadget("trend", kpi=kpi) for kpi in ("middle", "most", "both")),
    Gadget("instances", rule="reply", within=(("CreationTime:day", START.date()),)),
    *(Gadget(show, rule=rule) for show in ("tile", "at-risk", "instances", "trend") for rule in ("reply", "never")),
    Gadget("rules"),
    Gadget("at-risk"),
    Gadget("tile", cube="Lines", measure="of_parent"),
    Gadget("pivot", cube="Cube", by="team"),
    Gadget("pivot", cube="Cube", by="team", across="reply/verdict", measure="never/share_kept"),
    *(
        Gadget("bar", cube="Thing", by="at:minute" if name == "sum_n" else "n", measure=name)
        for name in ("reply/share_kept", "reply/share_of_rounds", "avg_reply/elapsed", "sum_n")
    ),
]


def test_they_are_the_same_before_and_after_a_restart(tmp_path, store, monkeypatch):
    monkeypatch.setattr(Latest, "LENGTH", 5)
    monkeypatch.setattr("bamstudio.dashboard.cube_views._MAX_BARS", 2)
    model = s.write_summarised(tmp_path, KPIS, s.cubes(OF_THINGS, OF_LINES), members=[REPLY, NEVER, WAIT, LINE])
    project = require_valid(load_project(model))
    options = ServiceOptions(project, ServiceSettings(ended_in_memory=3), follows_wall=False)
    replay = Engine(project)
    with Store(store).writing() as connection:
        for seed in range(4):
            processor, events = Processor(connection, options), []
            for event in random_events(seed, 300, replay.clock or START):
                events += [event, Event("Add", event.time, event.data)] if event.type == "Open" else [event]
            replay.replay(map(structs.replace, events))
            processor.take(Batch(events))
            processor.commit()
            builder, evicted = processor.recorder.figure_builder, processor.recorder.retirer.evicted
            assert builder.catch_up(GADGETS, evicted, 60)
            served, expected = (
                builder.figures(GADGETS, [], 0, evicted=evicted),
                FigureBuilder(replay).figures(GADGETS, [], 0),
            )
            for gadget, figure, wanted in zip(GADGETS, served, expected, strict=True):
                assert not wanted.is_broken
                assert figure == wanted, gadget
        assert len(processor.engine.population.instances) < 40 < 200 < len(replay.population.instances)
        [moving] = builder.figures([Gadget("trend", kpi="lately")], [], 0, evicted=evicted)
        assert (moving.content, moving.note[:32]) == (None, "A service cannot show this trend")
    board = LiveBoard("", GADGETS, dict(zip(GADGETS, served, strict=True)))
    assert read_board(figure_text(board).encode()) == board
    assert read_gadgets(figure_text(GADGETS).encode()) == GADGETS
