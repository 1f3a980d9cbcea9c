import json
import shutil
from functools import partial

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QLabel

from bamstudio.project.formats.log_list import log_list
from tests.support.commands import bamstudio
from tests.support.folders import replace_in
from tests.support.logs_in_window import choose_zone, finish, load, played, tiles

JANUARY = """case,activity,time
1,Opened,2026-01-05 09:00
1,Closed,2026-01-05 11:00
2,Opened,2026-01-31 23:30
"""
FEBRUARY = """case,activity,time,team
2,Opened,2026-01-31 23:30,a
2,Escalated,2026-02-01 09:00,a
2,Closed,2026-02-02 09:00,a
3,Opened,2026-02-03 09:00,b
"""


@pytest.fixture
def desk(tmp_path):
    """Return a project that lists January's log, beside which February's lies."""
    (tmp_path / "january.csv").write_text(JANUARY)
    (tmp_path / "february.csv").write_text(FEBRUARY)
    options = "--end", "Closed", "--timezone", "America/Sao_Paulo"
    assert bamstudio("import", tmp_path / "january.csv", "-o", tmp_path / "desk", *options).exit_code == 0
    return tmp_path / "desk"


def cases(user):
    shown = tiles(user)
    return shown["Cases"], shown["Open cases"]


def listed(model):
    return [log.path.name for log in log_list(model).logs]


def notes(user, log):
    def texts():
        item = user.item(log)
        return [item.child(at).text(0) for at in range(item.childCount())]

    user.press("Ctrl+1")
    user.wait(lambda: texts() != ["Reading…"])
    return texts()


def right_click(user, name):
    user.go_to(name)
    viewport = user.mode.navigator.viewport()
    at = user.mode.navigator.visualItemRect(user.item(name)).center()
    QApplication.sendEvent(viewport, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, viewport.mapToGlobal(at)))


def account_lines(user):
    button = user.window.status_bar.account
    user.click(button)
    lines = [label.text() for label in button.details.findChildren(QLabel) if label.isVisible() and label.text()]
    user.press("Escape")
    assert button.details.isHidden()
    return lines


def refills(path, *minutes):
    events = (
        {"type": "Refilled", "time": f"2026-04-01T09:{minute:02}:00Z", "data": {"machine": "A", "cash": 9000 + minute}}
        for minute in minutes
    )
    path.write_text("".join(f"{json.dumps(event)}\n" for event in events))
    return path


def test_a_project_opens_on_its_figures_and_lists_its_logs_in_its_zone(user, desk):
    user.open(desk)
    assert cases(user) == ("2", "1")
    assert user.window.modes.current is user.window.modes.dashboard
    assert user.window.status_bar.account.text() == "3 rows read, all used"
    assert notes(user, "january.csv") == ["2026-01-05 to 2026-01-31", "3 events, 2 cases"]


def test_a_project_without_a_list_waits_for_run(user, example):
    user.open(example)
    assert (user.window.modes.current, user.window.simulation.model_run.worker) == (user.mode, None)
    assert not user.window.status_bar.account.isVisible()


def test_a_dropped_log_is_added_described_saved_and_undone(user, open_window, desk):
    user.open(desk)
    user.drop(user.window.modes.dashboard, desk.with_name("february.csv"))
    assert cases(user) == ("3", "1")
    assert user.window.banner.text == (
        "Added february.csv: 3 new events, 1 new case, and 1 case already known. 1 row repeats another, and counts "
        "once. New activities: Escalated. New columns: team."
    )
    model = user.session.model.path
    assert (listed(model), user.window.isWindowModified()) == (["january.csv", "february.csv"], False)
    user.click_button("Undo", user.window.banner)
    assert (cases(user), listed(model)) == (("2", "1"), ["january.csv"])

    for _ in range(2):
        user.with_file(lambda: user.menu("Add", "Event Log"), desk.with_name("february.csv"))
        assert cases(user) == ("3", "1")
    assert user.window.banner.text == "The project has february.csv already."
    again = open_window()
    again.open(desk)
    assert cases(again) == ("3", "1")


def test_logs_are_added_and_removed_in_the_navigator(user, desk):
    user.open(desk)
    user.press("Ctrl+1")
    right_click(user, "Logs")
    user.with_file(lambda: user.choose(user.window.log_menu, "Event Log"), desk.with_name("february.csv"))
    assert notes(user, "february.csv") == ["2026-01-31 to 2026-02-03", "4 events, 2 cases"]
    right_click(user, "january.csv")
    user.choose(user.window.log_menu, "Remove Log")
    assert played(user).event_count == 4
    user.window.activateWindow()
    user.go_to("february.csv")
    user.press("Del")
    user.settle()
    assert (listed(user.session.model.path), user.window.simulation.snapshot.event_count) == ([], 0)
    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+3")
    assert cases(user) == ("3", "1")
    assert desk.with_name("january.csv").read_text() == JANUARY


def test_a_missing_log_is_an_error_and_gives_no_partial_figures(user, desk):
    (desk / "logs.yaml").write_text("logs:\n  - ../january.csv\n  - ../march.csv\n")
    result = bamstudio("validate", desk)
    assert result.exit_code == 1
    assert "logs.yaml:3" in result.stdout
    user.open(desk)
    assert (user.problems, notes(user, "march.csv")) == (["CWMMV5072E"], ["Missing"])
    assert not user.item("march.csv").icon(1).isNull()
    user.press("Ctrl+3")
    user.settle()
    assert user.window.modes.dashboard.notice.text == "logs.yaml:3: The log ../march.csv is missing."
    assert user.window.simulation.snapshot.event_count == 0
    desk.with_name("march.csv").write_text(FEBRUARY)
    assert (cases(user), user.problems) == (("3", "1"), [])


def test_the_figures_follow_a_changed_log_and_a_changed_zone(user, desk):
    user.open(desk)
    assert str(played(user).clock) == "2026-01-31 23:30:00-03:00"
    replace_in(user.session.model.path, "America/Sao_Paulo", "Asia/Tokyo")
    user.wait(lambda: str(user.window.simulation.snapshot.clock) == "2026-01-31 23:30:00+09:00")
    desk.with_name("january.csv").write_text(f"{JANUARY}9,Opened,2026-02-01 09:00\n")
    user.wait(lambda: tiles(user)["Cases"] == "3")
    assert notes(user, "january.csv") == ["2026-01-05 to 2026-02-01", "4 events, 3 cases"]


@pytest.mark.parametrize("text", ["id,step,when\n1,in,2026-01-01\n", "case,activity,time\n1,Bake,2026-01-01\n"])
def test_a_log_of_another_kind_starts_a_project_if_dropped_and_is_not_added_unasked(user, desk, text):
    (other := desk.with_name("other.csv")).write_text(text)
    user.open(desk)
    titles = []
    user.with_dialog(partial(user.drop, user.window.modes, other), lambda dialog: titles.append(dialog.windowTitle()))
    assert titles == ["New project from other.csv"]
    load(user, "Add it to the project", other)
    assert user.window.banner.text.endswith("Nothing was added.")
    assert (cases(user), listed(user.session.model.path)) == (("2", "1"), ["january.csv"])


@pytest.mark.parametrize(
    ("answer", "saved", "count"), [("Count equal rows once", "once", 8), ("Count every row", "all", 12)]
)
def test_a_partial_overlap_is_asked_about_and_the_answer_saved(user, example, tmp_path_factory, answer, saved, count):
    folder = tmp_path_factory.mktemp("servers")
    logs = refills(folder / "a.jsonl", 1, 2, 3, 5, 7, 8), refills(folder / "b.jsonl", 1, 2, 4, 6, 7, 8)
    user.open(example)
    user.press("Ctrl+3")
    load(user, "Add it to the project", *logs)
    assert "not clear whether those are the same events" in user.window.banner.text
    assert not example.with_name("logs.yaml").exists()
    user.click_button(answer)
    assert (played(user).event_count, log_list(example).repeats) == (count, saved)

    example.with_name("logs.yaml").write_text(f"logs: [{logs[0]}, {logs[1]}]")
    user.wait(lambda: "not clear" in user.window.modes.dashboard.notice.text)
    user.click_button(answer)
    assert (played(user).event_count, log_list(example).repeats) == (count, saved)


def test_files_that_the_simulator_plays_are_read_as_one_log(user, example):
    refills(example.with_name("a.jsonl"), 1, 2, 3)
    refills(example.with_name("b.jsonl"), 2, 3, 4)
    user.open(example)
    user.press("Ctrl+2")
    mode = user.window.modes.simulate
    user.pick(mode.clock_bar.speed, "Full speed")
    user.click_tab(mode.sources, "File")
    for name in ("a.jsonl", "a.jsonl"):
        user.click_button(name)
        assert played(user).event_count == 3
    assert "a.jsonl already" in mode.notice.text
    user.click_tab(mode.sources, "Send")
    user.send("Refilled", machine="B", cash=1)
    user.click_tab(mode.sources, "File")
    user.click_button("b.jsonl")
    assert played(user).event_count == 5
    assert user.window.status_bar.account.text() == "7 rows read: 5 used, 2 repeated"


def test_a_sample_on_show_becomes_the_first_log(user, example, tmp_path_factory):
    user.open(example)
    user.press("Ctrl+3")
    user.settle()
    user.click_button("Replay monday.jsonl")
    played(user)
    load(user, "Add it to the project", shutil.copy(example.with_name("monday.jsonl"), tmp_path_factory.mktemp("copy")))
    assert played(user).account[:2] == (1014 - played(user).account.unused, 1014)
    assert listed(example) == ["monday.jsonl", "monday.jsonl"]


def test_the_account_is_that_of_run_and_offers_to_accept_far_times(user, desk):
    rows = [f"{case},Opened,2026-02-03 09:00" for case in range(10, 130)]
    odd = ",Opened,2026-02-03 09:00", "7,Opened,soon", "8,Opened,1999-01-01 09:00", "2,Opened,2026-01-31 23:30"
    (log := desk.with_name("odd.csv")).write_text("\n".join(["case,activity,time", *rows, *odd]))
    user.open(desk)
    played(user)
    board, button = user.window.modes.dashboard.board, user.window.status_bar.account
    place = board.mapTo(user.window, QPoint()), board.size()
    load(user, "Add it to the project", log)
    user.click_button("Dismiss")
    played(user)
    assert (button.text(), button.property("role")) == (
        "127 rows read: 123 used, 1 repeated, 2 failed, 1 unused",
        "error-status",
    )
    assert (board.mapTo(user.window, QPoint()), board.size()) == place
    printed = bamstudio("run", desk)
    *shown, far_times = account_lines(user)
    assert (len(shown), "over ten years" in far_times) == (5, True)
    assert "--" not in "".join(shown)
    for line in shown:
        assert line.partition(". Here")[0] in (printed.stdout + printed.stderr).replace(f"{desk.parent}/", "")

    user.press("Ctrl+2")
    user.click(button)
    user.click_button("Accept the far times", button.details)
    assert played(user).account[:4] == (124, 1, 1, 1)
    assert log_list(user.session.model.path).accepts_far_times
    user.window.modes.simulate.timeline.slider.setValue(1)
    user.settle()
    assert user.window.simulation.snapshot.account.used == 1


def test_the_account_says_when_the_figures_are_partial(user, example):
    user.open(example)
    user.press("F5")
    button = user.window.status_bar.account
    user.wait(button.isVisible)
    user.press("F6")
    user.settle()
    assert button.text().endswith(f"; {user.window.simulation.snapshot.waiting_count:,} still to come")


def test_a_copy_of_the_project_finds_its_logs(user, desk, tmp_path):
    (elsewhere := tmp_path / "far/away").mkdir(parents=True)
    (desk / "logs").mkdir()
    (desk / "logs/february.csv").write_text(FEBRUARY)
    (desk / "logs.yaml").write_text("logs: [../january.csv, logs]")
    user.open(desk)
    user.with_file(lambda: user.menu("File", "Save a Copy of the Project"), elsewhere)
    assert (user.session.model.path.parent, cases(user)) == (elsewhere, ("3", "1"))
    assert log_list(user.session.model.path).files() == [tmp_path / "january.csv", elsewhere / "logs/february.csv"]


def test_a_folder_takes_the_place_of_its_files_and_is_followed_at_any_depth(user, desk):
    (folder := desk.with_name("exports") / "2026").mkdir(parents=True)
    shutil.move(desk.with_name("january.csv"), folder)
    (folder / "february.csv").write_text(FEBRUARY)
    (desk / "logs.yaml").write_text("logs: [../exports/2026/january.csv]")
    user.open(desk)
    user.drop(user.window.modes, folder.parent)
    assert (cases(user), listed(user.session.model.path)) == (("3", "1"), ["exports"])
    assert "3 new events, 1 new case, and 1 case already known. 1 row repeats" in user.window.banner.text
    (folder / "february.csv").write_text(f"{FEBRUARY}4,Opened,2026-02-04 09:00,b\n")
    user.wait(lambda: tiles(user)["Cases"] == "4")


def test_the_figures_follow_the_mapping_of_the_columns(user, desk):
    user.open(desk)
    assert str(played(user).clock) == "2026-01-31 23:30:00-03:00"
    replace_in(desk / "columns.yaml", "time_column:", "timezone: UTC\n  time_column:")
    user.wait(lambda: str(user.window.simulation.snapshot.clock) == "2026-01-31 20:30:00-03:00")


def test_the_incidents_in_two_overlapping_parts(user, open_window, shared, tmp_path):
    header, *rows = (shared / "logs/incidents.csv").read_text().splitlines()
    position = header.split(",").index("sys_updated_at")

    def day(row):
        day, month, year = map(int, row.split(",")[position].split()[0].split("-"))
        return year, month, day

    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    first.write_text("\n".join([header, *(row for row in rows if day(row) < (2016, 3, 8))]))
    second.write_text("\n".join([header, *(row for row in rows if day(row) > (2016, 3, 2))]))

    def go_through(wizard):
        user.wait(wizard.next.isEnabled)
        choose_zone(user, wizard, "America/Sao_Paulo")
        finish(user, wizard)

    user.with_dialog(partial(user.drop, user.window.welcome, first), go_through)
    user.drop(user.window.modes, second)
    assert played(user).account.used == 5998
    first.unlink()
    second.unlink()
    again = open_window()
    again.open(tmp_path / "first monitor")
    assert (cases(again), str(played(again).zone)) == (("890", "0"), "America/Sao_Paulo")
