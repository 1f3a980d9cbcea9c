"""Huge models and scenarios work, or are refused by a stated limit."""

import difflib
import json
import resource
import subprocess
import sys

import pytest

from bamstudio import limits
from tests.support.commands import as_json, refusal
from tests.support.models import counter, metric, thing, trigger_chain, write_model

OPENED = '{"type": "Open", "time": "2026-01-05T09:00:00Z", "data": {"id": "a"}}\n'


def within_a_gigabyte(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    command = [sys.executable, "-m", "bamstudio", *map(str, arguments)]
    return subprocess.run(command, preexec_fn=cap, capture_output=True, text=True)


@pytest.mark.parametrize(
    "member",
    [
        lambda number: metric(f"value_{number}", "string", f"missing_{number}"),
        lambda number: counter(f"value_{number}", incrementedWhen=f"missing_{number}"),
    ],
)
def test_unknown_names_are_all_reported_without_comparing_each_with_each(tmp_path, monkeypatch, member):
    compared, search = [], difflib.get_close_matches

    def counting(word, candidates, **options):
        compared.append(len(candidates))
        return search(word, candidates, **options)

    monkeypatch.setattr(difflib, "get_close_matches", counting)
    model = write_model(tmp_path, thing(*map(member, range(2000))))
    problems = as_json("validate", model, status=1)["problems"]
    assert sum("missing_" in problem["message"] for problem in problems) == 2000
    assert sum(compared) < 3 * limits.SUGGESTION_COMPARISONS


@pytest.mark.parametrize("file", ["M.mm", "events.cbe"])
def test_15_megabytes_of_tiny_elements_are_refused(tmp_path, file):
    write_model(tmp_path, thing())
    start, _, end = (tmp_path / file).read_text().rpartition("</")
    (tmp_path / file).write_text(f"{start}{'<a/>' * 3_750_000}</{end}")
    result = within_a_gigabyte("run", tmp_path, "-")
    assert result.returncode == 2
    assert "limit of 300,000 XML elements and attributes" in result.stderr


def test_a_scenario_of_3_million_values_is_refused(tmp_path):
    write_model(tmp_path, thing())
    (tmp_path / "a.scenario.yaml").write_text(f"model: M.mm\ntests: [{'1, ' * 3_000_000}]")
    result = within_a_gigabyte("test", tmp_path)
    assert result.returncode == 2
    assert "limit of 1,000,000 values" in result.stderr


def test_a_table_is_replayed_within_a_gigabyte_of_address_space(tmp_path, monkeypatch):
    for name in ("MALLOC_ARENA_MAX", "POLARS_MAX_THREADS"):
        monkeypatch.delenv(name, raising=False)
    (log := tmp_path / "log.csv").write_text("type,time,id\nOpen,2026-01-05 09:00,a\nOpen,2026-01-05 08:00,b\n")
    result = within_a_gigabyte("run", write_model(tmp_path, thing()), log, "--format", "json")
    assert result.returncode == 0, result.stderr
    assert [instance["key"] for instance in json.loads(result.stdout)["instances"]] == [["b"], ["a"]]


def test_the_longest_chain_of_triggers_runs_and_a_longer_one_is_refused(tmp_path):
    (log := tmp_path / "log.jsonl").write_text(OPENED)
    result = as_json("run", write_model(tmp_path, thing(trigger_chain(limits.CASCADE_DEPTH))), log)
    assert result["instances"][0]["values"]["reached"] == 1
    assert "limit of 800 triggers" in refusal("run", write_model(tmp_path, thing(trigger_chain(5000))), log)
