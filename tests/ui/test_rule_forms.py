import pytest
from PySide6.QtWidgets import QApplication

from tests.support import models as m
from tests.support.rule_forms import add_rule, blank, choose, counts, options, sentence, write

FIELDS = {"id": "string", "activity": "string", "priority": "string"}
STEPS = {
    "T-1": ("High", {"Opened": "09:00", "Resolved": "09:30"}),
    "T-2": ("High", {"Opened": "09:00", "Waiting": "09:20", "Resolved": "12:00"}),
    "T-3": ("Low", {"Opened": "09:00", "Resolved": "12:00"}),
    "T-4": ("Low", {"Opened": "09:00", "Withdrawn": "09:10"}),
    "T-5": ("Low", {"Opened": "11:45"}),
}
COLD_CHAIN = """\
{"type": "Loaded", "time": "2026-06-01T06:00:00Z", "data": {"shipment": "S-1", "carrier": "rail", "limit": 5.5}}
{"type": "Reading", "time": "2026-06-01T06:10:00Z", "data": {"shipment": "S-1", "temperature": 7.5}}
{"type": "Reading", "time": "2026-06-01T06:30:00Z", "data": {"shipment": "S-1", "temperature": 4.5}}
"""
RESOLVED = m.role("until", "step", "step/extendedData/activity = 'Resolved'")


@pytest.fixture
def open_desk(user, tmp_path):
    """Open a project with five tickets in its log, at the form of the rule `reply` or else of the context."""

    def open_one(*rules, more="", has_log=True, log_name="tickets.csv"):
        values = (m.metric(name, "string", f"step/extendedData/{name}") for name in ("activity", "priority"))
        context = m.context("Ticket", m.inbound("step", creates=True), m.key("step/extendedData/id"), *values, *rules)
        m.write_model(tmp_path, context, fields=FIELDS, more=more)
        rows = [
            f"Step,2026-01-05T{time}:00Z,{ticket},{activity},{priority}"
            for ticket, (priority, steps) in STEPS.items()
            for activity, time in steps.items()
        ]
        if log_name:
            (tmp_path / log_name).write_text("\n".join(["type,time,id,activity,priority", *rows]))
        if has_log:
            (tmp_path / "logs.yaml").write_text("version: 1\nlogs: [tickets.csv]\n")
        user.open(tmp_path)
        user.press("Ctrl+1")
        user.go_to("reply" if rules else "Ticket")

    return open_one


def reply(**attributes):
    return m.rule("promise", "reply", RESOLVED, **{"within": m.minutes(60)} | attributes)


def test_a_promise_is_filled_in_from_the_log_and_shows_what_it_gives(user, open_desk):
    open_desk()
    add_rule(user, "Promise", "reply")
    assert blank(user, "Until").property("faulty")
    assert "Complete the rule" in user.form.results.status.text()
    assert options(user, "Until")[:2] == [("Opened", "5 events"), ("Resolved", "3 events")]
    choose(user, "Until", "Resolved")
    write(user, "Within", "1 h")
    assert counts(user) == ["1 kept", "3 violated", "1 pending", "0 cancelled"]
    choose(user, "Cancelled by", "Withdrawn")
    choose(user, "Paused while", "activity")
    user.click_text(blank(user, "Paused while: compared with").list, "Waiting")
    assert counts(user) == ["2 kept", "1 violated", "1 pending", "1 cancelled"]
    assert user.form.results.share.text() == "66.7% kept: 2 of 3 cases."
    choose(user, "Target", "95%")
    assert 'target="0.95"' in user.text
    assert sentence(user) == [
        "[Resolved] within [1 h] of (the start of the case)",
        "paused while [activity] [is] [Waiting]",
        "cancelled by [Withdrawn] and checked [once for each case]",
        "counting [all time] with (no warning)",
        "to be kept in at least [95%] of cases",
    ]


def test_the_keyboard_alone_fills_in_a_promise_with_one_undo_step_for_each_blank(user, open_desk):
    open_desk()
    add_rule(user, "Promise", "reply")
    user.wait(lambda: not user.mode.form.logs.counts.is_reading)
    texts = [user.text]
    user.press("Tab")
    for typed, tabs in (("res", 1), ("withd", 2), ("2 working days", 1), ("open", 1)):
        user.type(typed)
        user.press(*["Tab"] * tabs)
        texts.append(user.text)
    assert sentence(user)[0] == "[Resolved] or [Withdrawn] within [2 working days] of [Opened]"
    assert user.problems == []
    for text in reversed(texts[:-1]):
        user.press("Ctrl+Z")
        assert user.text == text


def test_a_limit_becomes_a_table_by_priority(user, open_desk):
    open_desk(reply())
    choose(user, "Within", "a time by priority")
    user.type("15 min")
    write(user, "Limit for Low", "4 h")
    assert sentence(user)[1:4] == ["for [High] [15 min]", "for [Low] [4 h]", "for (any other) [1 h]"]
    assert counts(user) == ["1 kept", "2 violated", "2 pending", "0 cancelled"]
    write(user, "Add a row for priority", "Urgent")
    choose(user, "Row 1: priority", "Remove the row")
    assert sentence(user)[1:4] == ["for [Low] [4 h]", "for [Urgent] [1 h]", "for (any other) [1 h]"]


def test_the_figures_are_marked_stale_from_the_first_keystroke(user, open_desk):
    open_desk(reply())
    assert counts(user)[0] == "1 kept"
    user.click(blank(user, "Within"))
    user.type("5 h")
    assert "PT5H" in user.text
    assert user.form.results.status.text().startswith("Out of date.")
    assert counts(user)[0] == "3 kept"
    assert user.form.results.status.text() == "10 events"
    assert (blank(user, "Within").hasFocus(), blank(user, "Within").text()) == (True, "5 h")


def test_a_case_opens_in_the_simulator(user, open_desk):
    open_desk(reply())
    counts(user)
    user.click_button("T-3", user.form.results)
    mode = user.window.modes.simulate
    user.wait(lambda: [row.key for row in mode.instances.table.chosen] == [["T-3"]])
    user.settle()
    assert user.window.simulation.snapshot.focus.values["reply/verdict"] == "violated"
    assert user.window.simulation.view.question.member == "reply/verdict"


def test_without_a_log_the_form_offers_to_add_one(user, open_desk, tmp_path):
    open_desk(reply(), has_log=False)
    assert "no log" in user.form.results.status.text()
    user.with_file(lambda: user.click_button("Add an event log…"), tmp_path / "tickets.csv")
    assert counts(user)[:2] == ["1 kept", "3 violated"]


def test_without_a_log_the_form_offers_the_sample(user, open_desk):
    open_desk(reply(), has_log=False)
    user.click_button("Try it on tickets.csv")
    assert counts(user)[:2] == ["1 kept", "3 violated"]
    assert user.form.results.title.text() == "In the simulation"
    assert user.mode.form.focused is None


def test_text_that_is_no_time_is_refused_at_its_blank_and_changes_nothing(user, open_desk):
    open_desk(reply())
    before = user.text
    write(user, "Within", "5 mangoes")
    assert "not a duration" in user.form.sentence.lines["main"].problems.text()
    assert (user.text, blank(user, "Within").property("faulty")) == (before, True)
    user.press("Escape")
    assert (blank(user, "Within").text(), user.form.sentence.lines["main"].problems.text()) == ("1 h", "")


def test_a_problem_shows_at_its_blank_and_the_list_of_problems_leads_there(user, open_desk):
    open_desk(reply(warnAt="3"))
    assert "between 0 and 1" in user.form.sentence.lines["counting"].problems.text()
    user.session.reveal(user.session.snapshot.errors[0])
    assert blank(user, "Warn at").hasFocus()
    user.type("80")
    assert user.problems == []


def test_a_parameter_is_changed_in_place_and_the_form_says_so(user, open_desk):
    parameter = m.tag("bs:parameter", id="allowed", type="xsd:duration", value="PT1H")
    other = m.rule("heartbeat", "alive", m.role("on", "step"), every="allowed")
    open_desk(reply(within="allowed"), other, more=parameter)
    before = user.text
    write(user, "Within", "2 h")
    assert user.text == before.replace("PT1H", "PT2H")
    assert user.form.sentence.lines["main"].note.text().endswith("changes the parameter, also for alive.")


def test_a_parameter_for_working_time_is_in_working_days_on_the_form_of_the_model_too(user, open_desk):
    parameter = m.tag("bs:parameter", id="allowed", type="xsd:duration", value="PT40H")
    open_desk(reply(within="allowed", calendar="Office"), more=m.calendar() + parameter)
    user.go_to("M")
    assert user.editor("Value").control.text() == "5 working days"
    user.set("Value", "3 days")
    user.go_to("reply")
    user.settle()
    assert blank(user, "Within").text() == "3 working days"


def test_an_expression_can_be_typed_instead_and_a_complex_one_is_shown(user, open_desk):
    open_desk(reply(paused="starts-with(activity, 'Wait')"))
    [editor] = user.form.sentence.expressions.values()
    user.fill(editor.control, "activity = 'Waiting'")
    user.settle()
    assert editor.hasFocus()
    choose(user, "Paused while", "Choose from lists again")
    assert sentence(user)[1] == "paused while [activity] [is] [Waiting]"
    choose(user, "Within", "Type an expression")
    user.type(" * 2")
    assert user.problems == []
    assert "within=\"duration('PT1H') * 2\"" in user.text


def test_a_role_gets_a_condition_and_is_removed_by_clearing_it(user, open_desk):
    open_desk(reply())
    choose(user, "Until", "Only if…")
    user.type("prio")
    user.press("Return")
    user.type("Low")
    user.press("Return")
    assert sentence(user)[0].startswith("[Resolved] if [priority] [is] [Low] within")
    assert counts(user)[0] == "0 kept"
    user.click(blank(user, "Until"))
    user.press("Delete", "Return")
    assert sentence(user)[0].startswith("(what must happen…) within")


@pytest.mark.parametrize(
    ("entry", "choices", "typed", "first_line", "violated"),
    [
        (
            "Sustained",
            {"Condition": "activity"},
            {"Condition: compared with": "Waiting"},
            "Never [activity] [is] [Waiting] for longer than [15 min]",
            1,
        ),
        ("Heartbeat", {}, {"At least every": "2 h"}, "[step] at least every [2 h]", 4),
        (
            "Requirement",
            {"On": "Resolved", "After": "Waiting"},
            {},
            "[Resolved] only after [Waiting] within (any time)",
            2,
        ),
        (
            "Prohibition",
            {"On": "Resolved", "After": "Opened"},
            {"Within": "1 h"},
            "Never [Resolved] after [Opened] within [1 h]",
            1,
        ),
        ("At-Most", {"On": "step"}, {"At most": "2"}, "[step] at most [2] times within (the whole case)", 1),
    ],
)
def test_each_other_kind_is_a_sentence(user, open_desk, entry, choices, typed, first_line, violated):
    open_desk()
    add_rule(user, entry, "checked")
    for name, label in choices.items():
        choose(user, name, label)
    for name, text in typed.items():
        write(user, name, text)
    assert sentence(user)[0] == first_line
    assert counts(user) == [f"{5 - violated} kept", f"{violated} violated"]


@pytest.mark.parametrize(("keys", "written"), [(["Return"], "Waiting"), (["Down", "Return"], "wait")])
def test_a_few_letters_find_a_text_of_the_log_or_stand_as_typed(user, open_desk, keys, written):
    open_desk(reply(paused="activity = 'Opened'"))
    options(user, "Paused while: compared with")
    user.type("wait")
    user.press(*keys)
    assert f"activity = '{written}'" in user.text
    user.press("Ctrl+Z")
    assert sentence(user)[1] == "paused while [activity] [is] [Opened]"


def test_a_long_sentence_wraps_within_the_form(user, open_desk):
    open_desk(reply(paused=" or ".join(f"activity = '{'long ' * count}'" for count in (1, 9, 90))))
    QApplication.processEvents()
    view = user.mode.form.viewport()
    blanks = user.form.sentence.blanks.values()
    assert all(field.mapTo(view, field.rect().topRight()).x() < view.width() for field in blanks)
    assert len({field.y() for field in user.form.sentence.lines["paused while"].row.items}) > 1


def test_a_control_keeps_its_condition_on_the_same_line(user, open_desk):
    open_desk(reply(), m.counter("steps", incrementedWhen="step"))
    user.go_to("steps")
    QApplication.processEvents()
    assert user.editor("When").y() == user.editor("Only if").y()
    user.set("Only if", "priority = 'High'")
    assert "bs:if=\"priority = 'High'\"" in user.text


def test_a_cold_chain_monitor_is_built_from_lists_and_a_few_names(user, tmp_path):
    def add(kind, name):
        user.menu("Add", kind)
        user.type(name)
        user.settle()

    def add_metric(name, source):
        add("Metric", name)
        user.select("Type", "string" if name == "carrier" else "decimal")
        user.enter("Set to")
        user.complete(source.rpartition("/")[2][:4], source)

    user.with_file(lambda: user.menu("File", "New Model"), tmp_path / "Cold")
    user.press("Alt+1", "F2")
    user.type("Shipment")
    user.go_to("key")
    user.set("Name", "shipment")

    def paste_samples(dialog):
        user.click(dialog.sample)
        dialog.sample.insertPlainText(COLD_CHAIN)
        user.wait(dialog.confirm.isEnabled)
        user.click_button("Define", dialog)

    user.with_dialog(lambda: user.menu("Add", "Event Type from a Sample"), paste_samples)
    for name in ("Loaded", "Reading"):
        add("Inbound Event", name.lower())
        user.select("Event type", name)
        user.click_button("Correlate by shipment")
    add_metric("carrier", "loaded/extendedData/carrier")
    add_metric("limit", "loaded/extendedData/limit")
    add_metric("temperature", "reading/extendedData/temperature")
    add_metric("highest", "reading/extendedData/temperature")
    user.select("Keeps", "The highest")
    add("Stopwatch", "time above")
    user.set("Runs while", "temperature gt limit")
    add_rule(user, "Sustained", "too warm")
    choose(user, "Condition", "temperature")
    choose(user, "Condition: compared with", "limit")
    assert sentence(user)[0] == "Never [temperature] [is above] [limit] for longer than [15 min]"
    add_rule(user, "Heartbeat", "silent")
    choose(user, "On", "reading")
    assert user.problems == []
    assert len(user.session.element.context.children) == 10

    (log := tmp_path / "day.jsonl").write_text(COLD_CHAIN)
    user.with_file(lambda: user.click_button("Add an event log…"), log)
    assert counts(user) == ["1 kept", "0 violated"]
    user.go_to("too warm")
    assert counts(user) == ["0 kept", "1 violated"]
