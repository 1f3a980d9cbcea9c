import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from bamstudio.ui.kit.theme import colours_of
from bamstudio.ui.simulator.preview import PreviewDialog
from tests.support.commands import bamstudio
from tests.support.exports import written
from tests.support.folders import ROOT
from tests.support.logs_in_window import choose_zone, finish, load, tiles
from tests.support.rule_forms import add_rule, choose, counts, sentence, write


def test_from_the_helpdesk_log_to_its_dashboard(user, shared, tmp_path):
    log = shutil.copy(shared / "cases/helpdesk/helpdesk.csv", tmp_path)

    def go_through(wizard):
        user.wait(wizard.next.isEnabled)
        assert [each.currentText() for each in wizard.columns.pickers.values()] == [
            "CaseID",
            "ActivityID",
            "CompleteTimestamp",
            "None",
            "None",
        ]
        user.click(wizard.next)
        assert "Activity 6 ends every case, but also occurs earlier in 326." in wizard.ending.advice.text
        assert "586 more events would follow" in wizard.ending.advice.text
        user.fill(wizard.ending.days.lineEdit(), "0")
        assert "would count 346 cases too many" in wizard.ending.advice.text
        user.click_button("Keep them open for 42 days", wizard)
        finish(user, wizard)

    user.with_dialog(lambda: user.click_button("Start from an event log…"), user.naming(log), go_through)
    shown = tiles(user)
    assert (shown["Cases"], shown["Mean duration in days"], user.problems) == ("3,804", "8.8", [])
    assert bamstudio("test", tmp_path / "helpdesk monitor").exit_code == 0


def test_a_promise_in_working_time_on_a_log_with_doubtful_dates(user, tmp_path):
    log = tmp_path / "desk.csv"
    rows = [
        "1,in,06/03/2026 16:00",
        "1,out,09/03/2026 11:00",
        "2,in,09/03/2026 09:00",
        "2,out,09/03/2026 13:01",
        "3,in,09/03/2026 13:00",
    ]
    log.write_text("\n".join(["id,step,when", *rows]))

    def go_through(wizard):
        user.wait(lambda: "ambiguous" in wizard.obstacle.text())
        assert not wizard.next.isEnabled()
        user.fill(wizard.columns.spellings["time_format"], "%d/%m/%Y %H:%M")
        user.wait(wizard.next.isEnabled)
        for _ in range(3):
            user.click(wizard.next)
        user.click_button("Add a promise", wizard)
        [card] = wizard.promises.cards
        user.fill(card.limit, "soon")
        assert not wizard.next.isEnabled()
        user.fill(card.limit, "4 h")
        assert card.outcome.text().startswith("Of 3 cases, 0 met it and 2 were late.")
        user.click(card.working)
        assert card.outcome.text().startswith("Of 3 cases, 1 met it and 1 was late.")
        finish(user, wizard)

    user.with_dialog(lambda: user.window.imports.from_logs([log]), go_through)
    shown = tiles(user)
    assert [shown[each] for each in ("Share of out in time", "Out missed", "Out pending")] == ["50%", "1", "1"]


def test_working_days_holidays_a_pause_and_limits_by_priority_show_in_the_preview_and_the_run(user, tmp_path):
    rows = [
        "1,Opened,2026-01-05 09:00,High",
        "1,Solved,2026-01-05 12:00,",
        "2,Opened,2026-01-05 09:00,Low",
        "2,Waiting,2026-01-05 10:00,",
        "2,Resumed,2026-01-20 10:00,",
        "2,Solved,2026-01-21 10:00,",
        "3,Opened,2026-01-05 09:00,Low",
        "3,Solved,2026-01-12 09:30,",
    ]
    (log := tmp_path / "desk.csv").write_text("\n".join(["ticket,activity,time,priority", *rows]))

    def go_through(wizard):
        user.wait(wizard.next.isEnabled)
        for _ in range(3):
            user.click(wizard.next)
        user.click_button("Add a promise", wizard)
        page = wizard.promises
        [card] = page.cards
        user.pick(card.activity, "Solved")
        user.fill(card.limit, "5 working days")
        assert (card.working.isChecked(), card.outcome.text()[-9:]) == (True, "(1 of 3).")
        user.fill(card.limit, "5 days")
        assert card.outcome.text().endswith("(1 of 3).")
        user.pick(page.country, "Germany")
        user.pick(page.region, "Bayern")
        assert card.outcome.text().endswith("(2 of 3).")
        user.pick(card.pausing.column, "The latest activity")
        [waiting] = card.pausing.values.findItems("Waiting", Qt.MatchFlag.MatchExactly)
        card.pausing.values.setCurrentItem(waiting)
        QTest.keyClick(card.pausing.values, Qt.Key.Key_Space)
        assert card.outcome.text().endswith("(3 of 3).")
        user.pick(card.limits.column, "priority")
        user.fill(card.limits.fields["High"], "2 x")
        assert not wizard.next.isEnabled()
        user.fill(card.limits.fields["High"], "2 h")
        assert card.outcome.text().endswith("In time: 66.7% (2 of 3).")
        finish(user, wizard)

    user.with_dialog(lambda: user.window.imports.from_logs([log]), go_through)
    assert (tiles(user)["Solved in time"], user.problems, user.text.count("<bs:promise")) == ("66.7%", [], 1)


def test_a_deadline_is_listed_explained_and_follows_its_calendar(user, tmp_path):
    user.open(shutil.copytree(ROOT / "tests/benchmarks/hand_built_desk", tmp_path / "desk"))
    user.press("Ctrl+2")
    mode = user.window.modes.simulate
    user.fill(mode.advancing.line, "2099-03-06 16:30")
    user.press("Return")
    user.send("Opened", ticket="T1", priority="urgent")
    user.click_tab(mode.results, "Due")
    assert (str(mode.deadlines.rows[0].time), mode.deadlines.rows[0].what) == (
        "2099-03-09 09:30:00+01:00",
        "reply is overdue",
    )
    user.click_row(mode.deadlines, 0)
    user.settle()
    assert "Its deadline is 2099-03-09 09:30:00" in [each.text for each in mode.inspector.answer.remarks]

    user.press("Ctrl+1")
    user.go_to("Office")
    user.click_button("Sat")
    user.set("Id", "Desk_hours")
    assert (user.problems, user.text.count("Desk_hours")) == ([], 3)
    user.press("Ctrl+2")
    user.settle()
    assert str(mode.deadlines.rows[0].time) == "2099-03-07 09:30:00+01:00"


def small_log(tmp_path):
    rows = [
        "1,in,2026-03-02 09:00,a",
        "1,out,2026-03-02 11:00,b",
        "2,in,2026-03-03 09:00,a",
        "2,out,2026-03-03 10:00,b",
    ]
    (log := tmp_path / "desk.csv").write_text("\n".join(["id,step,when,team", *rows]))
    return log


def test_a_wrong_spelling_is_named_and_cannot_be_got_round(user, tmp_path):
    def go_through(wizard):
        user.click_button("How the file is written", wizard)
        fields = {**wizard.columns.spellings, "zone": wizard.columns.zone.field}
        for name, text, label in [
            ("time_format", "%Y-%m-%d %H:%M:%M", "Time format"),
            ("time_format", "%Q", "Time format"),
            ("time_format", "dd/MM/yyyy", "Time format"),
            ("encoding", "hex", "Encoding"),
            ("zone", "Berlinn", "Time zone"),
        ]:
            user.wait(wizard.next.isEnabled)
            user.fill(fields[name], text)
            user.pick(wizard.columns.pickers["Case"], "id")
            assert wizard.obstacle.text().startswith(f"{label}: ")
            assert not wizard.next.isEnabled()
            user.fill(fields[name], " ")
        user.click_button("Cancel", wizard)

    user.with_dialog(lambda: user.window.imports.from_logs([small_log(tmp_path)]), go_through)


def test_going_back_keeps_every_choice_that_still_applies(user, tmp_path):
    def go(wizard, button, pages):
        for _ in range(pages):
            user.wait(lambda: wizard.columns.project)
            user.click_button(button, wizard)

    def go_through(wizard):
        go(wizard, "Next", 2)
        user.click_button("Add a time between two activities", wizard)
        go(wizard, "Next", 1)
        user.click_button("Add a promise", wizard)
        user.fill(wizard.promises.cards[0].limit, "2 d 30 min")
        user.click(wizard.promises.cards[0].working)
        user.fill(wizard.promises.opens, "9")
        go(wizard, "Back", 3)
        choose_zone(user, wizard, "Europe/Berlin")
        user.pick(wizard.columns.pickers["Case"], "id")
        go(wizard, "Next", 3)
        assert (wizard.promises.opens.text(), wizard.next.isEnabled()) == ("9", False)
        user.fill(wizard.promises.opens, "08:00")
        plan = wizard.columns.project.plan
        assert list(map(plan.wording, plan.promises)) == ["out within 18 h 30 min of working time from the start"]
        assert (plan.intervals, plan.week.zone) == ([("", "out")], "Europe/Berlin")

        go(wizard, "Back", 3)
        user.pick(wizard.columns.pickers["Activity"], "team")
        go(wizard, "Next", 3)
        plan = wizard.columns.project.plan
        assert (plan.ends, plan.intervals, plan.kept_columns, wizard.promises.cards) == (["b"], [], [], [])
        user.click_button("Cancel", wizard)

    user.with_dialog(lambda: user.window.imports.from_logs([small_log(tmp_path)]), go_through)


def test_an_unticked_box_in_a_list_shows_in_the_dark_theme(user, tmp_path):
    def go_through(wizard):
        user.wait(wizard.next.isEnabled)
        user.click(wizard.next)
        ends = wizard.ending.ends
        row, picture = ends.visualItemRect(ends.topLevelItem(1)), ends.viewport().grab().toImage()
        assert colours_of("dark")["disabled"] in {picture.pixelColor(x, row.center().y()).name() for x in range(20)}
        user.click_button("Cancel", wizard)

    user.menu("View", "Dark Theme")
    user.with_dialog(lambda: user.window.imports.from_logs([small_log(tmp_path)]), go_through)


def test_misses_are_shown_by_team_under_a_limit_that_can_change_and_for_the_next_file(user, tmp_path):
    def go_through(wizard):
        user.wait(wizard.next.isEnabled)
        user.press("F1")
        assert "event log" in wizard.help.toPlainText()
        for _ in range(3):
            user.click(wizard.next)
        user.click_button("Add a promise", wizard)
        user.fill(wizard.promises.cards[0].limit, "90 min")
        finish(user, wizard)

    log = small_log(tmp_path)
    log.write_text(log.read_text().replace("10:00,b", "10:00,c"))
    user.with_dialog(lambda: user.window.imports.from_logs([log]), go_through)
    assert (tiles(user)["Out missed"], tiles(user)["Mean time to out"]) == ("1", "1 h 30 min")
    mode = user.window.modes.dashboard
    cards = {each.title.text(): each for each in mode.board.cards}
    assert [each.toPlainText() for each in cards["Out in time: share kept by team"].view.figures] == ["0%", "100%"]

    assert (mode.parameters.picker.currentText(), mode.parameters.field.text()) == ("limit for out", "1 h 30 min")
    user.click_button("Open its form")
    user.press("Ctrl+A")
    user.type("PT3H")
    user.press("Ctrl+S", "Ctrl+3")
    assert tiles(user)["Out missed"] == "0"
    assert bamstudio("test", tmp_path / "desk monitor").exit_code == 0

    log.write_text("id,step,when,team\n3,in,2026-04-01 09:00,a")  # The project has a copy of what it held before.
    load(user, "Add it to the project", log)
    assert tiles(user)["Cases"] == "3"
    load(user, "Show it on its own", log)
    assert tiles(user)["Cases"] == "1"
    load(user, "Show all logs of the project")
    assert tiles(user)["Cases"] == "3"


@pytest.mark.parametrize("stages", [["complete"], ["schedule", "complete"]])
def test_a_promise_is_changed_and_another_is_added_in_the_form_and_the_dashboard_shows_both(user, tmp_path, stages):
    steps = {"1": ("High", {"Opened": 1, "Asked": 2, "Solved": 4}), "2": ("Low", {"Opened": 1, "Solved": 8})}
    rows = (
        f"{ticket},{activity},2026-01-05 0{hour if stage == 'complete' else 1}:00,{priority},{stage}"
        for ticket, (priority, hours) in steps.items()
        for activity, hour in hours.items()
        for stage in stages
    )
    log = written(tmp_path, ["ticket,activity,time,priority,lifecycle", *rows])
    options = "--within Solved PT6H Opened --limit Solved priority High PT2H --pause Solved activity Asked"
    lifecycle = "--lifecycle-column", "lifecycle" * (len(stages) > 1)
    assert bamstudio("import", log, "-o", tmp_path / "p", *options.split(), *lifecycle).exit_code == 0
    user.open(tmp_path / "p")
    user.press("Ctrl+1")
    user.go_to("Solved in time")
    assert sentence(user)[:4] == [
        "[Solved] within [a time by last priority] of [Opened]",
        "for [High] [2 h]",
        "for (any other) [6 h]",
        "paused while [last activity] [is] [Asked]",
    ]
    assert counts(user)[:2] == ["1 kept", "1 violated"]
    write(user, "Limit for any other", "7 h")
    assert counts(user)[:2] == ["2 kept", "0 violated"]
    add_rule(user, "Promise", "asked soon")
    choose(user, "Until", "Asked")
    write(user, "Within", "30 min")
    assert (counts(user)[:2], user.problems) == (["0 kept", "2 violated"], [])
    user.press("Ctrl+3")
    assert tiles(user)["Solved missed"] == "0"
    leading = user.window.modes.dashboard.board.cards[:2]
    assert [(card.title.text(), card.view.value.text()) for card in leading] == [
        ("Solved in time", "100%"),
        ("Asked soon", "0%"),
    ]


def test_a_sheet_with_one_row_for_each_ticket(user, tmp_path):
    log = tmp_path / "desk.csv"
    rows = "1,A,2026-01-05,2026-01-06,2026-01-08", "2,A,2026-01-06,2026-01-07,"
    log.write_text("\n".join(["Ticket,Team,Opened,Assigned,Closed", *rows]))

    def go_through(wizard):
        user.wait(lambda: wizard.columns.findings.text().startswith("5 events in 2 cases"))
        user.click(wizard.columns.steps.boxes["Assigned"])
        user.wait(lambda: wizard.columns.findings.text().startswith("3 events in 2 cases"))
        finish(user, wizard)

    user.with_dialog(lambda: user.click_button("Start from an event log…"), user.naming(log), go_through)
    shown = tiles(user)
    assert (shown["Cases"], shown["Open cases"]) == ("2", "1")
    preview = PreviewDialog(user.window, log, user.session.snapshot.project)
    assert [each.data["Step_name"] for each in preview.events.rows] == ["Opened", "Closed", "Opened"]
