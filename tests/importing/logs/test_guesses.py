"""The import checks its guesses against the data, and stops when they do not hold."""

import json
from datetime import timedelta

import pytest

from tests.support.commands import as_json, refusal
from tests.support.exports import START, export, imported, written


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("incident_state,caller_id,number,opened_at,sys_updated_at", "{step},C{caller},INC{case},{opened},{time}"),
        ("id,ticket_id,author_id,created_at,status,priority", "{n},{case},{user},{time}Z,{step},P{caller}"),
        (",case:concept:name,org:resource,concept:name,time:timestamp", "{n},{case},{user},{step},{time}+00:00"),
        (
            "MANDANT;USERNAME;OBJECTID;CHANGENR;UDATE;UTIME;TCODE",
            "100;U{user};45{case:08};{n:010};{time:%Y%m%d};{time:%H%M%S};{step}",
        ),
        ("a,b,c,d,e", "U{user},{step},X{case},{time},P{caller}"),
    ],
    ids=["ServiceNow", "Zendesk", "pandas", "SAP", "no names"],
)
def test_the_roles_are_those_that_the_data_bear_out(tmp_path, header, row):
    kpis = imported(tmp_path, export(header, row))[0]["kpis"]
    assert (kpis["cases"], kpis["open_cases"], kpis["mean_duration"]) == (40, 0, "PT2H")
    assert [name for name in kpis if name.startswith("mean")] == ["mean_duration"]


def test_a_table_with_a_row_for_each_ticket_is_read_by_its_steps(tmp_path):
    header = "Id,Requester id,Subject,Status,Created at,Updated at,Solved at,Assigned at,Due date"
    times = [START + timedelta(hours=hours) for hours in (0, 30, 6, 1)]
    solved = (f"{n},7,Help,Solved,{times[0]},{times[1]},{times[2]},{times[3]}," for n in range(3))
    waiting = (f"{n},7,Help,Open,{times[0]},{times[1]},,{times[3]}," for n in range(3, 12))
    kpis = imported(tmp_path, [header, *solved, *waiting])[0]["kpis"]
    assert (kpis["cases"], kpis["open_cases"], kpis["mean_duration"]) == (12, 9, "PT6H")


@pytest.mark.parametrize(
    ("header", "row", "words"),
    [
        ("ticket,priority,status,time", "T{n},P{caller},{step},{time}", "ticket (120 cases of 1.0 events"),
        ("team,activity,time", "P{caller},{step},{time}", "Name it with --case-column."),
        ("case,who,time", "{case},U{user},{time}", "Name it with --activity-column."),
        ("case,activity,a,b", "{case},{step},{time},{time:%Y-%m-%d %H}:59:{case:02}", "Name it with --time-column."),
    ],
)
def test_a_guess_that_the_data_do_not_bear_out_stops_the_command(tmp_path, header, row, words):
    assert words in refusal("import", written(tmp_path, export(header, row)), "-o", tmp_path / "p")
    assert not (tmp_path / "p").exists()


def test_a_resource_number_is_a_dimension(tmp_path):
    imported(tmp_path, export("case,activity,time,resource,cost", "{case},{step},{time},{user},{n}"))
    rows = as_json("run", tmp_path / "p", "--cube", "Cases", "--by", "resource")["rows"]
    assert sum(row["InstancesCount"] for row in rows) == 40
    assert [name for name in rows[0] if name.startswith("sum_")] == ["sum_of_cost"]


LIFECYCLE = [
    "case,activity,time,Stage",
    "a,Receive,2026-03-02 08:00,COMPLETE",
    "a,Repair,2026-03-02 08:01,Schedule",
    "a,Repair,2026-03-02 09:00,START",
    "a,Test,2026-03-02 10:00,start",
    "a,Repair,2026-03-02 15:00,Complete",
]


def test_an_activity_happens_when_it_is_completed_and_every_row_is_delivered(tmp_path):
    state, _ = imported(tmp_path, LIFECYCLE, "--within", "repair", "PT4H", "Receive")
    [case] = state["instances"]
    names = "events", "Repair_in_time/verdict", "Repair_in_time/took", "working_time_of_Repair"
    assert [case["values"][name] for name in names] == [5, "violated", "PT7H", "PT6H"]
    later = written(tmp_path, [line for line in LIFECYCLE if "omplete" not in line], "later.csv")
    assert as_json("run", tmp_path / "p", later)["kpis"]["Repair_pending"] == 1


def test_a_promise_on_an_activity_that_never_completes_is_refused(tmp_path):
    command = "import", written(tmp_path, LIFECYCLE), "-o", tmp_path / "p", "--within", "Test", "PT4H", "Receive"
    assert "'Test' is never completed" in refusal(*command)


def test_a_column_in_which_nothing_completes_is_only_an_attribute(tmp_path):
    lines = [line.replace("COMPLETE", "start").replace("Complete", "start") for line in LIFECYCLE]
    state, _ = imported(tmp_path, lines, "--within", "Repair", "PT4H", "Receive")
    assert (state["kpis"]["share_of_Repair_in_time"], state["instances"][0]["values"]["last_Stage"]) == (1, "start")


def test_the_user_picks_one_of_several_types_of_object(tmp_path):
    def event(activity, hour, *objects):
        return {"ocel:activity": activity, "ocel:timestamp": f"2026-03-02T{hour}:00:00Z", "ocel:omap": objects}

    events = {"1": event("Order", 10, "o", "i1", "i2"), "2": event("Pick", 11, "i1"), "3": event("Pay", 14, "o")}
    objects = {name: {"ocel:type": "order" if name == "o" else "item"} for name in ("o", "i1", "i2")}
    lines = [json.dumps({"ocel:global-log": {}, "ocel:events": events, "ocel:objects": objects})]
    said = refusal("import", written(tmp_path, lines, "log.json"), "-o", tmp_path / "p")
    assert "ocel:type:order (1 case of 2.0 events, 3 activities) or ocel:type:item (2 cases of 1.5 events" in said
    state, _ = imported(tmp_path, lines, "--case-column", "item", name="log.json")
    assert (state["kpis"]["cases"], state["data"]["used"], state["data"]["unused"]) == (2, 3, 1)


@pytest.mark.parametrize(
    ("day", "clocks"),
    [
        ("20260302", ("083000", "143000")),
        ("20260302", ("83000", "143000")),
        ("02.03.2026", ("0830", "1430")),
        ("2026-03-02 00:00:00", ("8:30 AM", "2:30 PM")),
        ("46083", ("0.354166666666667", "0.604166666666667")),
        ("2 Mar 2026", ("1899-12-30 08:30:00", "1899-12-30 14:30:00")),
        ("2026/03/02", ("PT08H30M00S", "PT14H30M00S")),
    ],
)
def test_a_day_and_a_time_of_day_however_they_are_spelled(tmp_path, day, clocks):
    lines = ["OBJECTID;UDATE;UTIME;TCODE", f"1;{day};{clocks[0]};A", f"1;{day};{clocks[1]};B"]
    state, _ = imported(tmp_path, lines)
    assert (state["clock"], state["kpis"]["mean_duration"]) == ("2026-03-02T14:30:00Z", "PT6H")


@pytest.mark.parametrize("times", [("46083.375", "46083.625"), ("2 März 2026 09:00", "2 mars 2026 15:00")])
def test_serials_and_the_names_of_months(tmp_path, times):
    state, _ = imported(tmp_path, ["case,activity,time", f"1,A,{times[0]}", f"1,B,{times[1]}"])
    assert (state["clock"], state["kpis"]["mean_duration"]) == ("2026-03-02T15:00:00Z", "PT6H")


@pytest.mark.parametrize("step", [1, -1])
def test_the_hour_that_comes_twice_is_told_by_the_order_of_the_rows(tmp_path, step):
    rows = [
        "a,Opened,2026-10-25 02:50",
        "a,Closed,2026-10-25 02:10",
        "b,Opened,2026-10-26 08:00",
        "b,Closed,2026-10-26 08:20",
    ]
    state, _ = imported(tmp_path, ["case,activity,time", *rows[::step]], "--timezone", "Europe/Berlin")
    assert [case["values"]["case_duration"] for case in state["instances"]] == ["PT20M", "PT20M"]


@pytest.mark.parametrize(
    ("times", "zone"),
    [
        (("2026-01-31T23:30:00+11:00", "2026-02-01T00:30:00+11:00"), "Australia/Sydney"),
        (("2026-07-31T23:30:00+11:00", "2026-08-01T00:30:00+11:00"), "UTC+11:00"),
        (("2026-01-31T23:30:00-05:00", "2026-07-01T00:30:00-04:00"), "America/New_York"),
    ],
)
def test_days_and_months_are_those_of_the_log(tmp_path, times, zone):
    _, said = imported(tmp_path, ["case,activity,time", f"1,A,{times[0]}", f"2,A,{times[1]}"])
    assert f"The time zone is {zone}," in said
    rows = as_json("run", tmp_path / "p", "--cube", "Cases", "--by", "start:day")["rows"]
    assert [row["start:day"] for row in rows] == [time[:10] for time in times]


def test_a_log_without_offsets_is_in_utc_and_the_command_says_so(tmp_path):
    _, said = imported(tmp_path, LIFECYCLE)
    assert "The log states no time zone, so the model's is UTC." in said
    assert 'bs:timezone="UTC"' in (tmp_path / "p/log.mm").read_text()


@pytest.mark.parametrize(("length", "works"), [(10, True), (60, False)])
def test_500_follow_ups_work_or_are_refused_before_anything_is_written(tmp_path, length, works):
    steps = (
        f"{n},{name},2026-03-02 0{at}:00"
        for n in range(500)
        for at, name in enumerate(["Open", "Done", f"x{n:0{length}}"])
    )
    lines = ["case,activity,time", *steps]
    if works:
        assert imported(tmp_path, lines, "--end", "Done")[0]["kpis"]["open_cases"] == 0
    else:
        assert "500 follow-ups" in refusal("import", written(tmp_path, lines), "-o", tmp_path / "p", "--end", "Done")
        assert not (tmp_path / "p").exists()


def test_cases_that_wait_at_the_commonest_last_activity_have_not_ended(tmp_path):
    def rows(case, day, *activities):
        return (f"{case},{name},{START + timedelta(days=day + 5 * at)}" for at, name in enumerate(activities))

    done = (row for case in range(20) for row in rows(case, case, "Open", "Waiting", "Sent"))
    waiting = (row for case in range(20, 50) for row in rows(case, 24, "Open", "Waiting"))
    assert imported(tmp_path, ["case,activity,time", *done, *waiting])[0]["kpis"]["open_cases"] == 30
