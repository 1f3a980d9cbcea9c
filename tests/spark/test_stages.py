"""The stages of a replay are plain functions, so many more logs can be tried than Spark has time for."""

import json
import random
import tempfile
from collections import defaultdict
from datetime import datetime, timedelta
from itertools import chain

import pytest

from bamstudio.cli.advice import COMMAND_ADVICE
from bamstudio.errors import InputError
from bamstudio.events.catalog import Catalog
from bamstudio.events.notices import Notices
from bamstudio.events.readers.event_file import EventFile, WholeFileNeededError
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.read import read_events
from bamstudio.project.formats.column_mappings import for_model
from bamstudio.project.loading import load_project
from bamstudio.replay.log_replay import Replay, ReplayOptions
from bamstudio.replay.results.state_document import json_lines, state_document
from bamstudio.runtime.engine import EngineOptions
from bamstudio.spark.file_splits import lines_in, numbered, parts_of
from bamstudio.spark.job import Job, PortableProject
from bamstudio.spark.log_timing import timing_of
from bamstudio.spark.map_stage import keys_of, map_split, map_tasks, plan_of
from bamstudio.spark.merge_stage import gathered
from bamstudio.spark.output_options import OutputOptions
from bamstudio.spark.partitioning import obstacle_to_partitioning
from bamstudio.spark.replay_stage import replay_partition
from bamstudio.validation.validator import require_valid
from tests.spark.busy_model import START, busy_log, write_busy_model
from tests.support.commands import bamstudio
from tests.support.log_writers import as_csv, as_parquet
from tests.support.models import agent, context, counter, definitions, inbound, key, thing, write_model
from tests.support.rule_oracle import random_case, write_rules_model


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = require_valid(load_project(write_busy_model(tmp_path_factory.mktemp("model"))))
    assert obstacle_to_partitioning(project) is None
    return project


def split(files, part_bytes, catalog, options=None):
    parts = [parts_of(each, part_bytes, options or ReadOptions(advice=COMMAND_ADVICE), catalog) for each in files]
    return numbered(parts, lambda wanted: list(map(lines_in, wanted)))


def by_partition(pairs, chance):
    partitions = defaultdict(list)
    for number, value in chance.sample(pairs, len(pairs)):
        partitions[number].append(value)
    return partitions


def raise_first(reports):
    for error in filter(None, (each.error for each in reports)):
        raise error


def in_stages(job, files, scratch, chance):
    cut = split(files, chance.choice([700, 5_000, 10**6]), job.project.catalog, job.options.reading)

    def mapped(plan):
        pairs = by_partition([pair for task in map_tasks(cut, plan) for pair in map_split(job, task)], chance)
        raise_first(pairs[job.partitions])
        return pairs, sorted(pairs[job.partitions], key=lambda each: each.number)

    def read_keys(requests):
        return [keys_of(job, cut[file][part], periods) for file, part, periods in requests]

    plan = plan_of(job, cut, mapped(None)[1], read_keys)
    events, summaries = mapped(plan)
    timing = timing_of(job, list(map(len, cut)), summaries)
    notices = Notices(chain(plan.notices, *(summary.notices for summary in summaries)))
    numbers = range(job.partitions)
    results = by_partition([pair for at in numbers for pair in replay_partition(job, timing, events[at])], chance)
    raise_first(results[job.partitions])
    return gathered(job, timing, results[job.partitions], [results[at] for at in numbers], notices, scratch)


def text_of(outcome):
    document = state_document(outcome.engine, outcome.outbound, outcome.failures)
    return [*json_lines(document), outcome.engine.fates, outcome.account]


@pytest.mark.parametrize("seed", range(24))
def test_any_partitions_give_the_results_of_one_engine_in_its_order(project, tmp_path, seed):
    chance = random.Random(seed)
    for name in "ab":
        (tmp_path / f"{name}.jsonl").write_text(busy_log(chance, 100, keys=chance.choice([3, 8])))
    files = [EventFile(each) for each in sorted(tmp_path.iterdir())][: chance.choice([1, 2])]
    options = ReplayOptions(
        engine=EngineOptions(chance.choice([None, None, timedelta(0), timedelta(minutes=2)])),
        keeps_arrival_order=chance.random() < 0.4,
        start=chance.choice([None, None, START + timedelta(minutes=4)]),
        until=chance.choice([None, START + timedelta(hours=2)]),
    )
    job = Job(PortableProject.of(project), options, OutputOptions(instances=seed % 4 > 0), chance.choice([2, 3, 7]))
    with tempfile.TemporaryFile() as scratch:
        alone, shared_out = Replay(project, files, options, scratch).run(), in_stages(job, files, scratch, chance)
        if job.output.instances:
            assert text_of(shared_out) == text_of(alone)
        assert shared_out.engine.kpis.read_all(alone.engine.now) == alone.engine.kpis.read_all(alone.engine.now)


@pytest.mark.parametrize("seed", range(16))
def test_rules_give_the_results_of_one_engine_in_its_order(tmp_path, seed):
    chance, (settings, _) = random.Random(seed), random_case(seed)
    model = write_rules_model(tmp_path, settings)
    if seed % 2:
        alerted = inbound("alerted", match="alerted/extendedData/key = key", type="Rule_Violated")
        members = alerted + counter("alerts", incrementedWhen="alerted")
        model.write_text(model.read_text().replace("</monitoringContext>", f"{members}</monitoringContext>"))
    project = require_valid(load_project(model))
    assert obstacle_to_partitioning(project) is None
    steps = [step._replace(id=f"{step.id}{n}"[::-1]) for n in range(4) for step in random_case(seed + 100 * n, 40)[1]]
    steps = [step._replace(id=step.id[1]) if step.id[0] == "0" else step for step in steps]  # Only these can fail.
    steps.sort(key=lambda step: step.minute + chance.choice([0, 0, 0, 3]))
    records = ({"type": step.type, "time": step.time.isoformat(), "data": step.data} for step in steps)
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, records)))
    options = ReplayOptions(
        engine=EngineOptions(chance.choice([None, None, timedelta(minutes=2)])), keeps_arrival_order=seed % 4 < 2
    )
    job = Job(PortableProject.of(project), options, OutputOptions(instances=seed % 3 > 0), chance.choice([2, 3, 7]))
    files = [EventFile(tmp_path / "log.jsonl")]
    with tempfile.TemporaryFile() as scratch:
        alone, shared_out = Replay(project, files, options, scratch).run(), in_stages(job, files, scratch, chance)
        if job.output.instances:
            assert text_of(shared_out) == text_of(alone)
        assert list(shared_out.outbound) == list(alone.outbound)
        assert shared_out.engine.verdicts.read_all(alone.engine.now) == alone.engine.verdicts.read_all(alone.engine.now)
    if seed % 2:
        assert any(instance.read_all(alone.engine.now)["alerts"] for instance in alone.engine.population.instances)


def compared(project, files, chance):
    """Return the result of one engine, after checking that the stages give the same."""
    job = Job(PortableProject.of(project), ReplayOptions(for_model(ReadOptions(), project.model)), OutputOptions(), 3)
    files = list(map(EventFile, files))
    with tempfile.TemporaryFile() as scratch:
        alone = Replay(project, files, job.options, scratch).run()
        assert text_of(in_stages(job, files, scratch, chance)) == text_of(alone)
        return alone.account


@pytest.mark.parametrize("seed", range(8))
def test_overlapping_and_reversed_logs_of_cases_give_the_results_of_one_engine(tmp_path, seed):
    chance = random.Random(seed)
    rows = [
        [
            f"c{chance.randrange(25)}",
            chance.choice(["Open", "Ask", "Close"]),
            datetime(2026, 1, 5) + timedelta(hours=at // 4),
            "x",
        ]
        for at in range(200)
    ]
    first = as_csv(tmp_path / "first", rows[:120][:: chance.choice([1, -1])])
    second = chance.choice([as_csv, as_parquet])(tmp_path / "second", rows[80:][:: chance.choice([1, -1])])
    bamstudio("import", first, "-o", tmp_path / "p", "--end", "Close", "--within", "Ask", "PT2H", "Open")
    far = as_csv(tmp_path / "far", [["c1", "Ask", datetime(2062, 1, 5), "x"]])
    account = compared(load_project(tmp_path / "p"), chance.sample([first, second, far], 3), chance)
    assert account[:4] == (200, 40, 1, 0)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("has_ids", [False, True])
def test_repeated_events_count_once_in_any_partition(project, tmp_path, seed, has_ids):
    chance = random.Random(seed)
    events = [
        {"type": "Open", "time": f"{START + timedelta(seconds=at // 3)}", "data": {"id": str(chance.randrange(9))}}
        | ({"id": at} if has_ids else {})
        for at in range(90)
    ]
    for name, some in (("a.jsonl", events[:60]), ("b.jsonl", events[30:][:: chance.choice([1, -1])])):
        (tmp_path / name).write_text("\n".join(map(json.dumps, some)))
    assert compared(project, sorted(tmp_path.iterdir()), chance).repeated == 30


def both_ways(model, events, **options):
    """Each event is the minute of an Open, or None, and its data."""
    project, log = require_valid(load_project(model, trusts_code=True)), model.with_name("log.jsonl")
    assert obstacle_to_partitioning(project) is None
    records = ({"type": "Open", "time": at and f"2026-01-05T09:{at:02}:00Z", "data": data} for at, data in events)
    log.write_text("".join(f"{json.dumps(each)}\n" for each in records))
    job = Job(PortableProject.of(project), ReplayOptions(**options), OutputOptions(), 7)
    with tempfile.TemporaryFile() as scratch:
        alone = Replay(project, [EventFile(log)], job.options, scratch).run()
        return text_of(alone), text_of(in_stages(job, [EventFile(log)], scratch, random.Random(0)))


def test_events_without_a_key_are_put_in_sequence_together(tmp_path):
    model = write_model(tmp_path, thing(eventSequenceIDPath="*/extendedData/n"))
    alone, shared_out = both_ways(model, [(1, {"n": 2}), (2, {"n": 1})], engine=EngineOptions(timedelta(0)))
    assert "the event is late" in str(alone)
    assert shared_out == alone


def test_a_key_that_only_the_clock_would_give_stops_the_run(tmp_path):
    day = "date(open/predefinedData/creationTime)"
    model = write_model(tmp_path, context("Day", inbound("open", True, f"{day} = key"), key(day, type="date")))
    with pytest.raises(InputError, match=r"log.jsonl:2.*has no time"):
        both_ways(model, [(1, {}), (None, {})])


def test_a_lookup_that_only_running_the_code_shows_stops_the_run(tmp_path):
    code = "class Looker(Agent):\n    def process(self, event):\n        self.lookup('thing'.title(), 'a')"
    (tmp_path / "agents.py").write_text(f"from bamstudio import Agent\n{code}")
    with pytest.raises(InputError, match="looks up an instance of Thing"):
        both_ways(write_model(tmp_path, thing(agent("looker", onEvent="open"))), [(1, {"id": "b"})])


def events_in_parts(path, part_bytes):
    catalog = Catalog([path.with_suffix(".cbe")], lambda _: definitions())
    [parts] = split([EventFile(path)], part_bytes, catalog)
    return [event for part in parts for event in read_events(part, ReadOptions(advice=COMMAND_ADVICE), catalog)]


def test_parts_of_a_table_have_its_header_and_its_line_numbers(tmp_path):
    rows = (f'Open;2026-01-05 09:{at:02};"a;{at}";1,5\r\n' + "\r\n" * (at % 3) for at in range(40))
    (tmp_path / "log.csv").write_bytes(f"\ufeffExport\r\nType;Time;ID;x\r\n{''.join(rows)}broken".encode())
    assert events_in_parts(tmp_path / "log.csv", 100) == events_in_parts(tmp_path / "log.csv", 10**6)


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("log.csv", "type,time,id\n" + 'Open,2026-01-05,"a\n\n\nb"\n' * 20, "quoted cell"),
        ("log.csv", "type,time,id\n" + "Open,13/01/2026,a\n" * 9 + "Open,01/02/2026,a\n" * 9, "--time-format"),
        ("log.json", "[\n" + '{"type": "Open"},\n' * 20 + "{}]", "one JSON document"),
    ],
)
def test_a_part_that_could_be_misread_is_not_read(tmp_path, name, text, reason):
    (tmp_path / name).write_text(text)
    with pytest.raises(WholeFileNeededError, match=reason):
        events_in_parts(tmp_path / name, 40)
