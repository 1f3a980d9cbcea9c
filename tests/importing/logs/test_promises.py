"""Each promise becomes one rule, which judges cases as the plan says and as the wizard's preview predicts."""

import json
import random
import shutil
from collections import Counter
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.importing.logs.column_roles import guess_roles
from bamstudio.importing.logs.new_project import NewProject
from bamstudio.importing.logs.plan import START, Early, ImportPlan, LimitTable, Missing, Pause, Promise
from bamstudio.importing.logs.promise_preview import Outcome, previews
from bamstudio.importing.logs.sample import sample_of
from bamstudio.importing.logs.survey_reader import survey
from bamstudio.model import kinds, rule_kinds
from bamstudio.project.loading import load_project
from tests.support.commands import as_json, bamstudio, refusal
from tests.support.examples import examples
from tests.support.exports import imported, written

HOUR = timedelta(hours=1)
FRIDAY = datetime(2026, 1, 9, tzinfo=UTC)
PAUSES = [None, Pause("", ("C", "A")), Pause("", ("E",)), Pause("state", ("won't", "wait"))]
TABLES = [None, LimitTable("priority", (("high", 2 * HOUR), ("low", 20 * HOUR)))]


def random_cases(seed):
    """Return cases whose rows are a time, an activity, a priority and a state. Any of the last three may be blank."""
    chance = random.Random(seed)

    def row(hour):
        priority, state = (
            chance.choice(["high", "low", "mid", "", ""]),
            chance.choice(["won't", "wait", "go", "go", ""]),
        )
        return FRIDAY + hour * HOUR, chance.choice([*"AABBCE", ""]), priority, state

    def case():
        first = chance.randrange(90)
        return list(map(row, sorted(first + chance.randrange(50) for _ in range(chance.randint(1, 6)))))

    return [case() for _ in range(60)]


def project_for(folder, cases, plan):
    rows = (
        ",".join([f"c{number}", time.isoformat(), *cells]) for number, case in enumerate(cases) for time, *cells in case
    )
    file = EventFile(log := written(folder, ["case,time,activity,priority,state", *rows]))
    sample = sample_of(file, ReadOptions())
    roles = guess_roles(sample, ReadOptions(), "case", "activity", "time").roles
    found = survey([file], sample, roles, ReadOptions())
    model = NewProject(sample, roles, ReadOptions(), found, plan).write(folder / "p")
    assert as_json("validate", model) == {"problems": []}
    assert bamstudio("test", model.parent).exit_code == 0
    return found, as_json("run", model, log)


def plainly(case, promise, end):
    """Return a case's verdict, by going through it hour by hour."""
    names = [activity for _, activity, *_ in case]
    if promise.after and promise.after not in names:
        return None
    start = names.index(promise.after) if promise.after else 0
    if "B" in names[:start] and promise.when_early is not Early.WAIT:
        return "met" if promise.when_early is Early.MET else "cancelled"
    hours, latest, time = 0, {}, case[0][0]
    limits = dict(promise.limit_table.limits) if promise.limit_table else {}
    while time <= end:
        for position, (at, activity, priority, state) in enumerate(case):
            if at == time:
                cells = {"": activity, "priority": priority, "state": state}
                latest |= {column: cell for column, cell in cells.items() if cell}
                if hours * HOUR > limits.get(latest.get("priority"), promise.limit):
                    return "violated"
                if activity == "B" and position >= start:
                    return "met"
        is_paused = promise.pause and latest.get(promise.pause.column) in promise.pause.values
        is_closed = promise.in_working_time and not (time.weekday() < 5 and 9 <= time.hour < 17)
        hours += case[start][0] <= time < end and not is_paused and not is_closed
        if hours * HOUR > limits.get(latest.get("priority"), promise.limit):
            return "violated"
        time += HOUR
    return "pending"


def promises_about(activity, starts):
    return st.builds(
        Promise,
        st.just(activity),
        st.sampled_from(starts),
        st.sampled_from([8 * HOUR, 30 * HOUR]),
        st.booleans(),
        st.sampled_from(Missing),
        st.sampled_from(Early),
        st.sampled_from(PAUSES),
        st.sampled_from(TABLES),
    )


@settings(max_examples=examples(24), phases=[Phase.generate])
@given(promises_about("B", [START, "A"]), st.integers(0, 999))
def test_the_model_judges_each_case_as_its_plan_says(tmp_path_factory, promise, seed):
    cases, plan = (
        random_cases(seed),
        ImportPlan("Log", ["E"], 365, True, ["A"], [], [("A", "B"), (START, "C")], [promise]),
    )
    found, result = project_for(tmp_path_factory.mktemp("import"), cases, plan)
    verdicts = {instance["key"][0]: instance["values"]["B_in_time/verdict"] for instance in result["instances"]}
    assert verdicts == {f"c{number}": plainly(case, promise, found.end) for number, case in enumerate(cases)}


@settings(max_examples=examples(24), phases=[Phase.generate])
@given(
    promises_about("B", [START, "A", "E"]),
    promises_about("C", ["A", "B"]),
    st.sampled_from([0, 1, 2, 365]),
    st.integers(0, 999),
)
def test_the_preview_agrees_with_the_run_also_where_cases_are_closed(tmp_path_factory, first, second, days_open, seed):
    plan = ImportPlan("Log", ["E"], days_open, promises=[first, second])
    found, result = project_for(tmp_path_factory.mktemp("import"), random_cases(seed), plan)
    for preview in previews(plan, found):
        name, counts = preview.promise.activity, preview.outcomes
        assert result["rules"][f"{name}_in_time"] == {
            "met": counts[Outcome.MET],
            "violated": counts[Outcome.LATE] + counts[Outcome.MISSING],
            "pending": counts[Outcome.PENDING],
            "cancelled": counts[Outcome.LEFT_OUT],
        }
        share = Decimal(counts[Outcome.MET]) / preview.counted_cases if preview.counted_cases else None
        assert result["kpis"][f"share_of_{name}_in_time"] == pytest.approx(share)
        assert result["kpis"][f"{name}_missed"] == preview.counted_cases - counts[Outcome.MET]


@pytest.mark.parametrize("days_open", [0, 1])
def test_the_cases_that_closing_splits_are_predicted(tmp_path, days_open):
    cases = random_cases(days_open)
    found, result = project_for(tmp_path, cases, ImportPlan("Log", ["E"], days_open))
    assert result["kpis"]["cases"] == len(cases) + found.ending(["E"], days_open).split_off > len(cases)


TICKETS = [
    "ticket,activity,time,Priority,cost",
    "1,Opened,2026-01-05 09:00,High,1.5",
    "1,Solved,2026-01-05 12:00,,",
    "2,Opened,2026-01-05 09:00,Low,",
    "2,Waiting,2026-01-05 10:00,,",
    "2,Resumed,2026-01-20 10:00,,",
    "2,Solved,2026-01-21 10:00,,",
    "3,Opened,2026-01-05 09:00,Low,",
    "3,Solved,2026-01-12 09:30,,",
]
SOLVED = "--within", "Solved", "5 working days", "Opened"


@pytest.mark.parametrize(
    ("options", "verdicts"),
    [
        ((), "met violated violated"),
        (("--working-hours", "Mon-Thu", "08:00", "12:00"), "met violated met"),
        (("--holidays", "DE"), "met violated violated"),
        (("--holidays", "de-BY"), "met violated met"),
        (("--pause", "Solved", "", "waiting"), "met met violated"),
        (("--pause", "Solved", "activity", "Waiting"), "met met violated"),
        (("--pause", "solved", "priority", "Low"), "met met met"),
        (
            ("--limit", "Solved", "priority", "High", "2 h", "--limit", "Solved", "Priority", "Low", "6 days"),
            "violated violated met",
        ),
    ],
)
def test_the_command_takes_working_days_pauses_and_limits(tmp_path, options, verdicts):
    state, said = imported(tmp_path, TICKETS, *SOLVED, *options)
    by_key = {case["key"][0]: case["values"]["Solved_in_time/verdict"] for case in state["instances"]}
    assert " ".join(by_key[key] for key in "123") == verdicts
    assert f"Solved within 5 working days from Opened: Of 3 cases, {verdicts.count('met')} met it" in said


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--within", "Solved", "soon", ""), "'soon' is not a duration"),
        (("--within", "Solved", "", ""), "Write the limit as in"),
        (("--within", "Solved", "P9000000D", ""), "cannot be used"),
        (
            ("--within", "Solved", "1 d", "", "--working-hours", "Mon", "9:00", "12:00"),
            "needs a promise in working time",
        ),
        ((*SOLVED, "--working-hours", "Mon", "9", "12:00"), "'9' is not a time of day"),
        ((*SOLVED, "--holidays", "Narnia"), "The working time is not valid"),
        ((*SOLVED, "--pause", "Solve", "", "Waiting"), "Did you mean 'Solved'"),
        ((*SOLVED, "--pause", "Solved", "", "Waitin"), "Did you mean 'Waiting'"),
        ((*SOLVED, "--pause", "Solved", "Prio", "Low"), "There is no column 'Prio'"),
        ((*SOLVED, "--pause", "Solved", "ticket", "1"), "has another role"),
        ((*SOLVED, "--pause", "Solved", "cost", "1.5"), "holds quantities"),
        ((*SOLVED, "--pause", "Solved", "", "Waiting", "--pause", "Solved", "Priority", "Low"), "the same column"),
        ((*SOLVED, "--limit", "Solved", "Priority", "Hig", "1 h"), "Did you mean 'High'"),
        ((*SOLVED, "--limit", "Solved", "", "Waiting", "1 h"), "other than that of the activity"),
        ((*SOLVED, *("--limit", "Solved", "Priority", "Low", "1 h") * 2), "names a value twice"),
        (
            ("--within", "Solved", "1 d", "", "--limit", "Solved", "Priority", "Low", "1 working day"),
            "its --within is not",
        ),
        (("--measure-work", "Solved"), "does not say when 'Solved' starts"),
    ],
)
def test_a_wrong_option_is_explained_and_nothing_is_written(tmp_path, options, words):
    assert words in refusal("import", written(tmp_path, TICKETS), "-o", tmp_path / "p", *options)
    assert not (tmp_path / "p").exists()


@pytest.mark.parametrize("value", ["it's <b>&", 'two\n"lines"', "tab\tand  blanks", "007", "日本"])
def test_any_text_can_choose_a_limit_or_a_pause(tmp_path, value):
    cell = '"' + value.replace('"', '""') + '"'
    lines = [line.replace("Low", cell) for line in TICKETS]
    for folder, options in (
        ("a", ("--limit", "Solved", "Priority", value, "99 d")),
        ("b", ("--pause", "Solved", "Priority", value)),
    ):
        (tmp_path / folder).mkdir()
        state, said = imported(tmp_path / folder, lines, *SOLVED, *options)
        assert (state["kpis"]["share_of_Solved_in_time"], "(3 of 3)" in said) == (1, True)


def test_a_pause_that_no_expression_can_hold_is_refused(tmp_path):
    log = written(tmp_path, [line.replace("Low", value := "x" * 30_000) for line in TICKETS])
    assert "Choose fewer" in refusal(
        "import", log, "-o", tmp_path / "p", *SOLVED, "--pause", "Solved", "Priority", value
    )
    assert not (tmp_path / "p").exists()


def test_the_mean_time_is_of_the_cases_in_which_the_activity_came(tmp_path):
    state, _ = imported(tmp_path, TICKETS, "--within", "Waiting", "PT30M", "Opened")
    assert (state["kpis"]["Waiting_missed"], state["kpis"]["mean_time_to_Waiting"]) == (3, "PT1H")


def test_working_time_is_from_each_start_to_its_completion_and_from_nothing_else(tmp_path):
    stages = ["start", "schedule", "complete", "complete", "start", "start", "complete", "start", "schedule"]
    rows = [f"a,Repair,2026-01-05 0{hour}:00,{stage}" for hour, stage in enumerate(stages)]
    state, _ = imported(tmp_path, ["case,activity,time,lifecycle", *rows, "b,Test,2026-01-05 09:00,complete"])
    assert state["kpis"]["mean_working_time_of_Repair"] == "PT3H"


def test_follow_ups_are_told_apart_whatever_their_names(tmp_path):
    follow_ups = {"a": ["x_y", "x_y"], "b": ["x-y"], "c": ["x-y", "x%"], "d": []}
    rows = (
        f"{case},{activity},2026-01-05 0{hour}:00"
        for case, own in follow_ups.items()
        for hour, activity in enumerate(["Open", "Done", *own])
    )
    state, _ = imported(tmp_path, ["case,activity,time", *rows], "--end", "Done")
    assert Counter(count for name, count in state["kpis"].items() if "after_the_end" in name) == {1: 2, 2: 1}


@pytest.mark.parametrize(
    ("log", "first", "second"),
    [
        ("logs/incidents.csv", ("Resolved", "5 working days", ""), ("Closed", "P7D", "Resolved")),
        (
            "logs/receipt.csv",
            ("T02 Check confirmation of receipt", "P1D", ""),
            ("T04 Determine confirmation of receipt", "P2D", ""),
        ),
        ("logs/repair.xes.gz", ("Analyze Defect", "PT5M", "Register"), ("Test Repair", "PT1H", "Register")),
        ("logs/bpic2012.xes.gz", ("A_ACCEPTED", "P1D", "A_SUBMITTED"), ("W_Nabellen offertes", "P7D", "O_SENT")),
        ("cases/helpdesk/helpdesk.csv", ("8", "1 working day", ""), ("6", "5 working days", "")),
    ],
)
def test_a_model_with_two_promises_has_at_most_15_elements(shared, tmp_path, log, first, second):
    assert bamstudio("import", shared / log, "-o", tmp_path, "--within", *first, "--within", *second).exit_code == 0
    model = load_project(next(tmp_path.glob("*.mm"))).model
    [context] = model.of_kind(kinds.CONTEXT)
    # The context and the calendar count, and so do the metrics of the case's and the activity's columns.
    others = [element for element in context.children if element.id == "last_activity" or element.id[:5] != "last_"]
    assert len([context, *others, *model.of_kind(kinds.CALENDAR)]) <= 15
    assert len(context.of_kind(rule_kinds.PROMISE)) == 2


def test_a_project_that_the_released_wizard_wrote_runs_as_it_did(tmp_path):
    project = shutil.copytree(Path(__file__).with_name("released_project"), tmp_path / "desk")
    assert as_json("validate", project) == {"problems": []}
    assert bamstudio("test", project).stdout.endswith("3 passed, 0 failed\n")
    result = as_json("run", project, project / "desk.csv")
    released = json.loads(Path(__file__).with_name("released_result.json").read_text(), parse_float=Decimal)
    assert {name: result[name] for name in released} == released
    assert bamstudio("run", project, project / "desk.csv", "--report", tmp_path / "report.html").exit_code == 0
