"""The window shows how things can happen, finds failures, and adds the tests that it writes to the project."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.support.models import inbound, metric, outbound, thing, trigger, write_model


@pytest.fixture
def model(tmp_path):
    members = (
        inbound("step"),
        metric("share", "integer", "100 idiv step/extendedData/n"),
        trigger("high", onEvent="step", when="step/extendedData/n > 40"),
        trigger("never", onEvent="step", when="key != key"),
        outbound("alert", "high"),
    )
    return write_model(tmp_path, thing(*members))


def shown(user):
    pane = user.window.modes.search
    user.wait(pane.save.isVisible)
    user.settle()
    return [pane.steps.item(row).text() for row in range(pane.steps.count())]


def chosen_test(user, name):
    """Wait until the Tests mode has chosen a test that passes, and whose name begins so."""
    modes = user.window.modes
    user.wait(lambda: modes.current is modes.tests and modes.tests.chosen and modes.tests.chosen.name.startswith(name))
    assert modes.tests.chosen.failure is None
    return modes.tests.chosen


def test_an_example_is_shown_beside_the_users_run_and_both_become_tests(user, model):
    user.open(model)
    modes, simulation, pane = user.window.modes, user.window.simulation, user.window.modes.search
    user.press("Ctrl+2")
    user.settle()
    user.send("Open", id="mine", text="Ann Smith")
    user.press("Ctrl+1")
    user.go_to("never")
    user.click_button("Show me how this can happen")
    user.wait(lambda: "no proof" in pane.message.text())
    assert simulation.snapshot.position == 1

    user.go_to("alert")
    user.press("Ctrl+Shift+H")
    assert [step.split()[2] for step in shown(user)] == ["Open", "Step"]
    assert "text" not in shown(user)[0]
    user.wait(lambda: simulation.snapshot.live and simulation.snapshot.live.instance)
    assert modes.model.flow.isVisible()
    assert simulation.snapshot.live.nodes[user.session.element.path].is_lit
    user.click_text(pane.steps, "1.")
    assert simulation.snapshot.alert_count == 0
    user.click(pane.save)
    file = chosen_test(user, "“alert” is emitted").file
    assert ("type: Alert" in user.session.snapshot.texts[file], file.exists()) == (True, False)
    user.press("Ctrl+S")
    assert file.exists()

    user.click_button("Back to my run")
    user.press("Ctrl+2")
    user.settle()
    assert (pane.isVisible(), [row.key for row in modes.simulate.instances.table.rows]) == (False, [["mine"]])
    user.click_row(modes.simulate.instances.table, 0)
    user.click_button("Make a test of this case")
    file = chosen_test(user, "Thing mine").file
    assert "Ann" not in user.session.snapshot.texts[file]
    user.press("Ctrl+Z")
    user.settle()
    assert file not in user.session.snapshot.scenario_files


def test_the_tests_mode_shows_what_is_untested_or_can_fail_and_writes_tests(user, model):
    user.open(model)
    user.press("Ctrl+4")
    mode = user.window.modes.tests
    untested, failures = mode.untested, mode.possible_failures
    user.wait(lambda: untested.table.rows)
    outcomes = [(element.id, outcome) for element, outcome in untested.table.rows]
    user.click_row(untested.table, outcomes.index(("step", "no instance matches")))
    assert len(shown(user)) == 1

    user.press("Ctrl+4")
    user.click(untested.start)
    user.wait(lambda: 0 < len(untested.table.rows) < 3)
    assert "what the model does now" in user.window.banner.text
    assert mode.results.rows
    assert not any(result.failure for result in mode.results.rows)

    user.click_tab(mode.below, "Possible failures")
    user.click(failures.start)
    user.wait(lambda: failures.table.rows)
    assert failures.table.rows[0].text.startswith("Division by zero")
    user.click_row(failures.table, 0, 2)
    QTest.keyClick(failures.table, Qt.Key.Key_Return)
    assert "n 0" in shown(user)[-1]
    assert (user.session.element.id, user.window.simulation.snapshot.failure_count) == ("share", 1)
    user.set("Name", "part")
    user.wait(lambda: "has changed since" in failures.status.text())
    assert "has changed since" in user.window.modes.search.message.text()
