"""Follows docs/tutorial.md, with the page open beside the work."""

import shlex

from PySide6.QtWidgets import QLabel

from tests.support import tutorial
from tests.support.commands import bamstudio
from tests.support.manual import DOCS, command_lines


def shows(widget, words):
    return any(words in label.text() and label.isVisible() for label in widget.findChildren(QLabel))


def test_from_an_empty_folder_to_a_tested_model(user, tmp_path, monkeypatch):
    window = user.window
    user.click_button("Tutorial")
    tutorial.build(user, tmp_path)
    assert user.mode.source.text == "", "the XML was never needed"
    assert window.top_bar.run_button.isVisible()

    tutorial.try_it(user)
    assert [(alert.type, alert.data["key"]) for alert in window.modes.simulate.alerts.rows] == [("Rule_Violated", "T1")]
    user.click_button("Dashboard")
    user.wait(lambda: shows(window.modes.dashboard, "50%"))

    tutorial.keep_it_as_a_test(user)
    user.wait(lambda: shows(window.modes.tests, "1 passed, 0 failed"))
    tutorial.break_it(user)
    user.wait(lambda: shows(window.modes.tests, "Expected these outbound events: Rule_Violated"))
    user.press("Ctrl+Z")
    user.wait(lambda: shows(window.modes.tests, "1 passed, 0 failed"))

    monkeypatch.chdir(tmp_path)
    [line] = command_lines(DOCS / "tutorial.md")
    assert bamstudio(*shlex.split(line)[1:]).stdout.endswith("1 passed, 0 failed\n")
    assert (
        "customer: Acme, replies: 0, closed_in_time/verdict: violated"
        in (tmp_path / "slow-tickets.scenario.yaml").read_text()
    )
