"""These tests follow a failing scenario through the window, from the edit that breaks it."""

import multiprocessing
import shutil
import subprocess
import sys

import pytest

from bamstudio.validation.problems import FAILED_TEST
from tests.support.folders import ROOT, replace_in


@pytest.fixture
def open_example(user, tmp_path):
    def open_it(name, scenario=""):
        folder = shutil.copytree(ROOT / "models" / name, tmp_path / name)
        if scenario:
            next(folder.glob("*.scenario.yaml")).write_text(scenario)
        user.session.tests.runs_in_all_modes = True
        user.open(folder)
        return folder

    return open_it


def status(user):
    return user.window.status_bar.tests.text()


ONE_TEST = """\
model: CashMachines.mm
tests:
  - name: paying out
    steps:
      - {send: Refilled, data: {machine: M1, cash: 5000}}
      - {send: Paid_Out, data: {machine: M1, amount: 300}}
      - {send: Refilled, data: {machine: M2, cash: 7000}}
      - {expect: Machine, key: M1, values: {cash: 4700}}
      - {send: Paid_Out, data: {machine: M1, amount: 100}}
"""


def test_a_failure_shows_everywhere_and_opens_on_the_canvas_beside_the_users_own_run(user, open_example):
    open_example("atm", ONE_TEST)
    window, simulation = user.window, user.window.simulation
    user.wait(lambda: status(user) == "1 test passes")
    user.press("Ctrl+2")
    user.send("Refilled", machine="Mine", cash="9")
    user.press("Ctrl+1")
    user.go_to("cash")
    user.place_cursor("cash - ")
    user.type("2 * ")
    assert status(user) == "Running the tests…"
    user.wait(lambda: status(user) == "1 test fails")
    assert window.status_bar.problems.text() == "The model is valid"
    table = user.mode.below.problems.table
    [problem] = table.rows
    assert (problem.message, problem.subject) == ("cash is 4400, not 4700. In the test “paying out”.", "cash")
    assert user.item("cash").row.failures == user.item("alerts").row.failures == (problem.message,)
    assert user.session.snapshot.can_run

    user.click_row(table, 0)
    panel, view = window.modes.failure, user.mode.flow.view
    user.wait(lambda: view.drawn and simulation.is_idle and simulation.snapshot.event_count == 3)
    assert simulation.snapshot.live.instance.label == "M1"
    assert [node.name for node in view.selected_nodes] == ["cash"]
    assert view.drawn.nodes[user.session.element].mark.note == "4,400, expected 4,700"
    user.click_button("Show the steps", panel)
    assert window.modes.tests.steps.table.position == 3

    user.press("Ctrl+1")
    window.modes.show_problems()
    user.click_row(table, 0, 4)
    user.press("Return")
    user.wait(lambda: status(user) == "1 test passes")
    assert (user.problems, user.item("cash").row.failures) == ([], ())
    user.click_button("Back to my run")
    user.settle()
    assert [given.data["machine"] for given in simulation.model_run.inputs] == ["Mine"]


def test_the_yaml_is_coloured_completed_and_marked_where_it_fails(user, open_example):
    open_example("atm", ONE_TEST)
    user.wait(lambda: status(user) == "1 test passes")
    user.click(user.window.status_bar.tests)
    mode = user.window.modes.tests
    user.click_tab(mode.editors, "YAML")
    source = mode.source
    source.setFocus()
    user.press("Ctrl+End")
    user.type("      - {expe")
    user.press("Return", "Return")
    user.type(", key: M1, val")
    user.press("Return")
    user.type("total_p")
    user.press("Return")
    user.type("1}")
    assert source.text.endswith("- {expect: Machine, key: M1, values: {total_paid: 1}}")
    user.wait(lambda: status(user) == "1 test fails")
    assert [mark[:2] for mark in source.underlines] == [(len(source.text) - 3, len(source.text) - 2)]
    assert source.messages_at(len(source.text) - 3) == ["total_paid is 400, not 1"]
    assert (
        len({part.format.foreground().color().name() for part in source.document().lastBlock().layout().formats()}) > 2
    )


def test_results_follow_the_cursor_in_the_yaml_and_never_move_it(user, open_example):
    open_example("atm")
    user.press("Ctrl+4")
    mode = user.window.modes.tests
    user.wait(lambda: mode.chosen)
    user.click_row(mode.results, 5)
    user.click_tab(mode.editors, "YAML")
    mode.source.setFocus()
    user.press("Ctrl+End")
    for keys, count in (("[", 1), ("Backspace", 6)):
        user.press(keys)
        user.wait(lambda: user.session.tests.is_current)
        assert (len(mode.results.rows), mode.chosen) == (count, mode.results.rows[-1])
        assert mode.source.offset == len(mode.source.text)


def test_an_edit_ends_a_run_that_would_never_end_and_python_waits_for_trust(user, open_example, tmp_path):
    folder = shutil.copytree(ROOT / "models" / "card-fraud", tmp_path / "fraud")
    started = tmp_path / "started"
    replace_in(folder / "agents.py", "\nclass ", f"\nopen({str(started)!r}, 'w')\nwhile True: pass\nclass ")
    user.session.tests.runs_in_all_modes = True
    user.open(folder)
    assert (status(user), user.session.tests.is_running) == ("Tests wait for your trust", False)
    user.session.trust()
    user.wait(started.exists)
    user.place_cursor("<monitor")
    user.type("<")
    user.wait(lambda: not multiprocessing.active_children())
    user.wait(lambda: status(user) == "Tests wait for the errors to be fixed")
    assert FAILED_TEST not in user.problems


def test_a_file_runs_again_only_if_it_or_its_log_or_the_model_has_changed(user, open_example):
    folder = open_example("atm", ONE_TEST)
    tests, summaries = user.session.tests, []
    tests.changed.connect(lambda: summaries.append(status(user)))
    user.session.add_tests(
        "log", "model: CashMachines.mm\ntests:\n- {name: log, steps: [feed: monday.jsonl, expect_events: []]}"
    )
    user.go_to("cash")
    user.wait(lambda: status(user) == "1 test fails")
    assert summaries[-2] == "1 test passes so far; those with logs are running…"
    fed = tests.results[1]
    for comment, is_same in (("# one", True), ("# two", False)):
        if not is_same:
            (folder / "monday.jsonl").write_text((folder / "monday.jsonl").read_text().partition("\n")[0])
        user.session.type_text(folder / "alerts.scenario.yaml", ONE_TEST + comment, comment)
        user.wait(lambda: tests.is_current and not tests.is_running)
        assert (tests.results[1] is fed) == is_same
    assert status(user) == "2 tests pass"
    shutil.copy(ROOT / "models" / "atm" / "monday.jsonl", folder)
    user.window.files.autosave.do_round()
    user.wait(lambda: status(user) == "1 test fails")


def test_a_look_at_the_tests_keeps_the_selection_and_leaves_marks_of_coverage_that_follow_them(user, open_example):
    folder = open_example("atm", ONE_TEST)
    session = user.session
    user.go_to("cash")
    user.press("Ctrl+4")
    user.wait(lambda: session.coverage)
    user.press("Ctrl+1")
    assert session.element.name == "cash"
    session.type_text(folder / "alerts.scenario.yaml", "[", None)
    user.wait(lambda: status(user) == "1 test fails")
    assert {seen for seen, _ in session.coverage.values()} == {0}


def test_the_window_starts_without_the_runner_of_scenarios():
    code = "import sys, bamstudio.ui.window; sys.exit('bamstudio.scenarios.runner' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_results_and_text_are_always_those_of_the_model_on_show(user, open_example):
    open_example("atm", ONE_TEST)
    session = user.session
    user.press("Ctrl+4")
    mode = user.window.modes.tests
    user.click_tab(mode.editors, "YAML")
    desk = open_example("service-desk") / "deadlines.scenario.yaml"
    user.press("Ctrl+4")
    assert ({row.file for row in mode.results.rows}, mode.source.text) == ({desk}, desk.read_text())
    user.press("Ctrl+W")
    user.wait(lambda: status(user) == "1 test passes")
    user.press("Ctrl+4")
    assert (mode.chosen.name, mode.source.text) == ("paying out", ONE_TEST)
    session.tests.run(is_afresh=True)
    user.press("Ctrl+W")
    assert (status(user), session.tests.results, session.tests.is_running) == ("", [], False)
