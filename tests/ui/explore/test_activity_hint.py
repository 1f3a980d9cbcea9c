"""This test explores a project that an earlier release imported, whose context names no activity."""

import shutil

from tests.support.folders import ROOT
from tests.support.logs_in_window import played


def test_one_click_tells_the_activities_apart_and_closes_the_cases(user, tmp_path):
    user.open(shutil.copytree(ROOT / "tests/importing/logs/released_project", tmp_path / "desk"))
    user.window.simulation.set_speed(None)
    user.press("Ctrl+6", "F5")
    played(user)
    mode = user.window.modes.explore
    before = mode.map.canvas.drawing.map
    assert [activity.name for activity in before.activities] == ["step"]
    user.click_button("Take the activity from activity", mode)
    user.wait(lambda: mode.map.canvas.drawing and mode.map.canvas.drawing.map != before)
    after = mode.map.canvas.drawing.map
    assert "Survey" in [activity.name for activity in after.activities]
    assert after.totals.open_cases < before.totals.open_cases
    assert mode.activity_hint.isHidden()
