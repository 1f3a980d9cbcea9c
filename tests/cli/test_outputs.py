"""Outputs never destroy other data, and a failure of the system gives a message."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from bamstudio.document.files import replacing
from bamstudio.errors import InputError
from bamstudio.workspace.new_files import create_files
from tests.support.commands import as_json, bamstudio, refusal
from tests.support.folders import ROOT
from tests.support.models import outbound, table, thing, write_model

LOG = "time,type,id\n2026-01-05T09:00:00Z,Open,a\n"
SCENARIO = "model: M.mm\ntests:\n- {name: a, steps: [{feed: fed.jsonl}, {expect: Thing, key: a}]}\n"
OPENED = '{"type": "Open", "time": "2026-01-05T09:00:00Z", "data": {"id": "a"}}\n'
ALERT = OPENED.replace("Open", "Alert")
KEPT = "will not be written over"
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's devices and links")


def make_project(folder):
    write_model(folder, thing(outbound("alert", "open")), more=table(location="rates.csv", context="string"))
    (folder / "logs").mkdir()
    texts = {"logs/jan.csv": LOG, "rates.csv": "context,state\na,b\n", "fed.jsonl": OPENED, "a.scenario.yaml": SCENARIO}
    for name, text in texts.items():
        (folder / name).write_text(text)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    make_project(tmp_path)
    monkeypatch.chdir(tmp_path)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refused_without_a_trace(command):
    before = contents()
    message = refusal(*command.split())
    assert contents() == before
    return message


def shell(command, **options):
    """Run a line of bash, in which `bamstudio` is the real command in a process of its own."""
    script = f'set -o pipefail; bamstudio() {{ "$PYTHON" -m bamstudio "$@"; }}; {command}'
    environment = os.environ | {"PYTHON": sys.executable}
    return subprocess.run(["bash", "-c", script], env=environment, capture_output=True, text=True, **options)


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize(("file", "reason"), [("logs/jan.csv", "an input"), ("rates.csv", "The model names")])
def test_an_input_or_a_named_file_is_kept_under_any_name(file, reason, link):
    if link:
        link(file, file := "other.csv")
    assert reason in refused_without_a_trace(f"run . logs --instances {file}")


def test_files_that_settings_and_scenarios_name_are_kept_even_if_they_look_like_results():
    Path("service.yaml").write_text("sources: {live: {file: live.jsonl}}")
    Path("live.jsonl").touch()
    Path("fed.jsonl").write_text(ALERT)
    assert "The service reads" in refused_without_a_trace("run . logs --alerts live.jsonl")
    assert "tests read" in refused_without_a_trace("run . logs --alerts fed.jsonl")
    assert "an input" in refused_without_a_trace("test . --junit fed.jsonl")


@pytest.mark.parametrize(
    ("command", "content"),
    [
        ("run . logs --alerts x.jsonl", OPENED),
        ("run . logs --alerts x.jsonl", ALERT * 5000 + OPENED),
        ("run . logs --alerts x.jsonl", "[1]"),
        ("run . logs --alerts x.xml", '<CommonBaseEvents ><CommonBaseEvent extensionName="Open"/></CommonBaseEvents>'),
        ("run . logs --alerts x.xml", "<project/>"),
        ("run . logs --instances x.csv", LOG),
        ("run . logs --instances x.xlsx", LOG),
        ("run . logs --cube Thing -o x.csv", LOG),
        ("run . logs --cube Thing -o x.json", OPENED),
        ("run . logs --report x.html", "<html>My page</html>"),
        ("test a.scenario.yaml --junit b.scenario.yaml", SCENARIO),
        ("graph . -o x.svg", '<?xml version="1.0"?><svg/>'),
        ("graph . -o x.dot", "digraph mine { a -> b }"),
        ("graph . -o x.png", "a photograph"),
        ("generate . -o x.jsonl", OPENED),
        ("serve . --port 0 --store x.csv", LOG),
    ],
    ids=lambda value: value[:40],
)
def test_a_file_of_another_kind_is_kept(command, content):
    Path(command.split()[-1]).write_text(content)
    assert "holds something other than" in refused_without_a_trace(command)


def test_a_drawing_that_the_model_shows_is_kept():
    shutil.copytree(ROOT / "models/atm", "atm")
    assert "The model names" in refused_without_a_trace("graph atm -o atm/machine.svg")


def test_two_outputs_cannot_share_a_file():
    assert "Two outputs" in refused_without_a_trace("run . logs --instances x.csv --cube Thing -o x.csv")


@pytest.mark.parametrize(
    "command",
    [
        *(f"run . logs --alerts x.{suffix}" for suffix in ("jsonl", "xml")),
        *(f"run . logs --instances x.{suffix}" for suffix in ("csv", "xlsx")),
        *(f"run . logs --cube Thing -o x.{suffix}" for suffix in ("csv", "xlsx", "json")),
        *(f"graph . -o x.{suffix}" for suffix in ("svg", "png", "dot")),
        "run . logs --report x.html",
        "test . --junit reports/x.xml",
        "generate . --events 5 -o x.jsonl",
        f"run . logs --instances {'x' * 250}.csv",
    ],
    ids=lambda command: command[:40],
)
def test_a_result_can_be_written_again(command, qapp):
    output = Path(command.split()[-1])
    assert bamstudio(*command.split()).exit_code == 0
    os.utime(output, (0, 0))
    assert bamstudio(*command.split()).exit_code == 0
    assert output.stat().st_mtime > 0


def test_outputs_are_checked_before_any_event_is_read():
    Path("logs/broken.xlsx").write_bytes(b"PK\3\4")
    assert KEPT in refusal("run", ".", "logs", "--alerts", "fed.jsonl")


@posix
@pytest.mark.parametrize(
    "command",
    [
        "bamstudio run . logs --alerts /dev/stdout | cat > out",
        "bamstudio run . logs --alerts /dev/stdout > out",
        "bamstudio run . logs --alerts >(cat > out); wait $!",
        "mkfifo pipe.jsonl; timeout 60 cat pipe.jsonl > out & bamstudio run . logs --alerts pipe.jsonl; wait",
    ],
)
def test_pipes_and_standard_output_are_written_to(command):
    result = shell(command)
    assert result.returncode == 0, result.stderr
    assert '{"type": "Alert"' in Path("out").read_text()
    assert "Thing" in Path("out").read_text() + result.stdout


@posix
def test_a_file_behind_standard_input_is_an_input():
    Path("x.jsonl").write_text(ALERT)
    assert "an input" in shell("bamstudio run . - --alerts x.jsonl < x.jsonl").stderr


@posix
@pytest.mark.parametrize(
    ("command", "word", "count"),
    [("run . logs --format json --alerts x.jsonl", "Alert", 3001), ("test . --junit x.jsonl", "<testcase", 1)],
)
def test_files_are_written_although_nobody_reads_the_pipe(command, word, count):
    Path("logs/jan.csv").write_text(LOG + "".join(f"2026-01-06T09:00:00Z,Open,{number}\n" for number in range(3000)))
    reading, writing = os.pipe()
    os.close(reading)
    result = shell(f"bamstudio {command} >&{writing} 2>&1", pass_fds=[writing])
    os.close(writing)
    assert result.returncode == 2
    assert Path("x.jsonl").read_text().count(word) == count


@posix
@pytest.mark.parametrize(
    ("redirection", "reason"), [("> /dev/full", "No space left on device"), (">&-", "It is closed")]
)
@pytest.mark.parametrize(
    "command",
    [
        "run . logs",
        "test .",
        "generate . --events 900000000",
        "diff . . --format json",
        "validate . --format json",
        "--help",
    ],
)
def test_a_full_or_closed_standard_output_gives_a_message(command, redirection, reason):
    result = shell(f"bamstudio {command} {redirection}")
    assert result.returncode == 2
    assert result.stderr.splitlines()[-1] == f"Cannot write to standard output: {reason}."
    assert "Traceback" not in result.stderr


USES_OF_A_PATH = [
    "run {}.mm logs",
    "run . {}.csv",
    "run . logs --instances {}.csv",
    "run . logs --results {}.csv",
    "test {}.csv",
    "test . --junit {}.csv",
    "graph {}.mm -o x.dot",
    "graph . -o {}.dot",
    "generate . -o {}.jsonl",
    "generate . --plan {}.csv",
    "diff . {}.mm",
    "validate {}.mm",
    "import {}.csv -o new",
    "import cases.csv -o {}.csv",
    "serve {}.mm --port 0",
    "serve . --port 0 --store {}.csv",
]
CASES = "case,activity,time\na,Opened,2026-01-05T09:00:00Z\na,Closed,2026-01-05T10:00:00Z\n"


@posix
@pytest.mark.parametrize("stem", ["loop", "n" * 300], ids=["loop", "long"])
@pytest.mark.parametrize("command", USES_OF_A_PATH)
def test_a_loop_of_links_or_a_long_name_gives_a_message(command, stem):
    Path("cases.csv").write_text(CASES)
    Path("links").mkdir()
    for suffix in ("mm", "csv", "dot", "jsonl"):
        os.symlink(f"loop.{suffix}", f"links/loop.{suffix}")
    assert stem[:30] in refusal(*command.format(f"links/{stem}").split())


@pytest.fixture
def unprivileged(monkeypatch):
    """Return a function that runs a command as a user to whom permissions apply, in a project that the user owns."""
    with tempfile.TemporaryDirectory() as folder:
        make_project(Path(folder))
        Path(folder, "cases.csv").write_text(CASES)
        monkeypatch.chdir(folder)

        def run(command):
            if os.geteuid():
                return shell(f"bamstudio {command}")
            # Root without these capabilities is bound by permissions as any owner is, and can still read Python.
            dropped = "-dac_override,-dac_read_search"
            return shell(f'setpriv --bounding-set {dropped} --inh-caps {dropped} "$PYTHON" -m bamstudio {command}')

        yield run


@posix
@pytest.mark.parametrize(
    ("command", "mode"),
    [
        ("run . logs", 0),
        ("run . logs", 0o400),
        ("test .", 0),
        ("validate logs", 0),
        ("diff . logs/locked/M.mm", 0),
        ("run . fed.jsonl --instances logs/locked/x.csv", 0o500),
        ("graph . -o logs/locked/x.dot", 0),
        ("import cases.csv -o logs/locked/new", 0),
        ("serve . --port 0 --store logs/locked/x.sqlite", 0o500),
    ],
)
def test_a_folder_without_permission_is_named(unprivileged, command, mode):
    Path("logs/locked").mkdir()
    Path("logs/locked/feb.csv").write_text(LOG)
    Path("logs/locked").chmod(mode)
    result = unprivileged(command)
    assert result.returncode == 2, result.stderr
    assert "logs/locked" in result.stderr.splitlines()[-1]
    assert result.stderr.endswith("Permission denied.\n")
    assert "Traceback" not in result.stderr


def test_a_linked_subfolder_is_read_once():
    Path("elsewhere").mkdir()
    Path("elsewhere/feb.csv").write_text(LOG.replace(",a", ",b"))
    for name, target in {"one": "../elsewhere", "two": "../elsewhere", "up": ".."}.items():
        Path("logs", name).symlink_to(target, target_is_directory=True)
    assert [alert["data"]["id"] for alert in as_json("run", ".", "logs")["outbound"]] == ["a", "b"]


def test_a_failed_write_leaves_everything_as_it_was():
    before = contents()
    with pytest.raises(ZeroDivisionError), replacing(Path("fed.jsonl")) as file:
        file.writelines(json.dumps(1 / number).encode() for number in (1, 0))
    with pytest.raises(InputError):
        create_files({Path("new.mm"): b"a", Path("fed.jsonl/new.cbe"): b"b"})
    assert contents() == before
