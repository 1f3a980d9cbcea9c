from datetime import timedelta
from decimal import Decimal

import pytest

from bamstudio.editing.edit import Place
from bamstudio.editing.edits.copy_paste import duplicate
from bamstudio.editing.edits.field_changes import change_field
from bamstudio.editing.edits.structure import add_child, move
from bamstudio.editing.edits.typed_durations import as_shown
from bamstudio.editing.flow.links import link_choices
from bamstudio.editing.rules import settings
from bamstudio.editing.rules.conditions import (
    Comparison,
    Condition,
    Name,
    first_comparison,
    read_condition,
    suitable_tests,
)
from bamstudio.editing.rules.limit_edits import NEW_CALENDAR, LimitEditor
from bamstudio.editing.rules.log_values import ActivityFields, LogValues, count_values
from bamstudio.editing.rules.operands import operands_of, typed_constant
from bamstudio.editing.rules.roles import choose_source, read_role
from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.sentences.rule_roles import role_text
from tests.support import models as m

FIELDS = {"id": "string", "activity": "string", "stage": "string", "amount": "decimal"}
VALUES = {"n": "integer", "x": "decimal", "flag": "boolean", "own": "duration", "day": "date", "at": "dateTime"}
TABLE = "if (status = 'High') then duration('PT2H') else if (status = 'Low') then slow else ()"
WITH_STAGES = LogValues({"Step": ActivityFields("activity", "stage")})


@pytest.fixture
def desk_with(writer, tmp_path):
    def open_one(*members, more="", roles=None, **attributes):
        status = m.metric("status", "string", "step/extendedData/activity", m.mapping("'New'", on="open"))
        values = (m.metric(name, type) for name, type in VALUES.items())
        promise = m.rule("promise", "reply", *(roles or [m.role("until", "step")]), **attributes)
        slow = m.tag("bs:parameter", id="slow", type="xsd:duration", value="P5D")
        context = m.thing(m.inbound("step"), status, *values, promise, *members)
        return writer(m.write_model(tmp_path, context, fields=FIELDS, more=more + slow))

    return open_one


def operands(desk):
    return operands_of(desk["reply"], desk.snapshot.project.analysis)


def limit(desk):
    return LimitEditor(desk.snapshot, Place.of(desk["reply"]))


def change_limit(desk, method, *arguments):
    desk.do(lambda _: method(limit(desk), *arguments))
    assert not desk.snapshot.errors
    return desk["reply"].get(rule_kinds.WITHIN), desk["reply"].get(rule_kinds.CALENDAR)


@pytest.mark.parametrize(
    ("expression", "rewritten"),
    [
        ("status eq 'it''s' or (status = \"B\")", "status = 'it''s' or status = 'B'"),
        ("x > -1.50 and n <= x and flag", "x gt -1.5 and n le x and flag"),
        ("flag = false() and empty(day)", "flag = false() and empty(day)"),
        ("own ge duration('PT90M')", "own ge duration('PT1H30M')"),
        ("status = '(: no comment'", "status = '(: no comment'"),
    ],
)
def test_a_condition_is_read_and_written_with_the_same_meaning(desk_with, expression, rewritten):
    assert str(read_condition(expression, operands(desk_with()))) == rewritten


@pytest.mark.parametrize(
    "expression",
    ["n gt x - 1", "flag and n = 1 or n = 2", "not(flag)", "missing = 1", "n = missing", "n = 1 (: why :)", "n =", "n"],
)
def test_a_condition_that_the_lists_cannot_show_is_left_as_an_expression(desk_with, expression):
    assert read_condition(expression, operands(desk_with())) is None


def test_every_comparison_that_the_lists_offer_is_valid_and_is_read_back(desk_with):
    desk = desk_with()
    for path in ("status", *VALUES):
        operand = operands(desk)[path]
        comparisons = (first_comparison(operand).with_test(test, operand) for test in suitable_tests(operand.type))
        condition = Condition(tuple(comparisons), "or")
        desk.do(change_field, desk["reply"], rule_kinds.PAUSED_WHILE, str(condition))
        assert not desk.snapshot.errors, str(condition)
        assert read_condition(desk["reply"].get(rule_kinds.PAUSED_WHILE), operands(desk)) == condition


def test_typed_constants_take_the_type_of_their_value(desk_with):
    known = operands(desk_with())
    assert typed_constant("2.5", known["n"]) == Decimal("2.5")
    assert typed_constant("1 h 30 min", known["own"]) == timedelta(minutes=90)
    assert str(Comparison("day", "gt", typed_constant("2026-03-01", known["day"]))) == "day gt date('2026-03-01')"
    assert str(Comparison("status", "=", typed_constant("' or 1", known["status"]))) == "status = ''' or 1'"
    with pytest.raises(InputError, match="warm"):
        typed_constant("warm", known["x"])


def test_a_table_of_limits_is_read_and_written_as_it_was(desk_with):
    table = limit(desk_with(within=TABLE)).limit
    assert [row.time for row in table.rows] == [timedelta(hours=2), Name("slow"), None]
    assert (table.depends_on, str(table)) == ("status", TABLE)


@pytest.mark.parametrize(
    "expression",
    ["slow * 2", "if (n gt 1) then slow else ()", "if (n = 1) then slow else if (x = 1) then slow else ()", "n", "3"],
)
def test_other_limits_are_left_as_expressions(desk_with, expression):
    assert limit(desk_with(within=expression)).limit is None


def test_working_time_adds_a_calendar_in_the_same_undo_step(desk_with):
    desk = desk_with()
    before = desk.text
    assert change_limit(desk, LimitEditor.type_time, 0, "5 working days") == ("duration('P1DT16H')", "Office")
    desk.folder.history.undo()
    assert desk.text == before


def test_working_time_takes_the_calendar_that_exists_and_plain_time_drops_it(desk_with):
    desk = desk_with(more=m.calendar(hours=[("Mon-Sat", "08:00", "18:00")]))
    assert change_limit(desk, LimitEditor.type_time, 0, "2 working days") == ("duration('PT20H')", "Office")
    assert change_limit(desk, LimitEditor.type_time, 0, "2 days") == ("duration('P2D')", "")
    assert desk.text.count("<bs:calendar") == 1


@pytest.mark.parametrize(("plain", "working"), [("P5D", "P1DT16H"), ("PT4H", "PT4H"), ("PT12H", "PT12H")])
def test_switching_the_calendar_keeps_days_as_days_and_hours_as_hours(desk_with, plain, working):
    desk = desk_with(within=f"duration('{plain}')")
    assert change_limit(desk, LimitEditor.choose_calendar, NEW_CALENDAR) == (f"duration('{working}')", "Office")
    assert change_limit(desk, LimitEditor.choose_calendar, "") == (f"duration('{plain}')", "")


def test_typing_changes_the_parameter_and_a_calendar_recounts_it(desk_with):
    desk = desk_with(within="slow")
    assert change_limit(desk, LimitEditor.type_time, 0, "3 d") == ("slow", "")
    assert change_limit(desk, LimitEditor.choose_calendar, NEW_CALENDAR) == ("slow", "Office")
    assert desk["slow"].get(fields.PARAMETER_VALUE) == "P1D"


def test_a_calendar_never_changes_the_limit_of_another_rule(desk_with):
    desk = desk_with(m.rule("heartbeat", "alive", m.role("on", "step"), every="slow"), within="slow")
    assert change_limit(desk, LimitEditor.choose_calendar, NEW_CALENDAR) == ("duration('P1DT16H')", "Office")
    assert desk["slow"].get(fields.PARAMETER_VALUE) == "P5D"


def test_working_time_in_one_row_keeps_the_days_of_the_others(desk_with):
    desk = desk_with(within=TABLE)
    assert change_limit(desk, LimitEditor.type_time, 0, "4 working hours") == (TABLE.replace("2H", "4H"), "Office")
    assert desk["slow"].get(fields.PARAMETER_VALUE) == "P1DT16H"
    assert change_limit(desk, LimitEditor.type_time, 0, "1 day") == (TABLE.replace("2H", "8H"), "Office")


def test_rows_of_a_table_come_and_go(desk_with):
    desk = desk_with(within="slow")
    one = "if (status = 'A') then duration('P5D') else slow"
    assert change_limit(desk, LimitEditor.depend_on, "status", ["A"])[0] == one
    change_limit(desk, LimitEditor.set_value, 1, "B")
    with pytest.raises(InputError, match="already"):
        limit(desk).set_value(2, "A")
    assert change_limit(desk, LimitEditor.remove_row, 0)[0] == one.replace("'A'", "'B'")
    assert change_limit(desk, LimitEditor.make_parameter, 0)[0] == "if (status = 'B') then reply_limit_B else slow"
    assert desk["reply_limit_B"].get(fields.PARAMETER_VALUE) == "P5D"
    assert change_limit(desk, LimitEditor.remove_row, 0)[0] == "slow"


@pytest.mark.parametrize(("typed", "share"), [("80%", "0.8"), ("75", "0.75"), ("0.5", "0.5"), ("0.5 %", "0.005")])
def test_a_warning_is_typed_as_a_percentage_or_a_share(desk_with, typed, share):
    desk = desk_with(within="slow")
    desk.do(lambda _: settings.type_warning(desk["reply"], typed))
    assert desk["reply"].get(rule_kinds.WARN_AT) == share
    assert Decimal(settings.warning_text(desk["reply"]).rstrip("%")) == Decimal(share) * 100


@pytest.mark.parametrize("typed", ["0", "100%", "soon", "-5"])
def test_a_warning_outside_the_limit_is_refused(desk_with, typed):
    with pytest.raises(InputError, match="80%"):
        settings.type_warning(desk_with()["reply"], typed)


@pytest.mark.parametrize(
    ("condition", "logs", "activity"),
    [
        ("step/extendedData/activity = 'Paid'", LogValues(), "Paid"),
        ("step/extendedData/activity = 'Paid' and n gt 1", LogValues(), "Paid"),
        ("step/extendedData/activity = 'Paid' or n gt 1", LogValues(), ""),
        ("status = 'Paid'", LogValues(), "Paid"),
        ("step/extendedData/stage = 'Paid'", LogValues(), ""),
        ("step/extendedData/activity = 'Paid'", WITH_STAGES, ""),
        ("step/extendedData/activity = 'Paid' and step/extendedData/stage = 'complete'", WITH_STAGES, "Paid"),
    ],
)
def test_a_role_goes_by_the_activity_that_it_picks(desk_with, condition, logs, activity):
    desk = desk_with(roles=[m.role("until", "step", condition)])
    assert read_role(desk["reply"].children[0], desk.snapshot.project.analysis, logs).activity == activity


@pytest.mark.parametrize(
    ("before", "source", "activity", "after"),
    [
        ("step/extendedData/activity = 'A' and n gt 1", "step", "B", "step/extendedData/activity = 'B' and n gt 1"),
        ("n = 1 or n = 2", "step", "B", "step/extendedData/activity = 'B' and (n = 1 or n = 2)"),
        ("step/extendedData/activity = 'A' and n gt 1", "open", "", "n gt 1"),
        ("step/extendedData/amount gt 1", "open", "", ""),
    ],
)
def test_another_source_keeps_as_much_of_the_condition_as_can_hold(desk_with, before, source, activity, after):
    desk = desk_with(roles=[m.role("until", "step", before)])
    analysis = desk.snapshot.project.analysis
    desk.do(lambda _: choose_source(desk["reply"], rule_kinds.UNTIL, 0, desk[source], activity, analysis, LogValues()))
    assert desk["reply"].children[0].get(rule_kinds.ONLY_IF) == after
    assert not desk.snapshot.errors


def test_an_activity_of_a_log_with_a_lifecycle_is_picked_when_complete_and_goes_by_its_name(desk_with):
    desk = desk_with()
    analysis = desk.snapshot.project.analysis
    desk.do(lambda _: choose_source(desk["reply"], rule_kinds.UNTIL, 0, desk["step"], "Paid", analysis, WITH_STAGES))
    [role] = desk["reply"].children
    assert role.get(rule_kinds.ONLY_IF).endswith("'Paid' and step/extendedData/stage = 'complete'")
    assert role_text(role, desk.snapshot.project.causes) == "Paid"


def test_a_value_offers_the_texts_of_its_field_and_then_those_of_the_model(desk_with):
    desk = desk_with()
    rows = [("A", "complete"), ("B", "complete"), ("B", "complete"), ("A", "start"), ("A", "start")]
    events = [Event("Step", None, {"Activity": activity, "stage": stage}) for activity, stage in rows]
    logs = count_values(events, {"Step": ActivityFields("activity", "stage", known=("A", "C"))})
    texts = logs.texts_of(operands(desk)["status"], desk.snapshot.project.analysis)
    assert list(texts.items()) == [("B", 2), ("A", 1), ("C", 0), ("New", 0)]


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("30 min", "duration('PT30M')"),
        ("1 h 30min", "duration('PT1H30M')"),
        ("slow + 2 days", "slow + duration('P2D')"),
        ("if (status = '2 h') then 2 h else own div 2", "if (status = '2 h') then duration('PT2H') else own div 2"),
    ],
)
def test_any_expression_takes_durations_as_people_say_them(desk_with, typed, written):
    desk = desk_with(m.metric("wait", "duration", "own"))
    desk.do(change_field, desk["wait"].children[0], fields.MAP_VALUE, typed)
    assert desk["wait"].children[0].get(fields.MAP_VALUE) == written
    assert not desk.snapshot.errors


def test_working_time_in_an_expression_needs_a_calendar(desk_with):
    watch = m.stopwatch("watch", calendar="Office", startedWhen="open")
    desk = desk_with(watch, m.trigger("late", m.deadline("own", "watch")), more=m.calendar())
    desk.do(change_field, desk["late"].children[0], fields.DUE_DURATION, "2 working days")
    deadline, analysis = desk["late"].children[0], desk.snapshot.project.analysis
    assert deadline.get(fields.DUE_DURATION) == "duration('PT16H')"
    assert as_shown("duration('PT16H')", deadline, fields.DUE_DURATION, analysis) == "2 working days"
    with pytest.raises(InputError, match="needs a calendar"):
        change_field(desk.snapshot, desk["own"], fields.DEFAULT, "2 working days")


def test_links_lead_onto_a_rule_and_from_it(desk_with):
    desk = desk_with()
    onto = link_choices(desk.snapshot, desk["open"], desk["reply"])
    assert [fix.label for fix in onto] == ["From open", "Until open", "Cancelled by open"]
    desk.do(onto[0].plan)
    desk.do(lambda _: add_child(desk["Thing"], kinds.COUNTER))
    desk.do(link_choices(desk.snapshot, desk["reply"], desk["new_counter"])[0].plan)
    assert [row.get(fields.CONTROL) for row in desk["new_counter"].children] == ["reply"]
    desk.do(link_choices(desk.snapshot, desk["reply"], desk["n"])[0].plan)
    assert desk["n"].children[0].get(fields.MAP_VALUE) == "reply/violations"
    assert not desk.snapshot.errors


def test_a_copy_of_a_context_gives_its_rules_ids_of_their_own(desk_with):
    desk = desk_with(m.metric("result", "string", "reply/verdict"))
    desk.do(duplicate, desk["Thing"])
    assert desk["Thing_copy/result"].children[0].get(fields.MAP_VALUE) == "reply_copy/verdict"
    assert not desk.snapshot.errors


def test_a_rule_moves_past_rules_of_other_kinds(desk_with):
    desk = desk_with(
        m.rule("forbids", "never", m.role("on", "step")), m.rule("promise", "last", m.role("until", "step"))
    )
    edit = move(desk["last"], 1)
    desk.do(lambda _: edit)
    assert [rule.id for rule in desk["Thing"].of_kind(*rule_kinds.RULES)] == ["reply", "last", "never"]
    assert desk.snapshot.require(edit.leads_to).id == "last"


def test_a_target_is_typed_as_a_share_or_a_percentage(desk_with):
    desk = desk_with(within="slow")
    for typed, written in (("95%", "0.95"), ("99.5", "0.995"), ("0.9", "0.9"), ("1", "1"), ("100", "1"), ("", "")):
        desk.do(lambda _, typed=typed: settings.type_target(desk["reply"], typed))
        assert desk["reply"].get(rule_kinds.TARGET) == written
    for typed in ("0", "101%", "most"):
        with pytest.raises(InputError, match="such as 95%"):
            settings.type_target(desk["reply"], typed)
