import os
import random
import subprocess
import sys
import tempfile
from contextlib import nullcontext
from filecmp import cmp

import pytest
from lxml import html

from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.project.loading import load_project
from bamstudio.replay.log_replay import ReplayOptions
from bamstudio.spark import session
from bamstudio.spark.driver import SparkReplay
from bamstudio.spark.output_options import OutputOptions
from tests.spark.busy_model import busy_log, write_busy_model
from tests.support import models as m
from tests.support.cash_traffic import make_largest_payments_fail, write_cash_log
from tests.support.commands import as_json, bamstudio, refusal
from tests.support.folders import ROOT
from tests.support.spark import kill_session, standalone_cluster, wait_for

pytest.importorskip("pyspark", reason="the extra 'spark' is not installed")
parquet = pytest.importorskip("pyarrow.parquet")
pytestmark = pytest.mark.timeout(1800)
HELPDESK = "--type Activity --time-column CompleteTimestamp"


@pytest.fixture(scope="module")
def running():
    with session.spark_context("local[2]") as context:
        yield context


@pytest.fixture
def spark(running, monkeypatch):
    """Commands share one Spark, which takes long to start."""
    monkeypatch.setattr(session, "spark_context", lambda _master: nullcontext(running))
    return running


@pytest.fixture
def busy(tmp_path):
    (tmp_path / "log.jsonl").write_text(busy_log(random.Random(1), 3_000, keys=30))
    return write_busy_model(tmp_path), tmp_path / "log.jsonl"


def assert_same(*arguments, partitions):
    local = bamstudio("run", *arguments)
    assert local.exit_code < 2, local.stderr
    for count in partitions:
        on_spark = bamstudio("run", *arguments, "--engine", "spark", "--partitions", count)
        assert (on_spark.exit_code, on_spark.stderr) == (local.exit_code, local.stderr)
        assert on_spark.stdout.splitlines() == local.stdout.splitlines()


def test_the_atm_case(spark, atm):
    assert_same(atm, atm.with_name("events.jsonl"), "--format", "json", partitions=(1, 5))


def test_the_helpdesk_case_with_its_kpis_and_a_cube(spark, shared):
    case = shared / "cases/helpdesk", shared / "cases/helpdesk/helpdesk.csv", *HELPDESK.split()
    assert_same(*case, "--format", "json", partitions=(2, 3))
    assert_same(*case, "--cube", "Ticket", "--by", "CreationTime:month", partitions=(3,))


def test_a_report_says_what_it_lacks(spark, tmp_path):
    def report(*options):
        case = ROOT / "models/service-desk", ROOT / "models/service-desk/spring.csv"
        assert bamstudio("run", *case, "--report", tmp_path / "r.html", *options).exit_code == 0
        page = html.parse(tmp_path / "r.html")
        texts = {section.findtext("h2"): section.text_content() for section in page.xpath("//section")}
        return texts, page.xpath("string(//h1/following::p)"), page.xpath("string(//dt[.='Missing']/following::dd)")

    local, period, missing = report()
    assert (missing, "Process map of Ticket" in local) == ("", True)
    whole, its_period, missing = report("--engine", "spark")
    assert (its_period, "no process map" in missing, "Process map of Ticket" in whole) == (period, True, False)
    for title in ("Rules in words", "Violations of reply", "Reply: share kept by priority", "KPIs"):
        assert whole[title] == local[title]
    totals, _, missing = report("--engine", "spark", "--results", tmp_path / "out")
    assert (list(totals), "no list of violations" in missing) == (["Reply", "Solution", "KPIs", "Rules in words"], True)
    assert totals["Rules in words"] == local["Rules in words"].replace("See the violations", "")
    assert local["KPIs"].startswith(totals["KPIs"])


def test_the_case_of_rules(spark, shared, tmp_path):
    folder = shared / "cases/rules"
    case = folder, folder / "events.jsonl", "--until", "2026-03-30T08:00:00Z"
    assert_same(*case, "--format", "json", partitions=(3,))
    options = "--engine", "spark", "--results", tmp_path / "out", "--results-format", "parquet"
    rules = as_json("run", *case, *options)["rules"]
    assert rules == as_json("run", *case)["rules"]
    verdicts = parquet.read_table(tmp_path / "out/instances/Shipment")["reply_verdict"].to_pylist()
    assert {verdict: verdicts.count(verdict) for verdict in rules["reply"]} == rules["reply"]


def test_a_nested_model_with_reordering(spark, busy):
    assert_same(*busy, "--format", "json", partitions=(4,))
    assert_same(*busy, "--order", "arrival", "--reorder-delay", "PT2M", partitions=(3,))


def test_overlapping_parts_of_a_public_log_of_which_one_is_reversed(spark, shared, tmp_path):
    header, *rows = (shared / "logs/incidents.csv").read_text().splitlines()
    for name, part in (("a.csv", rows[:4000]), ("b.csv", rows[:1999:-1])):
        (tmp_path / name).write_text("\n".join([header, *part]))
    bamstudio("import", tmp_path / "a.csv", tmp_path / "b.csv", "-o", tmp_path / "p")
    # Without the format, a part that has no day above 12 would make Spark read its file whole, and say so.
    assert_same(tmp_path / "p", "--format", "json", "--time-format", "%d-%m-%Y %H:%M", partitions=(3,))
    result = as_json("run", tmp_path / "p")
    assert (result["kpis"]["cases"], result["data"]["used"], result["data"]["repeated"]) == (890, 5998, 2000)


def test_a_million_events(spark, example, tmp_path):
    model, log = make_largest_payments_fail(example), write_cash_log(tmp_path / "million.jsonl", 1_000_000)
    local, on_spark = tmp_path / "local", tmp_path / "spark"
    summary = as_json("run", model, log, "--results", local, status=1)
    assert sum(summary["events"].values()) >= 1_000_000
    assert (
        as_json("run", model, log, "--results", on_spark, "--engine", "spark", "--partitions", 3, status=1) == summary
    )
    for name in ("instances", "outbound", "failed"):
        parts = sorted((on_spark / name).iterdir())
        (on_spark / "joined").write_bytes(b"".join(each.read_bytes() for each in parts))
        assert cmp(on_spark / "joined", local / name / "part-00000.jsonl", shallow=False)


def test_parquet_that_spark_wrote_goes_in_and_it_reads_the_results(spark, busy, tmp_path):
    from pyspark.sql import SparkSession

    model, log = busy
    timed = [line for line in log.read_text().splitlines() if '"time": "' in line]
    log.write_text("\n".join(timed))
    tables, schema = SparkSession(spark), "type string, time timestamp, data struct<id string, n int, part string>"
    tables.read.json(str(log), schema).coalesce(1).write.option("parquet.block.size", 2000).parquet(
        str(tmp_path / "in")
    )
    expected = as_json("run", model, log, status=1)
    options = "--engine", "spark", "--results", tmp_path / "out", "--results-format", "parquet"
    assert as_json("run", model, tmp_path / "in", *options, status=1)["kpis"] == expected["kpis"]
    lines = parquet.read_table(tmp_path / "out/instances/Line").to_pylist()
    assert [[each["key"], each["part"]] for each in lines] == [
        each["key"] for each in expected["instances"] if each["context"] == "Line"
    ]
    assert tables.read.parquet(str(tmp_path / "out/outbound")).count() == len(expected["outbound"])
    assert (
        tables.read.parquet(str(tmp_path / "out/instances/Thing")).groupBy().sum("x").first()[0]
        == expected["kpis"]["sum"]
    )


def test_a_file_that_cannot_be_read_in_parts_is_read_whole(spark, busy):
    log, notices = busy[1].with_suffix(".csv"), []
    log.write_text("type,time,id\n" + "".join(f'Open,2026-01-05,"a\n\n\n{at}"\n' for at in range(6)))
    options = ReplayOptions(ReadOptions(notify=notices.append))
    with tempfile.TemporaryFile() as scratch:
        outcome = SparkReplay(spark, load_project(busy[0]), options, OutputOptions()).run(
            [EventFile(log)], scratch, 2, 60
        )
    assert [each.key for each in outcome.engine.population.instances[::2]] == [[f"a\n\n\n{at}"] for at in range(6)]
    assert str(notices[0]).endswith("is read by a single task, since a quoted cell runs over several lines.")


def test_what_only_running_shows_is_refused_too(spark, busy, tmp_path):
    hidden = "try: self.lookup('Thing'[:], 'a')\n        except Exception: pass"
    code = f"import bamstudio\nclass Looker(bamstudio.Agent):\n    def process(self, event):\n        {hidden}"
    (tmp_path / "agents.py").write_text(code)
    run = "run", m.write_model(tmp_path, m.thing(m.agent("looker", onEvent="open"))), busy[1], "--engine", "spark"
    assert "--trust-code" in refusal(*run)
    assert "The code of looker looks up an instance of Thing." in refusal(*run, "--trust-code")


def test_without_java_the_message_says_what_to_install(busy, monkeypatch, tmp_path):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    assert "Install Java 17" in refusal("run", *busy, "--engine", "spark")


GATE = """
import os, pathlib, time

def gate(key):
    \"\"\"The first worker to get to this key waits to be killed.\"\"\"
    mark = pathlib.Path(__file__).with_name("waiting")
    if key == "k17" and mark.with_name("armed").exists() and not mark.exists():
        mark.write_text(str(os.getsid(0)))
        time.sleep(600)
    return key
"""


def test_a_worker_of_a_standalone_cluster_is_killed_midway(busy, tmp_path):
    model, log = busy
    (tmp_path / "agents.py").write_text(GATE)
    gated = m.metric("gated", "string", "py:gate(open/extendedData/id)") + '<counter id="opens">'
    text = model.read_text().replace('<counter id="opens">', gated)
    model.write_text(text.replace("</mm:monitor>", m.function("gate", "string", "string") + "</mm:monitor>"))
    run = "run", model, log, log, log, "--trust-code", "--format", "json"
    expected, mark = bamstudio(*run).stdout, tmp_path / "waiting"
    (tmp_path / "armed").touch()
    (tmp_path / "spark-defaults.conf").write_text("spark.ui.enabled false\nspark.shuffle.io.maxRetries 0\n")
    environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_CONF_DIR": str(tmp_path)}
    with standalone_cluster(tmp_path, workers=2) as (url, workers), (tmp_path / "driver.log").open("w") as errors:
        command = [sys.executable, "-m", "bamstudio", *run, "--engine", "spark", "--master", url, "--partitions", "4"]
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=errors, text=True) as driver:
            try:
                wait_for(lambda: (mark.exists() and mark.read_text()) or driver.poll() is not None, "the gate")
                [victim] = [each for each in workers if each.pid == int(mark.read_text())]
                kill_session(victim)
                assert driver.communicate(timeout=180)[0].splitlines() == expected.splitlines()
            finally:
                driver.kill()
    assert "Lost executor" in (tmp_path / "driver.log").read_text()
