import csv
import io
import json
from base64 import b64decode
from collections import Counter

import openpyxl
import pytest
from lxml import html

from tests.support.commands import as_json, bamstudio, refusal
from tests.support.models import tag
from tests.support.results import assert_matches
from tests.support.summaries import (
    SVG,
    action,
    aggregate,
    cube,
    cubes,
    diagram,
    diagrams,
    dimension,
    kpi,
    kpis,
    measure,
    span,
    write_summarised,
)

HELPDESK = ("--type", "Activity", "--time-column", "CompleteTimestamp")
RISKY = "=1+1</td><script>x</script>"


@pytest.fixture
def run(tmp_path):
    drawing = SVG.format(
        '<script>x</script><image href="file:///secret"/>'
        '<rect id="box" onclick="x" style="fill:red"/><text id="word"><tspan>old</tspan></text>'
    )
    actions = [
        action("setColor", condition="n > 1", fillColor="#00FF00"),
        action("setText", "word", textValue="text"),
        action("hideShapes", condition="1 div (n - 1) > 5"),
    ]
    model = write_summarised(
        tmp_path,
        kpis(
            kpi(
                "k",
                span(0, 10, displayName=RISKY),
                aggregate("bs:share", "key", tag("bs:condition", expression="n > 1")),
                displayName=RISKY,
            )
        ),
        cubes(cube(measure("total", "sum", "x"), dimension("kind", "text", "n"))),
        diagrams(diagram(*actions, svg=drawing)),
    )
    rows = [("a", RISKY, 2, "0.1"), ("b", RISKY, 1, "0.2"), ("c", None, 1, None)]
    events = (
        {
            "type": "Open",
            "time": f"2026-0{month}-05T09:00:00Z",
            "data": dict(zip(("id", "text", "n", "x"), row, strict=True)),
        }
        for month, row in enumerate(rows, 3)
    )
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, events)))
    return "run", model, tmp_path / "log.jsonl"


def test_the_helpdesk_case_and_its_tickets_per_month(shared):
    folder = shared / "cases/helpdesk"
    command = "run", folder, folder / "helpdesk.csv", *HELPDESK
    assert_matches(as_json(*command), json.loads((folder / "expected.json").read_text()))
    first = {}
    for row in csv.DictReader((folder / "helpdesk.csv").read_text().splitlines()):
        first[row["CaseID"]] = min(row["CompleteTimestamp"], first.get(row["CaseID"], "9"))
    for by in ("CreationTime:month", "opened:month"):
        rows = as_json(*command, "--cube", "Ticket", "--by", by)["rows"]
        assert [(row[by], row["InstancesCount"]) for row in rows] == sorted(
            Counter(time[:7] for time in first.values()).items()
        )


def test_a_cube_is_the_same_table_in_every_format_and_text_stays_text(run, tmp_path):
    command = *run, "--cube", "Cube", "--by", "kind:text"
    assert [[*map(str, row.values())] for row in as_json(*command)["rows"]] == [
        [RISKY, "2", "0.3"],
        ["None", "1", "None"],
    ]
    text = bamstudio(*command, "--format", "csv").stdout_bytes.decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text))) == [
        ["kind:text", "InstancesCount", "total"],
        [f"'{RISKY}", "2", "0.3"],
        ["", "1", ""],
    ]
    bamstudio(*command, "-o", tmp_path / "cube.xlsx")
    assert [(each.value, each.data_type) for each in openpyxl.load_workbook(tmp_path / "cube.xlsx")["Cube"][2]] == [
        (RISKY, "s"),
        (2, "n"),
        (0.3, "n"),
    ]


def test_several_dimensions_and_none(run):
    rows = as_json(*run, "--cube", "Cube", "--by", "CreationTime:quarter", "--by", "kind")["rows"]
    assert [list(row.values())[:3] for row in rows] == [
        ["2026-Q1", RISKY, 2],
        ["2026-Q2", RISKY, 1],
        ["2026-Q2", None, 1],
    ]
    assert [row["InstancesCount"] for row in as_json(*run, "--cube", "Cube")["rows"]] == [3]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--cube Cub", "Did you mean 'Cube'"),
        ("--cube Cube --by x", "There are: kind, CreationTime"),
        ("--cube Cube --by CreationTime:moon", "no level 'moon'"),
        ("--by kind", "--cube"),
    ],
)
def test_wrong_names_are_refused(run, options, words):
    assert words in refusal(*run, *options.split())


def test_a_report_stands_alone_and_shows_users_text_as_text(run, tmp_path):
    assert bamstudio(*run, "--report", tmp_path / "r.html").exit_code == 0
    page = html.parse(tmp_path / "r.html").getroot()
    assert not page.xpath("//script | //link | //*[@href]")
    assert [each.text_content() for each in page.xpath("(//section)[1]/*")][:3] == [RISKY, "33.3%", f"{RISKY} 1 of 3"]
    assert page.xpath("//tfoot//td/text()") == ["Total", "3", "0.3"]
    green, plain, _ = (b64decode(each.partition("base64,")[2]).decode() for each in page.xpath("//img/@src"))
    assert 'style="fill:#00ff00"' in green
    assert 'style="fill:red"' in plain
    assert "<tspan>=1+1&lt;/td&gt;" in green
    assert not any(word in green + plain for word in ("<script", "onclick", "secret", "display"))


def test_a_report_follows_the_saved_layout(run, tmp_path):
    layout = tmp_path / "M.dashboard.yaml"
    layout.write_text(
        "gadgets:\n- {show: pivot, cube: Cube, by: 'CreationTime:quarter', across: 'kind:text'}\n- {show: tile, kpi: k}"
    )
    bamstudio(*run, "--report", tmp_path / "r.html")
    page = html.parse(tmp_path / "r.html").getroot()
    assert [[cell.text for cell in row] for row in page.xpath("//tr")] == [
        ["quarter created", RISKY, "(empty)", "Total"],
        ["2026-Q1", "1", "0", "1"],
        ["2026-Q2", "1", "1", "2"],
        ["Total", "2", "1", "3"],
    ]
    layout.write_text("gadgets: [{show: tile, kpi: gone}]")
    assert "no KPI 'gone'" in refusal(*run, "--report", tmp_path / "r.html")
    layout.write_text("gadgets:\n- {show: gauge, cube: Cube}")
    assert "M.dashboard.yaml:2:3: To show gauge, name one kpi." in refusal(*run, "--report", tmp_path / "r.html")


def test_the_first_hour_of_the_calendar_can_be_grouped_in_any_zone(tmp_path):
    model = write_summarised(tmp_path, cubes(cube(dimension("when", "at"), **{"bs:timezone": "Europe/Berlin"})))
    event = '{"type": "Open", "time": "2026-01-05T09:00:00Z", "data": {"id": "a", "at": "0001-01-01T00:00:00Z"}}'
    assert len(as_json("run", model, "-", "--cube", "Cube", "--by", "when:hour", stdin=event)["rows"]) == 1
