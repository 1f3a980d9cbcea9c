"""The account of a run's data is the same wherever its figures are."""

import json

import openpyxl
import pytest
from lxml import html

from tests.support.commands import as_json, bamstudio, refusal
from tests.support.log_writers import HEADER
from tests.support.models import inbound, metric, tag, thing, write_model

TIME = "2026-01-05T09:00:00Z"


@pytest.fixture
def model(tmp_path):
    members = inbound("step"), inbound("close"), metric("x", "decimal", "open/extendedData/x")
    return write_model(tmp_path, thing(*members))


def test_text_json_cube_report_and_summary_give_one_account(model, tmp_path):
    events = [("Open", "a", 1), ("Open", "a", 1), ("Step", "b", 2), ("Opne", "c", 3)]
    lines = [
        json.dumps({"type": type, "time": TIME, "id": id, "data": {"id": key, "y": 1}}) for type, key, id in events
    ]
    (log := tmp_path / "log.jsonl").write_text("\n".join([*lines, "{"]))
    expected = [
        "5 rows read: 1 used, 1 repeated, 1 failed, 2 unused.",
        f"{log}:5: a row cannot be read. Here, this is not valid JSON: input data was truncated.",
        f"{log}:3: an event with the type 'Step' finds no instance.",
        f"{log}:4: the model takes no event with the type 'Opne'. Did you mean 'Open'?",
        f"{log}:2: an event has the source and the id of another, and counts once.",
        f"{log}: no event of the type Open has x, which the model reads. This applies to 2 rows.",
        "These inbound events were never delivered: step, close.",
    ]
    for options in ((), ("--cube", "Thing"), ("--results", tmp_path / "results")):
        assert bamstudio("run", model, log, *options).stdout.splitlines()[-len(expected) :] == expected
    assert bamstudio("run", model, log, "--cube", "Thing", "--format", "csv").stderr.splitlines()[-7:] == expected

    data = as_json("run", model, log, "--report", tmp_path / "report.html", status=1)["data"]
    assert [data[name] for name in ("read", "used", "repeated", "failed", "unused")] == [5, 1, 1, 1, 2]
    assert data["notices"][1] == {
        "outcome": "unused",
        "count": 1,
        "reason": "an event with the type 'Step' finds no instance.",
        "examples": [f"{log}:3"],
    }
    assert as_json("run", model, log, "--cube", "Thing", status=1)["data"] == data
    assert json.loads((tmp_path / "results/summary.json").read_text())["data"] == data
    assert html.parse(tmp_path / "report.html").xpath("//dd[@class='account']//text()") == expected
    bamstudio("run", model, log, "--cube", "Thing", "-o", tmp_path / "cube.xlsx")
    assert [line for (line,) in openpyxl.load_workbook(tmp_path / "cube.xlsx")["About the data"].values] == expected


def test_a_namespace_that_differs_by_a_slash_is_named(tmp_path):
    part = tag("eventPart", id="order", path="o:order")
    opening = inbound("open", True, "open/order/o:id = key", type="", inner=part, rootElement="o:order")
    members = (
        opening,
        tag(
            "metric",
            tag("map", tag("outputValue", tag("singleValue", expression="open/order/o:id"))),
            id="key",
            type="xsd:string",
            isPartOfKey="true",
        ),
    )
    model = write_model(
        tmp_path, tag("monitoringContext", *members, id="Order"), namespaces='xmlns:o="urn:shop/orders"'
    )
    (log := tmp_path / "log.xml").write_text('<order xmlns="urn:shop/orders/"><id>1</id></order>')
    said = bamstudio("run", model, log, "--start", TIME).stdout
    assert "the root element '{urn:shop/orders/}order'. The model expects '{urn:shop/orders}order'." in said
    log.write_text('<order xmlns="urn:shop/orders"><id xmlns="urn:shop/orders/">1</id></order>')
    assert "no XML event has order/id, which the model reads." in bamstudio("run", model, log, "--start", TIME).stdout


def test_new_activities_and_those_that_never_occur_are_named(tmp_path):
    def log(name, *activities):
        rows = (f"a,{activity},2026-01-05 09:0{at},x" for at, activity in enumerate(activities))
        (tmp_path / name).write_text("\n".join([",".join(HEADER), *rows]))
        return tmp_path / name

    first = log("first.csv", "Opened", "Asked", "Answered", "Closed")
    bamstudio("import", first, "-o", tmp_path / "p", "--within", "Answered", "PT1H", "Opened")
    assert bamstudio("run", tmp_path / "p", first).stderr == ""
    said = bamstudio("run", tmp_path / "p", log("next.csv", "OPENED", "Replied", "Replied", "closed.")).stdout
    assert "next.csv: these activities are new to the project: 'Replied'. This applies to 2 rows." in said
    assert "empty.csv: this file holds no events." in bamstudio("run", tmp_path / "p", first, log("empty.csv")).stdout
    assert "The model waits for these activities, which never occur: 'Answered'." in said


def test_a_project_replays_the_logs_that_it_lists_wherever_it_is_moved(tmp_path):
    (logs := tmp_path / "here/exports").mkdir(parents=True)
    (logs / "january.csv").write_text(
        "case,activity,time\na,Opened,2026-01-05 09:00\na,Closed,2026-01-05 10:00\nb,Opened,2026-01-31 23:00"
    )
    assert bamstudio("import", logs, "-o", tmp_path / "here/p").exit_code == 0
    project = (tmp_path / "here").rename(tmp_path / "there") / "p"
    assert (project / "logs.yaml").read_text() == "version: 1\nlogs: [../exports]\n"
    (february := project / "../exports/february.csv").write_text("case,activity,time\nb,Closed,2026-02-01 02:00")
    kpis = as_json("run", project)["kpis"]
    assert (kpis["cases"], kpis["open_cases"], kpis["mean_duration"]) == (2, 0, "PT2H")
    assert as_json("run", project, february)["kpis"]["cases"] == 1
    assert "log of the project" in refusal("run", project, february, "--instances", february.with_name("january.csv"))

    february.parent.rename(tmp_path / "gone")
    assert "logs.yaml:2: The log ../exports is missing." in refusal("run", project)
    (project / "logs.yaml").unlink()
    assert "lists no logs in a logs.yaml. Name the event files to replay." in refusal("run", project)
