"""Exports with misleading columns, and files that other programs have changed, give the figures of a clean log."""

import json
import random
from datetime import timedelta

import pytest

from tests.support.commands import as_json, bamstudio, refusal
from tests.support.exports import START, export, imported, written

RIGHT = (40, 0, "PT2H")


def figures(state):
    return tuple(state["kpis"][name] for name in ("cases", "open_cases", "mean_duration"))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("_CASE_KEY,ACTIVITY_EN,EVENTTIME,USER_TYPE,TRANSACTION_CODE", "{case},{step},{time},T{user},X{user}"),
        ("case,activity,time,status", "{case},{step},{time},Completed"),
        ("case,activity,time,state", "{case},{step},{time},{rarely_started}"),
        ("ticket,From Status,To Status,changed", "{case},{before},{step},{time}"),
        ("ticket,old_status,new_status,changed_at", "{case},{before},{step},{time}"),
        ("documentkey,fieldname,oldvalue,newvalue,sys_created_on", "k{case},state,{before},{step},{time}"),
        ("key,field,fromString,toString,created", "A-{case},status,{before},{step},{time}"),
        ("case,activity,Start time,Case end", "{case},{step},{time},{closed}"),
        ("case,activity,time,time_worked", "{case},{step},{time},{seconds}"),
        ("case,activity,time", "{case},{step},{time:%d-%b-%y %I.%M.%S.000000000 %p}"),
        ("case,activity,time", "{case},{step},{time:%Y-%m-%d-%H.%M.%S.%f}"),
        ("case,activity,time", "{case},{step},/Date({milliseconds})/"),
    ],
)
def test_a_misleading_column_is_passed_over(tmp_path, header, row):
    state, _ = imported(tmp_path, export(header, row))
    assert (figures(state), state["clock"]) == (RIGHT, "2026-03-03T02:15:00Z")


@pytest.mark.parametrize(
    ("header", "row", "option"),
    [
        ("ticket_id,via,created_at", "{case},channel {channel},{time}", "--activity-column"),
        ("key,fieldname,newvalue,created", "A-{case},f{channel},{step},{time}", "--activity-column"),
        ("case,activity,Start,End", "{case},{step},{time},{sparse}", "--time-column"),
    ],
)
def test_a_doubtful_column_stops_the_command(tmp_path, header, row, option):
    assert option in refusal("import", written(tmp_path, export(header, row)), "-o", tmp_path / "p")


def tickets(header, row, unset=""):
    """Return a table of 40 tickets, of which 10 are open and the others were closed in a mean of six hours."""
    chance, lines = random.Random(2), [header]
    for case in range(40):
        opened = START + timedelta(hours=7 * case, minutes=chance.randrange(60))
        closed = opened + timedelta(hours=6, minutes=(case // 2 + 1) * (-1) ** case) if case < 30 else None
        values = {
            "case": case,
            "opened": opened,
            "closed": closed or unset,
            "latest": closed or opened,
            "later": opened + timedelta(days=chance.randrange(3, 30), minutes=case),
            "earlier": opened - timedelta(days=chance.randrange(30, 300)),
            "due": opened + timedelta(days=case % 3 + 1),
            "seconds": chance.randrange(26_000, 70_000),
        }
        lines.append(row.format(**values))
    return lines


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("time_worked", "{seconds}"),
        ("Resolution time", "{seconds}"),
        ("duedate", "{later}"),
        ("estimated_delivery_date", "{later}"),
        ("statuscategorychangedate", "{latest}"),
        ("Touch time stamp", "{latest}"),
        ("milestone.created_at", "{earlier}"),
        ("Date of Purchase", "{earlier:%Y-%m-%d}"),
        ("Start date", "{later:%Y-%m-%d}"),
        ("Termin", "{due}"),
        ("Task type", "Incident"),
    ],
)
def test_not_every_column_of_times_is_a_step(tmp_path, column, cell):
    state, _ = imported(tmp_path, tickets(f"Number,Closed,Opened,{column}", f"T{{case}},{{closed}},{{opened}},{cell}"))
    assert figures(state) == (40, 10, "PT6H")


def test_steps_that_are_numbers_are_told_from_durations(tmp_path):
    rows = (f"T{n},{30_000 + 900 * n},{46_083.5 + n},{46_083.75 + n if n else 0},{46_099 + n}" for n in range(40))
    state, _ = imported(tmp_path, ["Number,Resolution time,Opened,Closed,Start date", *rows])
    assert figures(state) == (40, 1, "PT6H")
    assert not [name for name in state["kpis"] if "Start_date" in name]


def test_a_column_that_may_be_a_plan_stops_the_command(tmp_path):
    log = written(tmp_path, tickets("Number,Opened,Closed,Review", "T{case},{opened},{closed},{later}"))
    said = refusal("import", log, "-o", tmp_path / "p")
    assert "whether Review is a step too, or only a plan. Name each step with --step-column." in said


def test_a_row_that_was_exported_twice_does_not_hide_the_steps(tmp_path):
    lines = tickets("Number,Opened,Closed", "T{case},{opened},{closed}")
    assert figures(imported(tmp_path, [*lines, lines[3]])[0]) == (40, 10, "PT6H")


@pytest.mark.parametrize(
    "unset",
    [
        *("1900-01-01 00:00:00", "0001-01-01T00:00:00", "9999-12-31 23:59:59", "0000-00-00 00:00:00", "31.12.9999"),
        *("1/0/1900", "00000000", "1970-01-01 00:00:00", "NULL"),
    ],
)
def test_a_placeholder_is_a_step_that_has_not_happened(tmp_path, unset):
    state, _ = imported(tmp_path, tickets("Number,Opened,Closed", "T{case},{opened},{closed}", unset))
    assert figures(state) == (40, 10, "PT6H")


def test_placeholders_in_the_time_column_fail_however_many_they_are(tmp_path):
    lines = export("case,activity,time", "{case},{step},{time}")
    imported(tmp_path, lines)
    untidy = [*(f"{case},Archived,soon" for case in range(4)), *(f"{case},Archived,9999-12-31" for case in range(40))]
    later = written(tmp_path, [*lines, *untidy], "later.csv")
    state = json.loads(bamstudio("run", tmp_path / "p", later, "--format", "json").stdout)
    assert (figures(state), state["data"]["failed"]) == (RIGHT, 44)
    assert [notice["count"] for notice in state["data"]["notices"] if notice["outcome"] == "failed"] == [40, 4]


def test_a_step_with_only_a_day_does_not_precede_the_opening_on_that_day(tmp_path):
    rows = "a,2026-03-02,2026-03-02 09:00", "b,2026-03-05,2026-03-03 12:00", "c,2026-03-06,2026-03-04 12:00"
    state, _ = imported(tmp_path, ["Number,Closed,Opened", *rows])
    assert figures(state) == (3, 0, "P1D")


def history(*paths):
    """Return a log that has `count` cases for each path, with an hour between two activities."""
    cases = [path.split(",") for count, path in paths for _ in range(count)]
    rows = ((case, name, 3 * case + at) for case, path in enumerate(cases) for at, name in enumerate(path))
    return ["case,activity,time", *(f"{case},{name},{START + timedelta(hours=hour)}" for case, name, hour in rows)]


@pytest.mark.parametrize("unfinished", ["On Hold", "Closed,Reopened", "Closed,Reopened,Fix", "Closed,In Progress"])
def test_a_case_that_waits_or_was_reopened_is_open(tmp_path, unfinished):
    state, _ = imported(tmp_path, history((20, f"New,Fix,{unfinished}"), (60, "New,Fix,Closed")))
    assert figures(state) == (80, 20, "PT2H")


def in_two_files(tmp_path, first, second, header="case,activity,time"):
    """Return the figures of a project that was made from the openings, when the rest follows in another file."""
    imported(tmp_path, export(header, first)[:61], "--end", "Closed")
    later = export(header, second)
    return as_json("run", tmp_path / "p", tmp_path / "log.csv", written(tmp_path, [header, *later[40:]], "next.csv"))


@pytest.mark.parametrize(
    ("first", "second"),
    [("{case}", "{case}.0"), ("{case}.0", "{case}"), ("{case:06}", "{case}"), ("{case}", "{case:010}")],
)
def test_a_case_keeps_its_id_when_a_program_takes_it_for_a_number(tmp_path, first, second):
    state = in_two_files(tmp_path, first + ",{step},{time}", second + ",{step},{time}")
    assert (figures(state), state["data"]["repeated"]) == (RIGHT, 21)


def test_ids_that_differ_only_in_zeros_in_the_first_log_stay_apart(tmp_path):
    state, _ = imported(tmp_path, ["case,activity,time", "7,A,2026-03-02 08:00", "007,A,2026-03-02 09:00"])
    assert state["kpis"]["cases"] == 2


def test_ids_that_a_spreadsheet_has_rounded_are_refused(tmp_path):
    log = written(tmp_path, export("case,activity,time", "4.5E+11,{step},{time}"))
    assert "log.csv:2: a spreadsheet has rounded the id '4.5E+11'" in refusal("import", log, "-o", tmp_path / "p")


@pytest.mark.parametrize("nothing", ["NULL", "\\N", "nan", "None"])
def test_a_word_for_an_empty_cell_names_no_case(tmp_path, nothing):
    lines = [*export("case,activity,time", "{case},{step},{time}"), f"{nothing},New,{START}"]
    state, _ = imported(tmp_path, lines)
    assert (figures(state), state["data"]["unused"]) == (RIGHT, 1)


@pytest.mark.parametrize(
    ("first", "second"),
    [("{late}", "{late:%Y-%m-%d %H:%M}"), ("{late:%Y-%m-%d %H:%M}", "{late}"), ("{late}.25", "{late}")],
)
def test_an_overlap_counts_once_though_one_file_has_lost_its_seconds(tmp_path, first, second):
    state = in_two_files(tmp_path, "{case},{step}," + first, "{case},{step}," + second)
    assert (state["kpis"]["cases"], state["data"]["used"]) == (40, 120)


@pytest.mark.parametrize(
    ("time_format", "first", "second"),
    [
        ("epoch-ms", "{milliseconds}", "{milliseconds!s:.10}"),
        ("%Y-%d-%m %H:%M", "{time:%Y-%d-%m %H:%M}", "{weeks_later:%Y-%m-%d %H:%M}"),
    ],
)
def test_a_saved_time_format_is_not_forced_on_a_file_that_it_does_not_fit(tmp_path, time_format, first, second):
    header = "case,activity,time"
    imported(tmp_path, export(header, "{case},{step}," + first), "--time-format", time_format)
    later = written(tmp_path, export(header, "{case},{step}," + second), "next.csv")
    state = as_json("run", tmp_path / "p", later)
    assert (figures(state), state["clock"][:7]) == (RIGHT, "2026-03")


def test_the_order_of_day_and_month_is_not_taken_over_from_a_file_with_another_separator(tmp_path):
    imported(tmp_path, ["case,activity,time", "1,A,03/25/2026 08:00", "1,B,03/26/2026 08:00"])
    rows = ["case,activity,time", "2,A,03/04/2026 08:00", "2,B,04/04/2026 08:00"]
    assert as_json("run", tmp_path / "p", written(tmp_path, rows, "same.csv"))["kpis"]["mean_duration"] == "P31D"
    other = written(tmp_path, [row.replace(",", ";") for row in rows], "other.csv")
    assert "it could be day first or month first" in refusal("run", tmp_path / "p", other)


def test_the_import_says_how_it_reads_a_year_of_two_digits(tmp_path):
    _, said = imported(tmp_path, ["case,activity,time", "1,A,25/03/26 08:00", "1,B,26/03/26 08:00"])
    assert said.count("a year of two digits is taken to be the last part") == 1


@pytest.mark.parametrize("keeps_order", [True, False])
def test_the_activities_show_the_order_within_a_day_when_the_days_fall(tmp_path, keeps_order):
    rows = [
        (START.date() + timedelta(days=case + offset), case, name)
        for case in range(40)
        for name, offset in (("Opened", 0), ("Answered", case % 2), ("Closed", case % 2 + case % 3))
    ]
    falling = sorted(rows if keeps_order else rows[::-1], key=lambda row: row[0], reverse=True)
    lines = ["day,case,activity", *(",".join(map(str, row)) for row in falling)]
    kpis = imported(tmp_path, lines, "--within", "Answered", "P2D", "Opened")[0]["kpis"]
    assert (kpis["open_cases"], kpis["share_of_Answered_in_time"]) == (0, 1)


@pytest.mark.parametrize("orient", ["columns", "index", "split"])
def test_the_json_of_a_data_frame(tmp_path, orient):
    names, *rows = (line.split(",") for line in export("case,activity,time", "{case},{step},{milliseconds}"))
    rows = [[int(case), step, int(time)] for case, step, time in rows]
    document = {
        "columns": {name: {label: row[at] for label, row in enumerate(rows)} for at, name in enumerate(names)},
        "index": {label: dict(zip(names, row, strict=True)) for label, row in enumerate(rows)},
        "split": {"columns": names, "index": list(range(len(rows))), "data": rows},
    }[orient]
    assert figures(imported(tmp_path, [json.dumps(document)], name="log.json")[0]) == RIGHT
