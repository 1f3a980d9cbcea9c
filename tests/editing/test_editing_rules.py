"""These tests check renaming, usages, content assist, quick fixes and differences for rules."""

import pytest

from bamstudio.editing.assist.expressions import assist_expression
from bamstudio.editing.assist.markup import assist_markup
from bamstudio.editing.fixes.for_problems import fixes_for
from bamstudio.editing.refactorings.rename import rename
from bamstudio.editing.refactorings.usages import users
from bamstudio.model import fields
from tests.support.commands import as_json, bamstudio
from tests.support.models import (
    calendar,
    counter,
    inbound,
    metric,
    minutes,
    refs,
    role,
    rule,
    tag,
    thing,
    trigger,
    write_model,
)

STEP, UNTIL, ON = inbound("step"), role("until", "step"), role("on", "open")
STATUS = metric("status", "string", "step/extendedData/text")
SCENARIO = """model: M.mm
tests:
  - name: late
    steps:
      - {send: Open, data: {id: reply}}
      - advance: PT48H
      - {expect: Thing, key: reply, values: {reply/verdict: violated, reply/rounds: 1}}
      - expect_events: [{type: Rule_Violated, data: {rule: reply, context: Thing}}]
"""
DASHBOARD = """gadgets:
  - {show: tile, rule: reply}
  - {show: bar, cube: Thing, measure: reply/share_kept, by: reply/verdict}
"""


def write(folder, *members):
    usual = tag("bs:parameter", id="usual", type="xsd:duration", value="PT1H")
    return write_model(folder, thing(*members), more=calendar() + usual)


@pytest.fixture
def opened(writer, tmp_path):
    (tmp_path / "late.scenario.yaml").write_text(SCENARIO)
    (tmp_path / "M.dashboard.yaml").write_text(DASHBOARD)
    replied = role("until", "step", "step/extendedData/text = 'reply' and status != ''")
    model = write(
        tmp_path,
        STEP,
        STATUS,
        rule("promise", "reply", replied, within="usual", calendar="Office", paused="status = 'Waiting'"),
        rule("atMost", "often", role("on", "reply"), count=3),
        counter("late", incrementedWhen="reply"),
        metric("is_met", "boolean", "reply/verdict = 'met'"),
        metric("other", "string", "bs:lookup('Thing', step/extendedData/part, 'reply/verdict')"),
        trigger("ends", onValueChange="reply/kept", ends=True),
        tag("stopwatch", id="waited", **{"bs:while": "status = 'Waiting'"}),
    )
    return writer(model)


def test_a_rule_and_all_that_it_names_can_be_renamed(opened, tmp_path):
    for old in ("reply", "step", "status", "usual", "Office", "Thing"):
        opened.do(rename, opened[old], f"new_{old}")
        assert opened.snapshot.problems == []
    opened.save()
    assert "/text = 'reply' and new_status" in opened.text
    assert "key: reply, values: {new_reply/verdict" in (tmp_path / "late.scenario.yaml").read_text()
    assert bamstudio("test", tmp_path).exit_code == 0
    assert (tmp_path / "M.dashboard.yaml").read_text() == DASHBOARD.replace("reply", "new_reply").replace(
        "Thing", "new_Thing"
    )


def test_usages_include_those_of_a_rules_values(opened):
    assert {user.id for user in users(opened.snapshot, opened["reply"])} == {"often", "late", "is_met", "other", "ends"}
    assert [user.id for user in users(opened.snapshot, opened["status"])] == ["reply", "waited"]


def test_a_scenario_that_names_no_rule_of_the_model_is_a_problem(opened, tmp_path):
    (tmp_path / "late.scenario.yaml").write_text(SCENARIO.replace("rule: reply", "rule: replay"))
    assert "no rule 'replay'. Did you mean 'reply'?" in bamstudio("validate", tmp_path / "M.mm").stdout


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("verd", ["reply/verdict", "often/verdict"]),
        ("reply/verdict = ", ["'met'", "'violated'", "'pending'"]),
        ("often/verdict ne 'v", ["'violated'"]),
    ],
)
def test_the_values_and_verdicts_of_rules_are_offered(opened, typed, offered):
    assistance = assist_expression(opened.snapshot.project.analysis, opened["ends"], fields.CONDITION, typed)
    assert [suggestion.text for suggestion in assistance.suggestions] == offered


@pytest.mark.parametrize(
    ("before", "typed", "offered"),
    [
        ("<bs:promise", "<bs:sus", ["<bs:sustained"]),
        ("<bs:promise", "<bs:promise warn", ['warnAt="']),
        ("<bs:promise", '<bs:promise within="usu', ["usual"]),
        ("<bs:promise", '<bs:promise calendar="', ["Office"]),
        ("<bs:until", "<bs:pa", ["<bs:pausedWhile"]),
        ("<bs:pausedWhile", '<bs:pausedWhile expression="ela', []),
        ("<bs:on", '<bs:on ref="re', ["reply"]),
        ("<metric", '<metric bs:keep="hi', ["highest"]),
        ("<incrementedWhen", "<incrementedWhen bs:", ['bs:if="']),
    ],
)
def test_the_xml_of_rules_is_completed(opened, before, typed, offered):
    assistance = assist_markup(opened.snapshot, opened.model.path, opened.text.partition(before)[0] + typed)
    assert [suggestion.text for suggestion in assistance.suggestions] == offered


def promise(**attributes):
    return STEP + rule("promise", "reply", UNTIL, **{"within": minutes(5)} | attributes)


NEVER = rule("forbids", "never", ON)
RUNS = tag("stopwatch", refs(startedWhen="open"), id="s", **{"bs:while": "key = 'a'"})


@pytest.mark.parametrize(
    ("members", "label", "written"),
    [
        (promise(within="30 min"), "Make it 30 min", "duration('PT30M')"),
        (promise(within="PT30M"), "Make it 30 min", "duration('PT30M')"),
        (promise(within="'PT30M'"), "Make it 30 min", "duration('PT30M')"),
        (promise(within="4"), "Make it 4 h", "duration('PT4H')"),
        (promise(within="2 days", calendar="Office"), "Make it 2 working days", "duration('PT16H')"),
        (promise(within="2 working days"), "Make it 2 working days of Office", 'calendar="Office"'),
        (promise(within="duration('-PT5M')"), "Remove the minus sign", "duration('PT5M')"),
        (promise(warnAt="80"), "Change to '0.8'", 'warnAt="0.8"'),
        (promise(warnAt="75 %"), "Change to '0.75'", 'warnAt="0.75"'),
        (promise(warnAt="NaN"), "Remove the warning", "reply"),
        (promise(repeats="true"), "Use open as 'From'", '<bs:from ref="open"/>'),
        (STEP + rule("promise", "reply", within="usual"), "Use step as 'Until'", '<bs:until ref="step"/>'),
        (STEP + rule("forbids", "never", ON, within="usual"), "Use step as 'After'", '<bs:after ref="step"/>'),
        (rule("forbids", "never", ON, within="usual"), "Remove the limit", "never"),
        (NEVER + metric("never_verdict", "string", "key"), "Give the rule another id", 'id="never_rule"'),
        (NEVER + metric("m", "boolean", "never = 'met'"), "Change to 'never/verdict'", "never/verdict = 'met'"),
        (NEVER + trigger("t", onValueChange="never", ends=True), "Change to 'never/verdict'", 'ref="never/verdict"'),
        (NEVER + metric("m", "boolean", "never/verdict = 'breached'"), "Change to 'violated'", "= 'violated'"),
        (metric("m", "integer", "open/extendedData/n", **{"bs:keep": "average"}), "Make it a decimal", "xsd:decimal"),
        (metric("m", "string", "key", **{"bs:keep": "sum"}), "Keep the latest value", "xsd:string"),
        (RUNS, "Remove 'Start on'", "bs:while"),
        (RUNS, "Remove the condition", "startedWhen"),
    ],
    ids=range(22),
)
def test_a_fix_leaves_no_problem(writer, tmp_path, members, label, written):
    opened = writer(write(tmp_path, members))
    [problem] = opened.snapshot.problems
    opened.do({fix.label: fix for fix in fixes_for(opened.snapshot, problem)}[label].plan)
    assert opened.snapshot.problems == []
    assert written in opened.text


def test_differences_between_rules_are_in_words(tmp_path):
    def version(name, hours, activity, *more, last="forbids", **attributes):
        (tmp_path / name).mkdir()
        until = role("until", "step", f"step/extendedData/text = '{activity}'")
        reply = rule(
            "promise", "reply", until, *more, within=f"duration('PT{hours}H')", calendar="Office", **attributes
        )
        return write(tmp_path / name, STEP, STATUS, reply, rule(last, "other", ON))

    old = version("old", 4, "Replied")
    new = version(
        "new", 16, "Closed", role("cancelledBy", "open"), last="heartbeat", warnAt="0.8", paused="status = 'W'"
    )
    assert [
        (change["what"], change["how"], change["old"], change["new"]) for change in as_json("diff", old, new)["changes"]
    ] == [
        ("limit of reply", "changed", "4 working hours", "2 working days"),
        ("pause of reply", "changed", "", "status = 'W'"),
        ("warning of reply", "changed", "", "80%"),
        ("'until' of reply", "changed", "step if text = 'Replied'", "step if text = 'Closed'"),
        ("'cancelled by' of reply", "added", "", "open"),
        ("heartbeat other", "added", "", ""),
        ("prohibition other", "removed", "", ""),
    ]
