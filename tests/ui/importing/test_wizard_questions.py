import json
import threading
from functools import partial

import polars as pl
import pytest

from bamstudio.importing.logs import unknown_log
from bamstudio.project.formats.log_list import log_list
from tests.support.commands import bamstudio
from tests.support.logs_in_window import choose_zone, finish, played, tiles

HEADER = "case,activity,time"
ROWS = [
    "1,Opened,2026-03-02 09:00",
    "1,Closed,2026-03-02 11:00",
    "2,Opened,2026-03-03 09:00",
    "2,Closed,2026-03-04 09:00",
]


def write(path, *lines):
    path.write_text("\n".join(lines))
    return path


def import_(user, logs, *steps):
    def go_through(wizard):
        for step in steps:
            step(wizard)
        finish(user, wizard)

    user.with_dialog(partial(user.drop, user.window.welcome, *logs), go_through)


def roles(wizard):
    return [picker.currentText() for picker in wizard.columns.pickers.values()]


def listed(user):
    model = user.session.model.path
    return [log.path.relative_to(model.parent).as_posix() for log in log_list(model).logs]


def test_overlapping_files_are_chosen_together_and_kept_as_copies(user, tmp_path):
    logs = write(tmp_path / "desk-1.csv", HEADER, *ROWS[:3]), write(tmp_path / "desk-2.csv", HEADER, *ROWS[1:])

    def go_through(wizard):
        user.wait(wizard.next.isEnabled)
        assert wizard.columns.findings.text().startswith("4 events in 2 cases")
        finish(user, wizard)

    user.with_dialog(lambda: user.click_button("Start from an event log…"), user.naming(*logs), go_through)
    assert (tiles(user)["Cases"], tiles(user)["Open cases"]) == ("2", "0")
    assert user.session.model.path == tmp_path / "desk monitor/desk.mm"
    assert listed(user) == ["logs/desk-1.csv", "logs/desk-2.csv"]
    assert user.window.status_bar.account.text() == "6 rows read: 4 used, 2 repeated"


def test_without_copies_the_logs_are_listed_where_they_are(user, tmp_path):
    log = write(tmp_path / "desk.csv", HEADER, *ROWS)

    def keep_no_copy(wizard):
        for _ in range(4):
            user.wait(wizard.next.isEnabled)
            user.click(wizard.next)
        user.click(wizard.place.keeps_log)

    import_(user, [log], keep_no_copy)
    assert tiles(user)["Cases"] == "2"
    assert "../desk.csv" in (tmp_path / "desk monitor/logs.yaml").read_text()
    assert not (tmp_path / "desk monitor/logs").exists()


def test_a_dropped_folder_of_parquet_files_keeps_the_columns_in_its_names(user, tmp_path):
    for day, rows in (("mon", ROWS[:2]), ("tue", ROWS[2:])):
        (folder := tmp_path / f"desk/day={day}").mkdir(parents=True)
        pl.read_csv("\n".join([HEADER, *rows]).encode()).write_parquet(folder / "part-0.parquet")
    (tmp_path / "desk/_SUCCESS").touch()
    import_(user, [tmp_path / "desk"])
    assert (tiles(user)["Cases"], listed(user)) == ("2", ["logs/desk"])
    assert {event.data["day"] for event in played(user).events if event.data} == {"mon", "tue"}


def test_the_object_type_is_asked_for_with_the_figures_of_each(user, tmp_path):
    events = {
        "1": ("Place", "09", ["o1", "i1", "i2"]),
        "2": ("Place", "10", ["o2", "i3"]),
        "3": ("Ship", "12", ["o1", "o2", "i1", "i2", "i3"]),
    }
    content = {
        "ocel:events": {
            id_: {"ocel:activity": name, "ocel:timestamp": f"2026-03-02T{hour}:00:00Z", "ocel:omap": objects}
            for id_, (name, hour, objects) in events.items()
        },
        "ocel:objects": {id_: {"ocel:type": "order" if id_[0] == "o" else "item"} for id_ in events["3"][2]},
    }

    def answer(wizard):
        doubt = wizard.columns.doubt
        user.wait(doubt.isVisible)
        figures = {row.column.rpartition(":")[2]: row[1:] for row in doubt.candidates.rows}
        assert figures == {"order": (2, 2, 2), "item": (3, 2, 2)}
        user.qtbot.wait(100)
        assert not wizard.next.isEnabled()
        user.click_text(doubt.candidates, "order")
        user.wait(wizard.next.isEnabled)
        assert (doubt.isVisible(), roles(wizard)[0]) == (False, "order (object type)")

    import_(user, [write(tmp_path / "shop.jsonocel", json.dumps(content))], answer)
    assert tiles(user)["Cases"] == "2"


def test_the_object_types_of_a_table_have_their_activities_counted(user, tmp_path):
    rows = "2026-03-02 09:00,Place,['o1'],['i1']", "2026-03-02 10:00,Ship,['o1'],['i2']"
    log = write(tmp_path / "shop.csv", "time,activity,ocel:type:order,ocel:type:item", *rows)

    def answer(wizard):
        doubt = wizard.columns.doubt
        user.wait(doubt.isVisible)
        assert [row[1:] for row in doubt.candidates.rows] == [(1, 2, 2), (2, 1, 2)]
        user.click_text(doubt.candidates, "order")

    import_(user, [log], answer)


def test_a_time_in_doubt_is_asked_for(user, tmp_path):
    rows = (f"{row},{row.rpartition(',')[2].replace('-03-', '-05-')}" for row in ROWS)
    log = write(tmp_path / "desk.csv", "case,activity,alpha,beta", *rows)

    def answer(wizard):
        user.wait(wizard.columns.doubt.isVisible)
        assert "holds the time" in wizard.columns.doubt.question.text()
        assert not wizard.next.isEnabled()
        user.pick(wizard.columns.pickers["Time"], "beta")

    import_(user, [log], answer)
    assert str(played(user).clock.date()) == "2026-05-04"


def test_starts_are_offered_and_give_working_times(user, tmp_path):
    rows = "1,Check,2026-03-02 09:00,2026-03-02 10:00", "1,Repair,2026-03-02 11:00,2026-03-02 14:00"
    log = write(tmp_path / "shop.csv", "case,activity,start,end", *rows)

    def choose(wizard):
        user.wait(wizard.next.isEnabled)
        assert roles(wizard) == ["case", "activity", "end", "start", "None"]
        for start, offered in (("None", []), ("start", ["Check", "Repair"])):
            user.pick(wizard.columns.pickers["Start"], start)
            for _ in range(2):
                user.wait(wizard.next.isEnabled)
                user.click(wizard.next)
            worked = wizard.measures.worked
            listed = [worked.topLevelItem(row).text(0) for row in range(worked.topLevelItemCount())]
            assert (worked.isVisible(), listed, worked.chosen) == (bool(offered), offered, offered[:1])
            for _ in range(0 if offered else 2):
                user.click_button("Back", wizard)
        for activity in offered:
            user.click_text(worked, activity)
            user.press("Space")

    import_(user, [log], choose)
    assert [value for title, value in tiles(user).items() if "orking" in title] == ["3 h"]


def test_a_lifecycle_column_can_be_turned_off(user, tmp_path):
    rows = (f"{row},{transition}" for row in ROWS for transition in ("start", "complete"))
    log = write(tmp_path / "desk.csv", f"{HEADER},lifecycle", *rows)

    def choose(wizard):
        user.wait(wizard.next.isEnabled)
        assert (roles(wizard)[4], wizard.columns.project.survey.activities["Opened"]) == ("lifecycle", 2)
        user.pick(wizard.columns.pickers["Lifecycle"], "None")
        user.wait(wizard.next.isEnabled)
        assert (roles(wizard)[4], wizard.columns.project.survey.activities["Opened"]) == ("None", 4)

    import_(user, [log], choose)


@pytest.mark.parametrize(("offset", "is_asked"), [("", True), ("-03:00", False)])
def test_the_zone_fits_the_offsets_or_is_asked_for(user, tmp_path, offset, is_asked):
    log = write(tmp_path / "desk.csv", HEADER, *(f"{row}:00{offset}" for row in ROWS))

    def answer(wizard):
        user.wait(wizard.next.isEnabled)
        zone = wizard.columns.zone
        assert (zone.field.isVisible(), "In which were they written?" in zone.note.text()) == (True, is_asked)
        if is_asked:
            assert zone.field.text() == str(zone.suggestion)
            choose_zone(user, wizard, "sao_p")

    import_(user, [log], answer)
    played(user)
    assert user.window.modes.dashboard.clock_bar.clock.text() == ("2026-03-04 09:00:00 America/Sao_Paulo")


def test_far_times_can_be_accepted(user, tmp_path):
    rows = (f"{case},{row[2:]}" for case in range(60) for row in ROWS[:2])
    log = write(tmp_path / "desk.csv", HEADER, *rows, "old,Opened,1999-01-01 09:00")

    def accept(wizard):
        user.wait(wizard.columns.far_times.isVisible)
        assert "in 60 cases" in wizard.columns.findings.text()
        assert "--" not in wizard.columns.findings.text()
        user.click(wizard.columns.far_times)

    import_(user, [log], accept)
    assert tiles(user)["Cases"] == "61"
    assert bamstudio("run", tmp_path / "desk monitor").exit_code == 0


def test_the_log_is_loaded_once_and_never_on_the_thread_of_the_window(user, tmp_path, monkeypatch):
    threads, sample_of = [], unknown_log.sample_of
    monkeypatch.setattr(
        unknown_log, "sample_of", lambda *given: threads.append(threading.current_thread()) or sample_of(*given)
    )

    def type_a_format(wizard):
        user.wait(wizard.next.isEnabled)
        user.click_button("How the file is written", wizard)
        user.fill(wizard.columns.spellings["time_format"], "%Y-%m-%d %H:%M")

    import_(user, [write(tmp_path / "desk.csv", HEADER, *ROWS)], type_a_format)
    assert len(threads) == 1
    assert threads[0] is not threading.main_thread()


def test_the_wizard_asks_about_a_column_that_may_be_a_plan(user, tmp_path):
    rows = "a,2026-03-02 09:00,2026-03-02 11:00,2026-03-09 09:00", "b,2026-03-03 09:00,,2026-03-20 10:00"

    def look(wizard):
        steps = wizard.columns.steps
        user.wait(steps.doubt.isVisible)
        assert "whether Review is a step too, or only a plan. If it is a step, tick it above." in steps.doubt.text()
        assert steps.chosen == ("Opened", "Closed")

    import_(user, [write(tmp_path / "log.csv", "Number,Opened,Closed,Review", *rows)], look)
