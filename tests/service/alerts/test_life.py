"""A rule's alerts resolve themselves, and keep their states through restarts, rebuilds and changes of the model."""

import random
import sys
from collections import Counter
from datetime import UTC, datetime

import pytest

from bamstudio.events.event import Event
from bamstudio.project.formats.service_settings import ServiceSettings
from bamstudio.project.loading import load_project
from bamstudio.service.alerts import carrying, queries
from bamstudio.service.alerts.api import Act, AlertChoice, AlertState, MuteScope, Resolution
from bamstudio.service.api import plain
from bamstudio.service.batches import Batch
from bamstudio.service.options import ServiceOptions
from bamstudio.service.processor import Processor
from bamstudio.service.queries import PageRequest, view_of
from bamstudio.service.retention.expiry import drop_alerts
from bamstudio.service.store.connecting import Store
from bamstudio.service.store.schema import INBOX, write_note
from bamstudio.validation.validator import require_valid
from tests.support import models as m
from tests.support.changes import amount, as_event, event, late, total, version
from tests.support.inboxes import desk_model, reply, summary
from tests.support.rule_oracle import random_case, write_rules_model

SILENT = m.rule("heartbeat", "silent", m.role("on", "step"), every=m.minutes(10), warnAt="0.5")
LEVEL = m.metric("level", "integer", "step/extendedData/n")
HIGH = LEVEL + m.rule("sustained", "high", condition="level gt 5", warnAt="0.5", **{"for": m.minutes(10)})
CANCELLABLE = m.rule(
    "promise", "reply", m.role("until", "step"), m.role("cancelledBy", "add"), within=m.minutes(10), warnAt="0.5"
)
FORBIDDEN = m.rule("forbids", "never", m.role("on", "step"))
PASSED, REPLACED, NOTICE = "At_Risk no longer at risk", "At_Risk violated", "Cleared notice"


@pytest.fixture
def start(store):
    with Store(store).writing() as connection:

        def start(model, **options):
            project, settings = require_valid(load_project(model)), ServiceSettings(ended_in_memory=0)
            return Processor(connection, ServiceOptions(project, settings, follows_wall=False, **options))

        yield start


def send(processor, *events):
    processor.take(Batch(list(map(as_event, events))))
    processor.commit()


def tick(minute):
    return event("Close", minute, "nobody")


def records(processor):
    found = queries.alerts(view_of(processor), PageRequest(limit=10_000), AlertChoice()).items
    assert +Counter(processor.recorder.inbox.counts) == Counter(alert.state for alert in found)
    return found


def inbox(processor):
    return [summary(plain(alert)) for alert in records(processor)]


def acknowledge(processor, *numbers):
    for entry in processor.recorder.inbox.changing(numbers):
        entry.state = AlertState.ACKNOWLEDGED.value
    processor.commit()


@pytest.mark.parametrize("store", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("rule", "steps", "expected"),
    [
        pytest.param(reply(), "tick 6", ["At_Risk open"], id="at risk"),
        pytest.param(reply(), "Step 6", [PASSED], id="kept"),
        pytest.param(CANCELLABLE, "Add 6", [PASSED], id="cancelled in time"),
        pytest.param(reply(), "tick 11", [REPLACED, "Violated open"], id="violated"),
        pytest.param(reply(), "Step 11", [REPLACED, "Violated cleared", NOTICE], id="closed late"),
        pytest.param(CANCELLABLE, "Add 11", [REPLACED, "Violated cleared", NOTICE], id="cancelled late"),
        pytest.param(reply(), "tick 11, Step 9", [REPLACED, "Violated cleared", NOTICE], id="withdrawn"),
        pytest.param(
            reply(),
            "Step 11, Add 12, tick 23",
            [REPLACED, "Violated cleared", NOTICE, REPLACED, "Violated open"],
            id="repeated",
        ),
        pytest.param(reply(), "Close 6", [REPLACED, "Violated open"], id="ended at risk"),
        pytest.param(reply(), "Close 11", [REPLACED, "Violated open"], id="ended late"),
        pytest.param(reply(), "Close 11, Open 12, Step 18", [REPLACED, "Violated open", PASSED], id="key used again"),
        pytest.param(SILENT, "Step 6, tick 12", [PASSED, "At_Risk open"], id="heartbeat in time"),
        pytest.param(SILENT, "Step 11", [REPLACED, "Violated cleared", NOTICE], id="heartbeat resumed"),
        pytest.param(SILENT, "Close 6", [PASSED], id="heartbeat ended"),
        pytest.param(HIGH, "Step 0, Close 11", [REPLACED, "Violated open"], id="sustained to the end"),
        pytest.param(FORBIDDEN, "Step 1, Step 2, Close 3", ["Violated open"] * 2, id="never clears"),
        pytest.param(late(after=m.minutes(5)), "Close 6", ["Alert open"], id="outbound event"),
    ],
)
def test_what_becomes_of_an_alert(start, tmp_path, rule, steps, expected):
    model = desk_model(tmp_path, rule)
    for step in f"Open 0, {steps}".split(", "):
        name, minute = step.split()
        send(processor := start(model), tick(int(minute)) if name == "tick" else event(name, int(minute), n=9))
    assert [f"{type} {state}" for _, type, state in inbox(processor)] == expected
    assert records(processor) == records(start(model, rebuilds=True))


@pytest.mark.parametrize("seed", range(4))
def test_states_do_not_depend_on_batches_or_restarts(start, tmp_path, seed):
    (settings, steps), draw = random_case(seed), random.Random(seed)
    model, events = write_rules_model(tmp_path, settings), [Event(step.type, step.time, step.data) for step in steps]
    with Store(str(tmp_path / "whole")).writing() as connection:
        options = ServiceOptions(require_valid(load_project(model)), ServiceSettings(), follows_wall=False)
        whole = Processor(connection, options)
        whole.take(Batch(events))
        whole.commit()
        expected = records(whole)
    processor = start(model)
    for step in steps:
        processor = start(model) if draw.random() < 0.1 else processor
        processor.take(Batch([Event(step.type, step.time, step.data)]))
        processor.commit()
    assert expected
    assert records(processor) == expected == records(start(model, rebuilds=True))


def test_nested_cases_with_the_same_own_key_are_told_apart(start, tmp_path):
    both = "{0}/extendedData/id = ../key and {0}/extendedData/n = line"
    line = m.context(
        "Line",
        m.inbound("add", creates=True, match=both.format("add")),
        m.inbound("step", match=both.format("step")),
        m.key("add/extendedData/n", name="line", type="integer"),
        m.rule("promise", "reply", m.role("until", "step"), within=m.minutes(10)),
    )
    processor = start(version(tmp_path, m.metric("team", "string", "open/extendedData/text"), line))
    processor.recorder.inbox.mutes.add(
        MuteScope(field="team", value="c"), datetime.max.replace(tzinfo=UTC), Act("", None)
    )
    opened = (event(name, 0, key, n=1, text=key) for key in "abc" for name in ("Open", "Add"))
    send(processor, *opened, event("Step", 11, "b", n=1))
    assert inbox(processor)[:3] == [
        ("a, 1", "Violated", "open"),
        ("b, 1", "Violated", "cleared"),
        ("c, 1", "Violated", "muted"),
    ]
    assert records(processor)[1].case.instance == 4


def test_a_rebuild_on_another_model_keeps_states_and_opens_nothing_new(start, tmp_path):
    processor = start(desk_model(tmp_path))
    send(processor, *(event("Open", 0, key) for key in "abc"), event("Step", 4, "c"), event("Step", 11, "a"))
    send(processor, event("Add", 12, "a"), tick(30))
    acknowledge(
        processor, *(alert.id for alert in records(processor) if summary(plain(alert)) == ("a", "Violated", "open"))
    )
    stricter = reply("answer", minutes=3, **{"bs:formerIds": "reply"})
    processor = start(desk_model(tmp_path, FORBIDDEN, stricter), rebuilds=True)
    violations = [(key, state) for key, type, state in inbox(processor) if type == "Violated"]
    assert sorted(violations) == [
        ("a", "acknowledged"),
        ("a", "cleared"),
        ("a", "rebuild"),
        ("b", "open"),
        ("c", "cleared"),
        ("c", "rebuild"),
    ]
    send(processor, event("Step", 31, "b"))
    assert [alert.rule for alert in records(processor) if alert.state == "open"] == ["never"]


def test_a_violation_that_a_rebuild_puts_in_place_of_an_open_warning_is_open(start, tmp_path):
    send(start(desk_model(tmp_path)), event("Open", 0, "a"), event("Open", 4, "b"), tick(8))
    processor = start(desk_model(tmp_path, reply(minutes=3)), rebuilds=True)
    assert [(key, state) for key, type, state in inbox(processor) if type == "Violated"] == [
        ("a", "open"),
        ("b", "rebuild"),
    ]


def test_an_alert_stays_muted_until_the_last_mute_that_has_it_ends(start, tmp_path):
    processor, nobody = start(desk_model(tmp_path)), Act("", None)
    box, never = processor.recorder.inbox, datetime.max.replace(tzinfo=UTC)
    first = box.mutes.add(MuteScope(rule="reply"), never, nobody)
    send(processor, event("Open", 0, "a"), event("Open", 0, "b"), tick(6))
    second = box.mutes.add(MuteScope(value="b"), never, nobody)
    for mute, expected in ((first, ["open", "muted"]), (second, ["open", "open"])):
        box.end_mute(mute, nobody)
        assert [state for _, _, state in inbox(processor)] == expected


def test_a_rebuild_that_is_cut_short_leaves_the_inbox_as_it_was(start, tmp_path, monkeypatch):
    processor = start(model := desk_model(tmp_path))
    send(processor, event("Open", 0), tick(11))
    acknowledge(processor, 2)
    before = records(processor)
    with monkeypatch.context() as patch:
        patch.setattr(carrying, "_pairs", lambda _: sys.exit())
        with pytest.raises(SystemExit):
            start(model, rebuilds=True)
    processor.connection.rollback()
    assert records(start(model)) == before


def test_alerts_and_mutes_follow_a_renamed_rule_and_a_removed_one_leaves_its_violations(start, tmp_path):
    processor = start(desk_model(tmp_path))
    send(processor, event("Open", 0, "a"), event("Open", 0, "b"), event("Open", 5, "c"), tick(11))
    processor.recorder.inbox.mutes.add(MuteScope(rule="reply"), datetime.max.replace(tzinfo=UTC), Act("", None))
    processor.commit()
    processor = start(desk_model(tmp_path, reply("answer", **{"bs:formerIds": "reply"})))
    send(processor, event("Step", 12, "a"))
    assert {alert.rule for alert in records(processor)} == {"answer"}
    assert [mute.rule for mute in processor.recorder.inbox.mutes.active.values()] == ["answer"]
    assert [key for key, _, state in inbox(processor) if state == "open"] == ["b", "c"]
    processor = start(desk_model(tmp_path, LEVEL))
    assert [each for each in inbox(processor) if each[2] == "open"] == [("b", "Violated", "open")]


def test_a_deleted_alert_leaves_the_counts_and_no_trace_when_its_rule_clears(start, tmp_path):
    processor = start(desk_model(tmp_path))
    send(processor, event("Open", 0), tick(11))
    assert processor.recorder.inbox.delete(INBOX.c.instance == 1) == 2
    send(processor, event("Step", 12))
    assert [alert.resolution for alert in records(processor)] == [Resolution.NOTICE]


def test_a_rules_alert_from_before_the_upgrade_is_resolved_and_finds_its_case(start, tmp_path):
    processor = start(model := desk_model(tmp_path))
    send(processor, event("Open", 0), event("Close", 11), event("Open", 12))
    INBOX.drop(processor.connection)
    write_note(processor.connection, "version", 3)
    found = [(alert.resolution, alert.rule, alert.case.instance) for alert in records(start(model))]
    assert found == [(Resolution.UPGRADE, "reply", 1)] * 2


def kpi_model(folder, repeats=False):
    high = m.trigger("high", m.every(minutes=5), when="total gt 5", repeats=repeats)
    alert = m.outbound("too_high", "high", id="'all'")
    return version(folder, amount(), figures=(total(), high, alert))


@pytest.mark.parametrize("restarts", [False, True])
def test_an_alert_on_a_kpi_resolves_itself_when_the_kpi_is_back(start, tmp_path, restarts):
    processor = start(model := kpi_model(tmp_path))
    for events, expected in (
        ([event("Open", 0, "a", n=9), tick(16)], ["open"]),
        ([event("Open", 17, "b", n=-9)], ["open"]),
        ([tick(21)], ["cleared"]),
        ([event("Open", 22, "c", n=9), tick(26)], ["cleared", "open"]),
        ([event("Open", 27, "d", n=-9), event("Open", 31, "e", n=9), tick(36)], ["cleared", "cleared", "open"]),
    ):
        send(processor := start(model) if restarts else processor, *events)
        assert [state for _, _, state in inbox(processor)] == expected
    before, processor = records(processor), start(model, rebuilds=True)
    assert records(processor) == before
    send(processor, event("Open", 37, "f", n=-9), tick(41))
    assert [state for _, _, state in inbox(processor)] == ["cleared"] * 3


def test_an_alert_on_a_kpi_waits_for_a_person_once_its_trigger_is_repeatable(start, tmp_path):
    send(start(kpi_model(tmp_path)), event("Open", 0, n=9), tick(6))
    send(processor := start(kpi_model(tmp_path, repeats=True)), event("Open", 7, "b", n=-9), tick(11))
    assert [state for _, _, state in inbox(processor)] == ["open"]


def test_the_latest_alerts_name_their_cases_after_a_restart_and_after_retention(start, tmp_path):
    send(start(model := desk_model(tmp_path)), event("Open", 0, "a"), event("Open", 1, "b"), tick(12))
    recorder = (processor := start(model)).recorder
    assert [alert.raised_by for alert in recorder.latest_alerts] == [2, 1, 2, 1]
    drop_alerts(processor, [1, 2])
    assert [alert.raised_by for alert in recorder.latest_alerts] == [2, 1]


def test_the_link_of_an_unsent_message_follows_a_renamed_context(start, tmp_path):
    hook = m.tag("bs:httpEndpoint", id="hook", urlVariable="HOOK")
    chat = m.tag("bs:outboundBinding", id="chat", endpoint="hook", format="slack")
    send(start(model := desk_model(tmp_path, more=hook + chat)), event("Open", 0), tick(6))
    model.write_text(model.read_text().replace('id="Thing"', 'id="Item" bs:formerIds="Thing"'))
    [unsent] = start(model).outbox.queued("chat", 9)
    assert unsent.cases == [("Item", ["a"])]
