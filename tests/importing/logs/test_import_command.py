import json
from datetime import datetime

import openpyxl
import pytest

from bamstudio.project.folders import SCENARIO_SUFFIX
from tests.support.commands import as_json, bamstudio, refusal

HEADER = ["Ticket No.", "Status", "Changed on", "Cost (EUR)"]
ROWS = [
    ["007", "Opened", "2026-01-25 09:00:00", "1.5"],
    ["008", "Won't <fix>", "2026-01-25 09:30:00", ""],
    ["007", "Answered", "2026-01-25 14:00:00", ""],
    ["007", "Closed", "2026-01-26 09:00:00", "2.5"],
    ["009", "Opened", "2026-01-26 08:00:00", "4"],
]


def as_csv(path, rows):
    path.write_text("\n".join(map(",".join, [HEADER, *rows])))


def as_saved_in_germany(path, rows):
    lines = (
        [case, what, f"{datetime.fromisoformat(time):%d.%m.%Y %H:%M}", cost.replace(".", ",")]
        for case, what, time, cost in rows
    )
    path.write_text("Export\n\n" + "\n".join(map(";".join, [HEADER, *lines])), "utf-8-sig")


def as_workbook(path, rows):
    book = openpyxl.Workbook()
    for row in [
        HEADER,
        *([case, what, datetime.fromisoformat(time), cost and float(cost)] for case, what, time, cost in rows),
    ]:
        book.active.append(row)
    book.save(path)


def as_row_for_each_case(path, rows):
    steps = ["Opened", "Answered", "Closed", "Won't <fix>"]
    lines = [["Team", HEADER[0], *steps, "Due date", HEADER[3]]]
    for case in dict.fromkeys(row[0] for row in rows):
        own = [row for row in rows if row[0] == case]
        times = {what: time for _, what, time, _ in own}
        lines.append(["A", case, *(times.get(each, "n/a") for each in steps), "2026-12-24", own[-1][3]])
    path.write_text("Tickets\n" + "\n".join(map(",".join, lines)) + "\nTotal,3,2,1,1,1,,6.5")


def as_records(path, rows):
    path.write_text(json.dumps([dict(zip(HEADER, row, strict=True)) for row in rows]))


def as_typed_events(path, rows):
    events = (
        {"type": what, "time": f"{time}Z", "data": {"ticket": case, "Cost (EUR)": float(cost) if cost else None}}
        for case, what, time, cost in rows
    )
    path.write_text("\n".join(map(json.dumps, events)))


def as_xes(path, rows):
    traces = (
        f'<trace><string key="concept:name" value="{case}"/><event>'
        f'<string key="concept:name" value="{what.replace("<", "&lt;")}"/>'
        f'<date key="time:timestamp" value="{time.replace(" ", "T")}Z"/>'
        + f'<float key="Cost (EUR)" value="{cost}"/>' * bool(cost)
        + "</event></trace>"
        for case, what, time, cost in rows
    )
    path.write_text(f'<log xes.version="1.0">{"".join(traces)}</log>')


@pytest.mark.parametrize(
    ("suffix", "write"),
    [
        ("csv", as_csv),
        ("csv", as_saved_in_germany),
        ("csv", as_row_for_each_case),
        ("xlsx", as_workbook),
        ("json", as_records),
        ("jsonl", as_typed_events),
        ("xes", as_xes),
    ],
)
def test_any_log_gives_a_sound_project_that_runs_next_months_file_without_options(tmp_path, suffix, write):
    first, later, folder = tmp_path / f"january.{suffix}", tmp_path / f"february.{suffix}", tmp_path / "project"
    write(first, ROWS)
    write(later, [[case, what, time.replace("-01-", "-02-"), cost] for case, what, time, cost in ROWS])
    result = bamstudio(
        "import",
        first,
        "-o",
        folder,
        "--end",
        "Closed",
        "--end",
        "Won't <fix>",
        "--within",
        "Answered",
        "PT4H",
        "Opened",
    )
    assert result.exit_code == 0, result.stderr
    assert as_json("validate", folder) == {"problems": []}
    assert bamstudio("test", folder).stdout.endswith("3 passed, 0 failed\n")
    outcome = as_json("run", folder, later)
    assert {name: str(value) for name, value in outcome["kpis"].items() if "median" not in name} == {
        "cases": "3",
        "open_cases": "1",
        "reopened_cases": "0",
        "mean_duration": "PT12H",
        "share_of_Answered_in_time": "0",
        "Answered_missed": "1",
        "Answered_pending": "1",
        "mean_time_to_Answered": "PT5H",
        "mean_Cost_EUR": "3.25",
    }
    assert [(alert["type"], alert["time"], alert["data"]["key"]) for alert in outcome["outbound"]] == [
        ("Rule_Violated", "2026-02-25T13:00:00Z", "007"),
        ("Rule_Cleared", "2026-02-25T14:00:00Z", "007"),
    ]
    assert [
        row["start:month"] for row in as_json("run", folder, later, "--cube", "Cases", "--by", "start:month")["rows"]
    ] == ["2026-02"]


def test_what_cannot_be_imported_is_refused_and_nothing_is_written_over(tmp_path):
    log, folder = tmp_path / "log.csv", tmp_path / "project"
    as_csv(log, ROWS)
    command = "import", log, "-o", folder
    assert "Did you mean 'Status'" in refusal(*command, "--activity-column", "State")
    assert "Did you mean 'Closed'" in refusal(*command, "--end", "Close")
    assert "column of their own" in refusal(*command, "--case-column", "status", "--activity-column", "Status")
    assert not folder.exists()
    bamstudio(*command)
    (folder / "events.cbe").write_text("mine")
    assert "already exists" in refusal(*command)
    assert (folder / "events.cbe").read_text() == "mine"
    as_csv(log, [[case, what, "03/04/2026 09:00", cost] for case, what, _, cost in ROWS])
    assert "--time-format" in refusal("import", log, "-o", tmp_path / "other")


def test_step_columns_are_not_guessed_for_a_log_and_can_be_named(tmp_path):
    log = tmp_path / "log.csv"
    log.write_text("id,customer,task,start,end\n1,c,a,2026-01-05,2026-01-06\n2,c,b,2026-01-07,2026-01-09")
    assert "Name it with --case-column." in refusal("import", log, "-o", tmp_path / "a")
    assert "4 events in 1 case" in bamstudio("import", log, "-o", tmp_path / "a", "--case-column", "customer").stderr
    command = "import", log, "--case-column", "id", "-o"
    assert "with --step-column" in bamstudio(*command, tmp_path / "b").stderr
    steps = "--step-column", "Start", "--step-column", "end"
    assert "4 events in 2 cases" in bamstudio(*command, tmp_path / "c", *steps).stderr
    log.write_text("id,start\n3,2026-02-01")
    assert "needs the columns 'id, start, end'" in refusal("run", tmp_path / "c", log)


def test_one_stray_word_in_a_column_of_numbers_is_pointed_out(tmp_path):
    as_csv(log := tmp_path / "log.csv", [*ROWS, ["009", "Closed", "2026-01-27 08:00:00", "n/a"]])
    assert "Cost (EUR) is taken as text, because of 'n/a' at" in bamstudio("import", log, "-o", tmp_path / "p").stderr


def imported(tmp_path, lines, *options):
    """The project's folder, and what the import said."""
    (log := tmp_path / "log.csv").write_text("\n".join(lines))
    result = bamstudio("import", log, "-o", tmp_path / "project", *options)
    assert result.exit_code == 0, result.stderr
    assert as_json("validate", tmp_path / "project") == {"problems": []}
    assert bamstudio("test", tmp_path / "project").exit_code == 0
    return tmp_path / "project", result.stderr


def kpis_for(project, lines):
    (log := project.parent / "later.csv").write_text("\n".join(lines))
    return {name: str(value) for name, value in as_json("run", project, log)["kpis"].items()}


@pytest.mark.parametrize(("suffix", "write"), [("csv", as_csv), ("json", as_records), ("xes", as_xes)])
def test_a_word_in_a_kept_column_of_numbers_breaks_no_promise(tmp_path, suffix, write):
    write(log := tmp_path / f"log.{suffix}", ROWS)
    bamstudio("import", log, "-o", tmp_path / "p", "--within", "Answered", "PT6H", "Opened")
    write(log, [[case, what, time, cost or "n/a"] for case, what, time, cost in ROWS])
    assert bamstudio("run", tmp_path / "p", log).stderr.count("so Cost_EUR is left empty") == 1
    outcome = as_json("run", tmp_path / "p", log)
    assert (outcome["outbound"], str(outcome["kpis"]["mean_Cost_EUR"])) == ([], "3.25")


def test_a_later_file_may_lack_a_kept_column(tmp_path):
    project, _ = imported(tmp_path, map(",".join, [HEADER, *ROWS]))
    assert kpis_for(project, (",".join(row[:3]) for row in [HEADER, *ROWS]))["cases"] == "3"


SURVEYED = [
    "case,activity,time",
    "1,Open,2026-01-05 09:00",
    "1,Solved,2026-01-05 10:00",
    "1,Survey,2026-01-05 11:00",
]


def test_a_follow_up_leaves_a_case_ended_but_more_work_reopens_it(tmp_path):
    lines = [
        *SURVEYED,
        "2,Open,2026-01-05 09:00",
        "2,Solved,2026-01-05 10:00",
        "2,Open,2026-01-05 11:00",
    ]
    project, said = imported(tmp_path, lines, "--end", "Solved")
    assert "does not reopen a case: Survey." in said
    assert "1 case would be open" in said
    assert "Solved ends 1 case, but also occurs earlier in 1." in said
    kpis = kpis_for(project, lines)
    names = "cases", "open_cases", "reopened_cases", "cases_with_Survey_after_the_end", "mean_duration"
    assert [kpis[each] for each in names] == ["2", "1", "1", "1", "PT1H"]


def test_promises_about_one_activity_get_names_of_their_own(tmp_path):
    promises = ("PT1H", ""), ("PT1H", "Open"), ("P2DT30M", "Open")
    project, _ = imported(tmp_path, SURVEYED, *(part for each in promises for part in ("--within", "Solved", *each)))
    model = (project / "log.mm").read_text()
    for name in ("Solved after the start", "Solved within 1 h from Open", "Solved within 2 d 30 min from Open"):
        assert model.count(f'displayName="share of {name} in time"') == 1
        assert f"{name} at the deadline is in time" in (project / f"first{SCENARIO_SUFFIX}").read_text()


@pytest.mark.parametrize("days", [0, 1, 5])
def test_the_first_tests_pass_for_a_promise_that_counts_from_an_end(tmp_path, days):
    imported(tmp_path, SURVEYED, "--end", "Solved", "--keep-open", days, "--within", "Survey", "P2D", "Solved")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Case,Activity,Due Date,Start Time,Start Date", "1,{},2026-03-01,{},2026-01-{}"),
        ("Fall;Vorgang;Uhrzeit;Datum", "1;{};{};{}.01.2026"),
    ],
)
def test_the_day_and_the_time_of_day_may_have_a_column_each(tmp_path, header, row):
    lines = [header, row.format("Open", "09:00", 13), row.format("Ask", "09:00", 14), row.format("Close", "11:00", 15)]
    project, said = imported(tmp_path, lines)
    date = "Datum" if "Datum" in header else "Start Date"
    assert f"The day is in the column {date}." in said
    assert kpis_for(project, lines)["mean_duration"] == "P2DT2H"
    by_days = bamstudio("import", tmp_path / "log.csv", "-o", tmp_path / "days", "--time-column", date)
    assert f"The day is in the column {date}." in by_days.stderr
    assert kpis_for(tmp_path / "days", lines)["mean_duration"] == "P2DT2H"


def test_the_second_name_of_a_case_in_xes_is_not_taken_for_the_activity(tmp_path):
    steps = ("Open", "2026-01-05 09:00:00"), ("Close", "2026-01-05 10:00:00")
    as_xes(log := tmp_path / "log.xes", [[case, what, time, ""] for case in "ABC" for what, time in steps])
    assert "The activity is in the column concept:name." in bamstudio("import", log, "-o", tmp_path / "p").stderr
    assert "case:concept:name" not in (tmp_path / "p/columns.yaml").read_text()


@pytest.mark.parametrize(("day", "duration"), [("25/01/2026", "P1D"), ("01/25/2026", "P31D")])
def test_what_the_first_file_proves_about_its_spelling_settles_the_next(tmp_path, day, duration):
    header = "case;activity;when;amount"
    project, _ = imported(tmp_path, [header, f"1;Open;{day} 9:00 AM;11,50", f"1;Close;{day} 1:00 PM;11,50"])
    kpis = kpis_for(project, [header, "1;Open;03/04/2026 1:00 PM;1.100", "1;Close;04/04/2026 1:00 PM;1.100"])
    assert (kpis["mean_duration"], kpis["mean_amount"]) == (duration, "1100")


def test_rows_without_a_time_or_a_case_are_left_out_and_counted(tmp_path):
    lines = [
        "case,activity,time",
        "0,Open,",
        "1,Open,2026-01-05 09:00",
        "1,Close,2026-01-05 10:00",
        "2,Open,",
        "1,,2026-01-05 10:30",
        ",Open,2026-01-09 09:00",
    ]
    project, said = imported(tmp_path, lines, "--end", "Close", "--within", "Close", "PT2H", "Open")
    assert "3 events in 1 case" in said
    assert "6 rows read: 3 used, 0 repeated, 0 failed, 3 unused." in said
    assert "log.csv:2: a row with no time is left out, since its activity has not happened. This applies to 2" in said
    assert "log.csv:7: a row that names no case is left out." in said
    kpis = kpis_for(project, lines)
    assert [kpis[each] for each in ("cases", "open_cases", "Close_missed", "Close_pending")] == ["1", "0", "0", "0"]


@pytest.mark.parametrize(("column", "person"), [("who", "José"), ("Bearbeiter Süd", "Al")])
def test_a_log_as_windows_saves_it_is_read_and_another_encoding_can_be_named(tmp_path, column, person):
    lines = [f"{SURVEYED[0]},{column}", *(f"{row},{person}" for row in SURVEYED[1:])]
    for encoding, options in (("cp1252", ()), ("cp850", ("--encoding", "cp850"))):
        (log := tmp_path / "log.csv").write_text("\n".join(lines), encoding)
        said = bamstudio("import", log, "-o", tmp_path / encoding, *options).stderr
        assert ("is read as cp1252. If that is wrong, see --encoding." in said) == (not options)
        [case] = as_json("run", tmp_path / encoding)["instances"]
        assert case["values"][f"last_{column.replace(' ', '_')}"] == person


def test_the_time_column_is_heeded_when_a_member_named_time_holds_something_else(tmp_path):
    records = ({"case": case, "step": what, "@timestamp": time, "time": 3} for case, what, time, _ in ROWS)
    (log := tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert bamstudio("import", log, "-o", tmp_path / "p", "--time-column", "@timestamp").exit_code == 0
    assert as_json("run", tmp_path / "p", log)["kpis"]["cases"] == 3


def test_a_log_can_come_from_standard_input(tmp_path):
    result = bamstudio("import", "-", "-o", tmp_path, stdin="\n".join(SURVEYED))
    assert (result.exit_code, (tmp_path / "Log.mm").exists()) == (0, True)
    assert "3 events in 1 case" in result.stderr


def test_the_advice_keeps_the_spelling_of_an_activity_and_speaks_of_one_case_as_one(tmp_path):
    lines = [*SURVEYED, "1,eMail,2026-01-05 12:00", "2,Open,2026-01-05 12:00"]
    _, said = imported(tmp_path, lines, "--end", "eMail", "--within", "Solved", "PT30M", "Open")
    for words in ("eMail ends 1 case.", "1 was late.", "1 is pending: the log ends before its deadline."):
        assert words in said


@pytest.mark.parametrize("total", ["Total,,,8", "Summe:,,,8", ",,Grand total,8", "TOTAL,5,,8"])
def test_a_row_of_totals_is_no_case(tmp_path, total):
    lines = [*map(",".join, [HEADER, *ROWS]), "", total]
    project, said = imported(tmp_path, lines)
    assert ("a row of totals is left out" in said, "with no time" in said) == (True, False)
    kpis = kpis_for(project, lines)
    assert (kpis["cases"], kpis["mean_Cost_EUR"]) == ("3", "3.25")
    for case in ("Total,Opened,2026-01-26 09:00:00,8", "Total,,2026-01-26 09:00:00,8"):
        assert kpis_for(project, [*lines, case])["cases"] == "4"


def test_a_renamed_column_is_traced_to_the_saved_mapping(tmp_path):
    project, _ = imported(tmp_path, SURVEYED)
    (log := tmp_path / "later.csv").write_text("\n".join(["case,state,time", *SURVEYED[1:]]))
    assert "The saved mapping needs the columns 'case, activity, time'" in refusal("run", project, log)


def test_the_report_of_a_local_log_names_its_zone(tmp_path):
    project, _ = imported(tmp_path, SURVEYED, "--timezone", "Europe/Berlin", "--within", "Solved", "PT30M", "Open")
    assert bamstudio("run", project, tmp_path / "log.csv", "--report", tmp_path / "report.html").exit_code == 0
    assert "From 2026-01-05 09:00:00 to 2026-01-05 11:00:00 Europe/Berlin" in (tmp_path / "report.html").read_text(
        "utf-8"
    )
