"""Exports of other programs, and public logs, give their known figures with no option but the promise."""

import json
from decimal import Decimal

import pytest

from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.importing.logs.column_roles import guess_roles
from bamstudio.importing.logs.sample import sample_of
from bamstudio.importing.logs.survey_reader import survey
from tests.support.commands import as_json, bamstudio
from tests.support.folders import ROOT

ANSWERED = "--within Answered PT4H Opened"
BERLIN = "--timezone Europe/Berlin"


def imported(log, folder, *options):
    result = bamstudio("import", log, "-o", folder, *options)
    assert result.exit_code == 0, result.stderr
    return folder


@pytest.mark.parametrize(
    ("command", "later", "expected"),
    [
        (
            "xes-lifecycle.xes --within Repair PT4H Receive",
            "",
            {"share_of_Repair_in_time": 0, "mean_time_to_Repair": "PT7H", "mean_working_time_of_Repair": "PT6H"},
        ),
        ("start-and-end-columns.csv", "", {"cases": 2, "mean_duration": "PT5H"}),
        ("empty-completion-time.csv", "", {"open_cases": 1, "mean_duration": "PT2H"}),
        ("blank-first-header.csv", "", {"cases": 2, "mean_duration": "PT2H"}),
        ("jira-repeated-headers.csv", "", {"cases": 3, "open_cases": 1, "mean_duration": "PT6H"}),
        ("nested-json.json", "", {"cases": 2, "mean_duration": "PT3H"}),
        ("json-row-per-case.json", "", {"cases": 3, "mean_duration": "PT2H"}),
        ("ocel.csv", "", {"cases": 2, "mean_duration": "PT3H30M"}),
        ("ocel.jsonocel --case-column order", "", {"cases": 2, "mean_duration": "PT3H30M"}),
        ("guess-servicenow.csv", "", {"cases": 6, "mean_duration": "PT4H"}),
        ("guess-jira-steps.csv", "", {"open_cases": 2, "mean_duration": "PT6H"}),
        ("sap-compact-date-time.csv", "", {"cases": 2, "mean_duration": "PT6H"}),
        ("sap-compact-date-time.csv --time-column UDATE", "", {"cases": 2, "mean_duration": "PT6H"}),
        (f"zone-abbreviation.csv {BERLIN}", "", {"cases": 2, "mean_duration": "PT20M"}),
        (f"dst-repeated-hour.csv {BERLIN}", "", {"cases": 2, "mean_duration": "PT20M"}),
        ("local-month-names.csv", "", {"cases": 2, "mean_duration": "PT6H"}),
        (f"newest-first-ties.csv --end Closed {ANSWERED}", "", {"share_of_Answered_in_time": 1, "open_cases": 0}),
        ("week1.csv", "week1.csv week2.csv", {"cases": 3}),
        ("week1.csv", "week1.csv week1.csv", {"cases": 2}),
        (f"january.csv {ANSWERED}", "february.csv", {"cases": 2, "share_of_Answered_in_time": 1}),
        (
            f"tickets.csv --end Closed {ANSWERED}",
            "tickets-other-case.csv",
            {"share_of_Answered_in_time": Decimal("0.5"), "open_cases": 0},
        ),
        ("german-cp1252.csv --encoding cp1252", "german-utf8.csv", {"open_cases": 0, "mean_duration": "PT6H"}),
        ("german-cp1252.csv --encoding cp1252", "german-bom.csv", {"open_cases": 0, "mean_duration": "PT6H"}),
        ("german-utf8.csv", "german-cp1252.csv", {"open_cases": 0, "mean_duration": "PT6H"}),
        ("utf16.txt", "", {"cases": 2, "mean_duration": "PT2H"}),
    ],
)
def test_small_exports(shared, tmp_path, command, later, expected):
    files, (name, *options) = shared / "faults/files", command.split()
    kpis = as_json("run", imported(files / name, tmp_path, *options), *(files / each for each in later.split()))["kpis"]
    assert {name: kpis[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("name", "promise", "cases", "events", "met", "most_open"),
    [
        ("incidents.csv", (), 890, 5_998, None, 0),
        ("receipt.csv", (), 1_434, 8_577, None, 200),
        ("repair.xes.gz", ("Analyze Defect", "PT5M", "Register"), 1_104, 11_855, 177, 104),
        ("bpic2012.xes.gz", ("A_ACCEPTED", "P1D", "A_SUBMITTED"), 13_087, 262_200, 4_051, 399),
    ],
)
def test_public_logs(shared, tmp_path, name, promise, cases, events, met, most_open):
    project = imported(shared / "logs" / name, tmp_path, *(promise and ("--within", *promise)))
    result = as_json("run", project)
    assert (result["kpis"]["cases"], result["data"]["used"], result["data"]["read"]) == (cases, events, events)
    assert result["kpis"]["open_cases"] <= most_open
    assert not [kpi for kpi in result["kpis"] if "resource" in kpi]
    if promise:
        verdict = f"{promise[0].replace(' ', '_')}_in_time/verdict"
        assert sum(case["values"][verdict] == "met" for case in result["instances"]) == met
    if name == "bpic2012.xes.gz":  # The other logs are explored in tests/cli, but this one is too slow to import twice.
        counts = {activity["name"]: activity["count"] for activity in as_json("explore", project)["activities"]}
        assert (sum(counts.values()), counts["W_Completeren aanvraag"]) == (164_506, 23_967)


def test_five_working_days_are_not_120_working_hours(shared, tmp_path):
    project = imported(shared / "logs/incidents.csv", tmp_path, "--within", "Resolved", "5 working days", "")
    assert as_json("run", project)["kpis"]["Resolved_missed"] == 290


def test_a_case_that_goes_on_months_after_its_end_counts_once(shared, tmp_path):
    log = shared / "logs/incidents.csv"
    header, *rows = log.read_text().splitlines()
    (first := tmp_path / "first.csv").write_text("\n".join([header, *rows[:300]]))
    assert as_json("run", imported(first, tmp_path / "p"), first, log)["kpis"]["cases"] == 890


@pytest.mark.parametrize("step", [1, -1])
def test_ties_give_the_same_variants_whichever_rows_come_first(shared, tmp_path, step):
    header, *rows = (shared / "logs/incidents.csv").read_text().splitlines()
    (log := tmp_path / "log.csv").write_text("\n".join([header, *rows[::step]]))
    sample = sample_of(EventFile(log), ReadOptions())
    cases = survey([EventFile(log)], sample, guess_roles(sample, ReadOptions()).roles, ReadOptions()).cases
    assert len({tuple(activity for _, activity in case) for case in cases}) == 287


def test_the_service_desk_reads_times_without_offsets_in_its_own_zone(tmp_path):
    project = ROOT / "models/service-desk"
    text = (project / "spring.csv").read_text()
    (log := tmp_path / "log.csv").write_text(text.replace("+01:00", "").replace("+02:00", ""))
    assert as_json("run", project, log)["kpis"] == as_json("run", project, project / "spring.csv")["kpis"]


@pytest.mark.parametrize("time", ["2062-03-02T08:49:43Z", "9999-12-31T00:00:00Z"])
def test_one_far_row_leaves_the_orders_as_they_are(tmp_path, time):
    project = ROOT / "models/orders"
    lines = (project / "week.jsonl").read_text().splitlines()
    (log := tmp_path / "log.jsonl").write_text(
        "\n".join([*lines[:9], json.dumps(json.loads(lines[0]) | {"time": time}), *lines[9:]])
    )
    result, usual = as_json("run", project, log, status=1), as_json("run", project, project / "week.jsonl")
    assert [failure["source"] for failure in result["failed"]] == [f"{log}:10"]
    assert [result[name] for name in ("clock", "kpis", "instances")] == [
        usual[name] for name in ("clock", "kpis", "instances")
    ]
    assert bamstudio("run", project, log, "--accept-far-times").exit_code in (0, 1)
