"""A log of cases gives the same result however it is cut into files, and however those are saved."""

import random
from datetime import datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.commands import as_json, bamstudio
from tests.support.examples import examples
from tests.support.log_writers import WRITERS, as_csv

START = datetime(2026, 3, 27, 9)  # The clocks go forward two days later.


def random_rows(chance):
    """Return a log in order of time. It has many ties, equal rows, and cases that are reopened or still open."""
    rows = []
    for number in range(chance.randint(4, 14)):
        time, team = START + timedelta(days=chance.randrange(5)), chance.choice(["North", "Süd"])
        middle = chance.choices(["Asked", "Answered", "Answered", "Closed"], k=chance.randrange(5))
        for activity in ["Opened", *middle, "Closed"][: chance.randint(2, 7)]:
            rows.append([f"c{number}", activity, time, team])
            time += timedelta(hours=chance.choice([0, 0, 1, 3]))
    return sorted(rows, key=lambda row: row[2])


def outcome(project, *files):
    result = as_json("run", project, *files)
    by_text = {name: sorted(map(str, result[name])) for name in ("instances", "outbound", "failed")}
    return by_text, result["kpis"], result["data"]["used"]


def imported(folder, log):
    options = "--end", "Closed", "--within", "Answered", "PT2H", "Opened", "--timezone", "Europe/Berlin"
    result = bamstudio("import", log, "-o", folder / "project", *options)
    assert result.exit_code == 0, result.stderr
    return folder / "project"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cut")
    return imported(folder, as_csv(folder / "first", random_rows(random.Random(0))))


@settings(max_examples=examples(25))
@given(st.integers(0, 10**6))
def test_overlapping_parts_give_the_result_of_the_whole(project, tmp_path_factory, seed):
    chance, folder = random.Random(seed), tmp_path_factory.mktemp("parts")
    rows = random_rows(chance)
    times = sorted({row[2] for row in rows})
    starts = [0, *sorted(chance.sample(range(1, len(times)), min(chance.randint(1, 3), len(times) - 1)))]
    files = []
    for number, (start, end) in enumerate(zip(starts, [*starts[1:], len(times)], strict=True)):
        # A part has at least two times, or nothing would show in which direction it runs.
        own = times[max(0, start - chance.randint(1, 4)) : end + chance.randint(1, 4)]
        part = [row for row in rows if row[2] in own]
        files.append(chance.choice(WRITERS)(folder / f"part{number}", part[:: chance.choice([1, -1])]))
    chance.shuffle(files)
    assert outcome(project, *files) == outcome(project, as_csv(folder / "whole", rows))


@pytest.mark.parametrize("write_first", WRITERS)
def test_a_project_from_any_format_reads_the_next_file_in_any_other(tmp_path, write_first):
    rows = random_rows(random.Random(0))
    project = imported(tmp_path, write_first(tmp_path / "first", rows))
    expected = outcome(project)
    assert (expected[1]["cases"], expected[2]) == (len({row[0] for row in rows}), len(rows))
    has_own_names = write_first.__name__ in ("as_xes", "as_ocel")
    for write in [write_first] if has_own_names else WRITERS:
        assert outcome(project, write(tmp_path / "next", rows)) == expected, write.__name__


def test_the_later_file_has_the_last_word_on_attributes_in_whichever_order_it_is_given(project, tmp_path):
    earlier = as_csv(tmp_path / "earlier", [["a", "Opened", START, "North"]])
    later = as_csv(
        tmp_path / "later", [["a", "Opened", START, "South"], ["b", "Opened", START + timedelta(1), "North"]]
    )
    for files in ((earlier, later), (later, earlier)):
        result = as_json("run", project, *files)
        assert [(each["values"]["events"], each["values"]["last_team"]) for each in result["instances"]] == [
            (1, "South"),
            (1, "North"),
        ]


def test_equal_rows_count_as_often_as_in_the_file_that_has_most(project, tmp_path):
    files = [as_csv(tmp_path / f"{count}", [["a", "Asked", START, "North"]] * count) for count in (2, 3, 1)]
    data = as_json("run", project, *files)["data"]
    assert (data["read"], data["used"], data["repeated"]) == (6, 3, 3)
    assert as_json("run", project, *files, "--repeats", "all")["data"]["used"] == 6
