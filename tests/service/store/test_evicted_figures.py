"""Every figure of a service equals that of a replay, although nearly all ended instances have left memory."""

from dataclasses import replace
from datetime import UTC, datetime, time, timedelta, timezone
from decimal import Decimal
from itertools import pairwise
from random import Random
from urllib.request import urlopen

import pytest
from msgspec import structs
from sqlalchemy import delete, func, select

from bamstudio.dashboard import cube_views, evicted
from bamstudio.dashboard.figure_builder import FigureBuilder
from bamstudio.dashboard.figures import Tile
from bamstudio.events.event import Event
from bamstudio.model import kinds
from bamstudio.project.formats.dashboard_layout import Gadget, layout_text
from bamstudio.project.formats.service_settings import ServiceSettings
from bamstudio.project.loading import load_project
from bamstudio.runtime.aggregation import accumulators
from bamstudio.runtime.engine import Engine
from bamstudio.service.batches import Batch
from bamstudio.service.figure_json import figure_text, read_board
from bamstudio.service.options import ServiceOptions
from bamstudio.service.processor import Processor
from bamstudio.service.store import evicted_instances, kpi_entries, retiring
from bamstudio.service.store.connecting import Store
from bamstudio.service.store.schema import NOTES, write_note
from bamstudio.service.store.sort_keys import just_after, sort_key
from bamstudio.validation.validator import require_valid
from tests.support import models as m
from tests.support import summaries as s
from tests.support.serving import json_lines
from tests.support.summaries import aggregate, during, where

SEED = 1
START = datetime(2026, 3, 24, 15, tzinfo=UTC)
LINE = m.context(
    "Line",
    m.inbound("add", creates=True, match="add/extendedData/id = ../key and add/extendedData/part = part"),
    m.key("add/extendedData/part", name="part"),
    m.metric("size", "integer", "add/extendedData/n"),
    m.trigger("done", onEvent="add", when="size > 0", ends=True),
)
MEMBERS = (m.metric("day", "date", "xs:date(at)"), LINE)
TYPES = {"n": "decimal", "x": "decimal", "age": "duration", "text": "string", "at": "dateTime", "day": "date"}
PERIODS = {
    "ever": "",
    "hours": during("rolling", numPeriods=30, periodType="hours"),
    "month": during("rolling", numPeriods=1, periodType="months"),
    "today": during("repeating", "day", periodType="daily", periodBasis="periodInProgress", timezone="Asia/Tokyo"),
    "yesterday": during("repeating", periodType="daily", periodBasis="previousPeriod"),
    "fixed": during("fixed", startDate="2026-03-25", endDate="2026-03-29"),
    "past": where("at", "lessThan", "current-dateTime()") + where("n", "notEquals", "1"),
    "around": where("at", "greaterThan", "current-dateTime() - duration('P1D')")
    + where("at", "lessThanOrEquals", "current-dateTime() + duration('PT5H')"),
    "same_day": where("day", "equals", "xs:date(current-dateTime())"),
}
FUNCTIONS = [("median", "x"), ("min", "text"), ("sum", "x"), ("max", "day"), ("median", "age"), ("stddev", "age")]


def kpi(name, *inner, **attributes):
    return s.kpi(name, *inner, enableKpiHistory="false", **attributes)


def share(name, condition, *filters):
    return kpi(name, aggregate("bs:share", "n", m.tag("bs:condition", expression=condition), *filters))


def kpis_during(name, functions=FUNCTIONS):
    period = PERIODS[name]
    return [kpi(f"{how}_{what}_{name}", aggregate(how, what, period), type=TYPES[what]) for how, what in functions] + [
        kpi(f"count_{name}", aggregate("count", "at", period), type="integer"),
        kpi(f"p90_{name}", aggregate("bs:percentile", "n", period, **{"bs:percentile": "90"})),
        share(f"share_{name}", "x > 0", period),
    ]


OF_LINES = share("of_parent", "size > ../n").replace(s.THING, f"{s.THING}/Line").replace("Line/n", "Line/size")
ON_THE_CLOCK = share("on_the_clock", "at < current-dateTime()", where("n", "equals", "2"))
ALARM = m.trigger("high", m.every(hours=7), when="median_x_hours > 0") + m.outbound("alarm", "high", x="median_x_hours")
CUBE = s.cube(
    *(s.measure(f"{function}_{value}", function, value) for function, value in FUNCTIONS),
    s.measure("kinds", "countdistinct", "n"),
    s.measure("ages", "countdistinct", "age"),
    s.measure("mean_x", "avg", "x"),
    s.measure("spread", "variance", "n"),
    s.dimension("place", "text", "n"),
    s.dimension("when", "at"),
    s.dimension("case", "key"),
)
FIRST = s.kpis(
    *kpis_during("ever"),
    *kpis_during("hours"),
    *(one for name in ("yesterday", "fixed", "around") for one in kpis_during(name, FUNCTIONS[2:4])),
    OF_LINES,
    ALARM,
) + s.cubes(CUBE)
SECOND = s.kpis(
    *(one for name in ("hours", "month", "today", "past", "same_day") for one in kpis_during(name, FUNCTIONS[:1])),
    ON_THE_CLOCK,
    ALARM,
) + s.cubes(CUBE.replace('id="Cube"', 'id="Cube" bs:timezone="Asia/Kolkata"'))
PICTURE = s.diagrams(
    s.diagram(
        s.action("setText", "word", textValue="text"), s.action("setDiagramLink", targetContext=f"{s.THING}/Line")
    ),
    s.diagram(s.action("setDiagramLink", targetContext=s.THING), context=f"{s.THING}/Line"),
)


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    models = (
        s.write_summarised(tmp_path_factory.mktemp("model"), more, PICTURE, members=MEMBERS) for more in (FIRST, SECOND)
    )
    return [require_valid(load_project(model)) for model in models]


@pytest.fixture
def small_pages(monkeypatch):
    """Make every page and list so short that a few hundred instances overflow it."""
    for module, name, size in (
        (kpi_entries, "_PAGE", 8),
        (kpi_entries, "_CHUNK", 5),
        (accumulators, "_NEARBY", 2),
        (evicted_instances, "CHUNK", 25),
        (cube_views, "MOST_ROWS", 6),
        (cube_views, "_MAX_COLUMNS", 3),
        (cube_views, "_MAX_BARS", 3),
        (cube_views, "_MAX_TIMES", 7),
    ):
        monkeypatch.setattr(module, name, size)


def traffic(random, clock, count):
    """Yield the events of cases that mostly end soon, with empty values, ties, reused keys and jumps of the clock."""
    for _ in range(count):
        clock += timedelta(minutes=random.choice([0, 0, 1, 7, 40]) + 2000 * (random.random() < 0.004))
        data = {
            "n": random.randint(-2, 3),
            "x": str(Decimal(random.randint(-900, 900)).scaleb(random.choice([-3, -1, 0, 2]))),
            "text": random.choice(["north", "North", "n", "süd", "west", "ü" * 900 if random.random() < 0.1 else "z"]),
            "at": (clock + timedelta(hours=random.choice([0, 0, -3, 6, 30, -24 * 28, -24 * 29]))).isoformat(),
        }
        data = {name: value for name, value in data.items() if random.random() < 0.9}
        key = {"id": f"k{random.randrange(400)}"}
        yield Event("Open", clock, data | key)
        if random.random() < 0.3:
            yield Event("Add", clock, key | {"part": random.choice("pq"), "n": random.randint(0, 2)})
            yield Event("Step", clock, data | key | {"n": random.randint(0, 2)})
        if random.random() < 0.9:
            clock += timedelta(seconds=random.randrange(900))
            yield Event("Close", clock, key)


def some_gadgets(project, random):
    """Return the gadgets of a random dashboard."""
    gadgets = [Gadget("instances", context=name) for name in ("Thing", "Line")]
    gadgets += [Gadget("diagram", context=name, instance=random.randint(1, 40)) for name in ("Thing", "Line")]
    names = [element.id for element in project.model.of_kind(kinds.KPI)]
    gadgets += [Gadget(show, kpi=name) for name in random.sample(names, 3) for show in ("tile", "instances")]
    for cube in random.choices([project.cubes[name] for name in ("Cube", "Cube", "Cube", "Thing", "Line")], k=5):
        axes = [f"{name}:{step}" for name, dimension in cube.dimensions.items() for step in dimension.steps]
        by, across = (random.choice([random.choice(axes), random.choice(list(cube.dimensions))]) for _ in range(2))
        gadget = Gadget(random.choice(["tile", "line", "bar", "bar", "pivot", "pivot"]), cube=cube.id, by=by)
        if gadget.show != "pivot" or random.random() < 0.6:
            gadget = replace(
                gadget, measure=random.choice(list(cube.measures)), across=across * (gadget.show == "pivot")
            )
        gadgets.append(gadget)
    return gadgets


def served_figures(processor, gadgets):
    builder, left_memory = processor.recorder.figure_builder, processor.recorder.retirer.evicted
    assert builder.catch_up(gadgets, left_memory, 60)
    return builder.figures(gadgets, [], 0, evicted=left_memory)


def without_trend(figure):
    is_tile = isinstance(figure.content, Tile)
    return figure._replace(content=figure.content._replace(trend=(), change="")) if is_tile else figure


def assert_same_figures(processor, replay, gadgets, random):
    """Compare the KPIs and the gadgets, and follow one drill-down from each gadget to its end."""
    assert processor.engine.kpis.read_all(replay.now) == replay.kpis.read_all(replay.now)
    builder = FigureBuilder(replay)
    while gadgets:
        expected = builder.figures(gadgets, [], 0)
        for gadget, served, wanted in zip(gadgets, served_figures(processor, gadgets), expected, strict=True):
            assert not wanted.is_broken
            assert without_trend(served) == without_trend(wanted), gadget
        gadgets = [
            random.choice(steps).gadget for figure in expected if (steps := getattr(figure.content, "steps", ()))
        ]


def opened(connection, project, **options):
    settings = ServiceSettings(ended_in_memory=3)
    return Processor(connection, ServiceOptions(project, settings, follows_wall=False, **options))


def as_of_version_2(connection):
    """Leave only what store version 2 knew of evicted instances: a mark on each row, and a note."""
    for table in (evicted_instances.EVICTIONS, kpi_entries.KPI_ENTRIES, retiring.SHARES):
        connection.execute(delete(table))
    connection.execute(delete(NOTES).where(NOTES.c.name == "evicted"))
    write_note(connection, "kpi_digests", {})


@pytest.mark.usefixtures("small_pages")
def test_figures_equal_a_replay_through_kills_a_rebuild_and_changes_of_model_and_dashboard(projects, store):
    random = Random(SEED + store.startswith("postgres"))
    replays, chosen = [Engine(project) for project in projects], 0
    with Store(store).writing() as connection:
        processor, gadgets = opened(connection, projects[0]), []
        for step in ("", "kill", "upgrade", "model", "", "kill", "model", "rebuild"):
            events = list(traffic(random, replays[0].clock or START, 36))
            for replay in replays:
                replay.replay(map(structs.replace, events))
            for part in (events[:30], events[30:]):
                processor.take(Batch(part))
                processor.commit()
            if step == "kill":
                processor.take(Batch(list(traffic(random, replays[0].clock, 30))))
                processor.recorder.save()
                connection.rollback()
            elif step == "upgrade":
                as_of_version_2(connection)
            if step:
                chosen ^= step == "model"
                processor = opened(connection, projects[chosen], rebuilds=step == "rebuild")
            gadgets = [gadget for gadget in gadgets[-3:] if gadget.cube] + some_gadgets(projects[chosen], random)
            assert_same_figures(processor, replays[chosen], gadgets, random)
            for hours in random.choices([1, 9, 20], k=3):  # Periods move on, although no instance ends.
                later = Event("Step", replays[0].clock + timedelta(hours=hours), {"id": "none"})
                processor.take(Batch([structs.replace(later)]))
                processor.commit()
                for replay in replays:
                    replay.send(structs.replace(later))
                assert_same_figures(processor, replays[chosen], [], random)
        alarms = [
            [alert.data for alert in alerts] for alerts in (processor.recorder.latest_alerts, replays[0].outbound)
        ]
        assert alarms[0] == alarms[1][::-1] != []
        ended = [
            sum(not one.is_active for one in engine.population.instances) for engine in (processor.engine, replays[0])
        ]
        assert ended[0] < 30 < 200 < ended[1]


def cases(count, first=0, clock=START):
    """Return the events of cases that follow each other by a minute, and each of which ends at once."""
    times = ((number, clock + timedelta(minutes=number)) for number in range(first, first + count))
    return [
        Event(
            type_, at, {"id": str(number), "n": number, "text": "old" if number < 150 else "new", "at": at.isoformat()}
        )
        for number, at in times
        for type_ in ("Open", "Close")
    ]


def project_with(folder, *parts):
    return require_valid(load_project(s.write_summarised(folder, *parts)))


def test_medians_keep_no_instance_in_memory_and_the_store_forgets_what_a_period_has_left_behind(tmp_path, store):
    hour = during("rolling", numPeriods=1, periodType="hours")
    project = project_with(
        tmp_path, s.kpis(kpi("ever", aggregate("median", "n")), kpi("hour", aggregate("median", "n", hour)))
    )
    with Store(store).writing() as connection:
        processor = opened(connection, project)
        for first in range(0, 3000, 1000):
            processor.take(Batch(cases(1000, first)))
            processor.commit()
        processor = opened(connection, project)
        assert len(processor.engine.population.instances) == 3
        assert processor.engine.kpis.read_all(processor.engine.now) == {
            "ever": Decimal("1499.5"),
            "hour": Decimal("2969.5"),
        }
        assert connection.scalar(select(func.count()).select_from(kpi_entries.KPI_ENTRIES)) == 2997 + 57


def test_a_period_of_a_month_takes_back_what_it_let_go_at_the_end_of_a_longer_month(tmp_path):
    month = during("rolling", numPeriods=1, periodType="months")
    project = project_with(tmp_path, s.kpis(kpi("month", aggregate("count", "n", month), type="integer")))
    with Store(str(tmp_path / "store")).writing() as connection:
        processor, counts = opened(connection, project), []
        for events in (
            cases(20, clock=datetime(2026, 2, 28, 12, tzinfo=UTC)),
            cases(20, clock=datetime(2026, 3, 29, 22, tzinfo=UTC)),
            cases(1, clock=datetime(2026, 3, 30, 1, tzinfo=UTC)),
        ):
            processor.take(Batch(events))
            processor.commit()
            counts += processor.engine.kpis.read_all(processor.engine.now).values()
    assert counts == [20, 20, 41]


def test_counting_goes_on_in_slices_and_a_figure_says_so_until_it_is_done(tmp_path, monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(evicted, "monotonic", lambda: next(ticks))
    gadgets = [Gadget("tile", cube="Thing")]
    with Store(str(tmp_path / "store")).writing() as connection:
        processor = opened(connection, project_with(tmp_path))
        processor.take(Batch(cases(1503)))
        processor.commit()
        builder, left_memory = processor.recorder.figure_builder, processor.recorder.retirer.evicted
        assert not builder.catch_up(gadgets, left_memory, 1)
        [figure] = builder.figures(gadgets, [], 0, evicted=left_memory)
        assert (figure.content, figure.note) == (None, "Still counting: 1,000 of 1,500 ended instances.")
        assert builder.catch_up(gadgets, left_memory, 1)
        assert builder.figures(gadgets, [], 0, evicted=left_memory)[0].content.value == 1503


def test_a_dashboard_that_was_looked_at_once_does_not_hold_on_to_evicted_instances(tmp_path):
    with Store(str(tmp_path / "store")).writing() as connection:
        processor = opened(connection, project_with(tmp_path))
        processor.recorder.figure_builder.figures([Gadget("bar", cube="Thing")], [], 0)
        for first in range(0, 400, 20):
            processor.take(Batch(cases(20, first)))
            processor.commit()
        [context] = processor.engine.population.contexts.values()
        assert sum(map(len, context.watchers)) <= 40


def test_the_page_and_the_window_show_a_group_whose_instances_have_all_left_memory(tmp_path, serve, store):
    model = s.write_summarised(
        tmp_path, s.cubes(s.cube(s.measure("middle", "median", "n"), s.dimension("text", "text")))
    )
    (tmp_path / "service.yaml").write_text("version: 1\nended_in_memory: 2\n")
    (tmp_path / "M.dashboard.yaml").write_text(layout_text([Gadget("pivot", cube="Cube", by="text")]))
    service = serve(model, "--clock", "event", "--store", store)
    records = [{"type": event.type, "time": event.time.isoformat(), "data": event.data} for event in cases(1400)]
    service.post("/events", json_lines(records))
    service.kill()
    service.start()

    def figure_of(gadgets):
        with urlopen(f"{service.url}/internal/figures", figure_text(gadgets).encode()) as answer:
            return next(iter(read_board(answer.read()).figures.values()))

    page = service.get("/")
    assert "1,250" in page
    assert "leave out" not in page
    table = figure_of([]).content
    assert table.rows == [
        ["new", 1250, Decimal("774.5")],
        ["old", 150, Decimal("74.5")],
        ["Total", 1400, Decimal("699.5")],
    ]
    old = figure_of([table.steps[1].gadget])
    assert (old.note, [row[0] for row in old.content.rows]) == ("150 instances", list(map(str, range(149, -1, -1))))


@pytest.mark.parametrize(
    "ascending",
    [
        [-(10**900), -100, Decimal("-10.5"), -10, Decimal("-9.99"), -9, -1, Decimal("-0.1"), Decimal("-1E-900"), 0],
        [0, Decimal("1E-900"), Decimal("0.09"), Decimal("0.1"), 1, Decimal("1." + "0" * 50 + "1"), 9, 10, 101, 10**999],
        [timedelta(days=-2), timedelta(microseconds=-1), timedelta(0), timedelta(seconds=1), timedelta.max],
        [datetime.min.replace(tzinfo=UTC), START, START.replace(tzinfo=timezone(timedelta(hours=-1)))],
        [time(1, tzinfo=timezone(timedelta(hours=5))), time(0, tzinfo=UTC), time(23, 59, tzinfo=UTC)],
        ["", "\0", "Z", "a", "a\0", "aa", "ü", "\uffff", "\U0001f600"],
        [False, True],
    ],
)
def test_sort_keys_are_digits_that_sort_as_their_values_do(ascending):
    for smaller, larger in pairwise(ascending):
        assert smaller < larger
        assert sort_key(smaller) < just_after(sort_key(smaller)) <= sort_key(larger)
        assert sort_key(larger).isdecimal()


def test_equal_numbers_have_one_sort_key():
    assert len({sort_key(number) for number in (120, Decimal("120.00"), Decimal("1.2E+2"))}) == 1
