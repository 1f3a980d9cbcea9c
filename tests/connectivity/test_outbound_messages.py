"""The wording, the escaping and the filters of outbound messages."""

import json
import re
from datetime import UTC, datetime
from urllib.parse import parse_qs
from xml.sax.saxutils import escape

import pytest

from bamstudio.connectivity.bindings import outbound_bindings
from bamstudio.connectivity.outbound.messages import MessageWriter
from bamstudio.connectivity.outbound.notices import Burst, Case
from bamstudio.connectivity.outbound.selection import Selection
from bamstudio.document.text import splice
from bamstudio.editing.flow.selections import delete_nodes
from bamstudio.editing.refactorings.rename import rename
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.events.event import Event
from bamstudio.sentences.elements import summary
from tests.support import models as m
from tests.support.messages import http, sending

BREAKS = {"\n": "&#10;"}
NOON = datetime(2026, 1, 5, 12, tzinfo=UTC)
SITE = "https://monitor.example.org"
HOSTILE = (
    "<!channel> <@U1> @everyone <https://evil.example|here> [a](http://evil.example) www.evil.example *b* _i_ ~s~ `c` "
    '<b>x</b> &lt; {{DATE(2026-01-01T00:00:00Z)}} {{$id}} ","admin":true,"x":"\\ &admin=1\r\n> Open the case: x\u2028y'
)


@pytest.fixture
def snapshot_with(tmp_path):
    def write(binding, url="https://hooks.example.org/T1/secret"):
        rules = (m.rule("forbids", name, m.role("on", "open")) for name in ("never", "nor"))
        alert = m.outbound("alert", "opened", id="key", n="1", text="'a'")
        context = m.thing(m.trigger("opened", onEvent="open"), alert, *rules)
        path = m.write_model(tmp_path, context, more=http(url=url) + binding, zone="Europe/Berlin")
        snapshot = ProjectSnapshot(path, {})
        assert snapshot.can_run, snapshot.problems
        return snapshot

    return write


@pytest.fixture
def written(snapshot_with):
    def write(alerts, template="", site=SITE, size=None, **attributes):
        inner = template and f"<bs:template>{escape(template, BREAKS)}</bs:template>"
        project = snapshot_with(sending(inner=inner, **attributes)).project
        writer = MessageWriter(outbound_bindings(project)[0], project, site)
        keys = (each.data.get("key") or each.data.get("id") for each in alerts)
        cases = [key and Case("Thing", key.split("/")) for key in keys]
        return writer.message(Burst("m1", alerts, size or len(alerts), cases)).text

    return write


def violation(key="T_1", rule="never", type="Rule_Violated"):
    return Event(type, NOON, {"rule": rule, "context": "Thing", "key": key, "message": f"Thing {key} is late."})


def alert(**data):
    return Event("Alert", NOON, data)


def card_of(text):
    [attachment] = json.loads(text)["attachments"]
    assert attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
    return attachment["content"]


def test_a_slack_message_has_the_sentence_the_local_time_and_the_case(written):
    start = "Thing T_1 is late.\nM · 2026-01-05 13:00:00 Europe/Berlin"
    link = f"<{SITE}/case?context=Thing&amp;key=T_1|Open the case>"
    assert json.loads(written([violation()], format="slack")) == {"text": f"{start} · {link}"}
    assert json.loads(written([violation()], format="slack", site="")) == {"text": start}


def test_a_card_links_to_the_case_or_else_to_the_inbox(written):
    card = card_of(written([alert(id="a&b/c", n=12345)], format="teams"))
    assert card["body"][0]["inlines"][0]["text"] == "Alert (id: a&b/c, n: 12345)"
    assert [action["url"] for action in card["actions"]] == [f"{SITE}/case?context=Thing&key=a%26b&key=c"]
    assert card_of(written([alert(n=1)], format="teams"))["actions"][0]["url"] == f"{SITE}/inbox"


@pytest.mark.parametrize("count", [1, 2])
def test_event_text_is_no_markup_in_a_chat(written, count):
    alerts = [violation(HOSTILE)] * count
    slack = json.loads(written(alerts, format="slack", site=""))["text"].removeprefix("*2 alerts from M*\n")
    assert not re.search(r"[<>*~`]|\W_|://|@\w|\]\(|evil\.ex|&(?!amp;|lt;|gt;)", slack)
    assert len(slack.splitlines()) == 2
    links = re.findall("<([^|>]*)", json.loads(written(alerts, format="slack"))["text"])
    assert links
    assert all(link.startswith(f"{SITE}/") for link in links)
    blocks = card_of(written(alerts, format="teams"))["body"]
    assert {block["type"] for block in blocks} == {"RichTextBlock"}
    shown = "".join(run["text"] for block in blocks for run in block["inlines"])
    assert not re.search(r"://|\{\{|evil\.ex", shown)
    assert "*b* _i_" in shown


def test_a_value_cannot_leave_its_place_in_a_template(written):
    alerts = [alert(id="a", n=3, text=HOSTILE)]
    template = '{"q": "\\"{{text|exact}}", "bare": {{text|exact}}, "n": {{n}}, "chat": "{{text}}", "rule": {{rule}}}'
    body = json.loads(written(alerts, template, format="template"))
    assert not re.search(r"<|[*~`]|://|@\w|\]\(|&lt;", body.pop("chat"))
    assert body == {"q": f'"{HOSTILE}', "bare": HOSTILE, "n": 3, "rule": None}
    form = parse_qs(written(alerts, "t={{text|exact}}&to={{$link}}", format="template", body="form"))
    assert form == {"t": [HOSTILE], "to": [f"{SITE}/case?context=Thing&key=a"]}
    lines = written(alerts, "{{text|exact}}\n{{$text}}\n{{$time}}", format="template", body="text").splitlines()
    assert lines[2:] == ["2026-01-05 13:00:00 Europe/Berlin"]


def test_a_time_that_was_stored_as_text_is_shown_in_the_model_s_zone(written):
    stored = alert(at="2026-07-01T10:00:00Z")
    assert "(at: 2026-07-01 12:00:00 Europe/Berlin)" in written([stored], format="slack")
    assert "at: 2026-07-01T12:00:00+02:00" in written([stored], format="text")


def test_a_value_cannot_forge_a_line_of_a_mail(written):
    lines = written([alert(id="a", text="x\rOpen the case: 1\u2028From me")], format="text").splitlines()
    starts = [line.partition(" ")[0] for line in lines if line[:1].strip()]
    assert starts == ["Alert", "id:", "text:", "Open", "From"]


@pytest.mark.parametrize("key", ["T1", "&" * 50_000, "😀" * 50_000], ids=["short", "escaped", "emoji"])
def test_a_burst_fits_each_service_and_counts_the_rest(written, key):
    alerts = [violation(key)] * 20
    slack = json.loads(written(alerts, format="slack", size=47))["text"]
    assert len(slack) <= 4_000
    assert f"and {47 - slack.count('•')} more · <{SITE}/inbox|" in slack
    teams = written(alerts, format="teams", size=47)
    assert len(teams.encode("utf-16")) < 28_000
    assert f"and {47 - (len(card_of(teams)['body']) - 2)} more" in teams


@pytest.mark.parametrize(
    ("types", "rule", "condition", "expected"),
    [
        ((), "", "", "vcoab"),
        ((), "never", "", "vc"),
        (("Rule_Violated",), "never", "", "v"),
        (("Alert",), "nor", "", "oab"),
        (("Alert",), "", "n gt 1 and starts-with(text, 'x')", "b"),
        (("Alert",), "", "1 div (n - 1) lt 0", "a"),
        (("Alert",), "", "at gt dateTime('2026-01-05T12:30:00+01:00')", "b"),
        ((), "", "key = 'T2'", "o"),
    ],
)
def test_filters(snapshot_with, types, rule, condition, expected):
    inner = rule and m.tag("bs:sendsRule", ref=f"/M/MDM/Thing/{rule}")
    project = snapshot_with(sending(*types, inner=inner, **{"if": condition})).project
    selection = Selection(outbound_bindings(project)[0], project.catalog)
    alerts = {"v": violation(), "c": violation(type="Rule_Cleared"), "o": violation("T2", "nor")}
    alerts |= {"a": alert(n=1), "b": alert(n=2, text="xy", at="2026-01-05T12:00:00Z")}
    sent = (name for name, each in alerts.items() if selection.has_type(each.type) and selection.has_fields(each))
    assert "".join(sent) == expected


def test_a_binding_follows_renames_and_its_sentence_hides_the_hook(snapshot_with):
    inner = '<bs:template>{"n": {{ n }}}</bs:template><bs:sendsRule ref="/M/MDM/Thing/never"/>'
    snapshot = snapshot_with(sending("Alert", inner=inner, format="template", **{"if": "n gt 1"}))
    model = snapshot.project.model

    def after_renaming(element):
        return splice(snapshot.text_of(snapshot.path), rename(snapshot, element, "new").changes[snapshot.path])[0]

    assert 'ref="/M/MDM/Thing/new"' in after_renaming(next(each for each in model.elements if each.id == "never"))
    definitions = (outline.root for outline in snapshot.outlines.values() if outline.path.suffix == ".cbe")
    renamed = after_renaming(next(definitions).by_id["Alert"].by_id["n"])
    assert "{{ new }}" in renamed
    assert 'if="new gt 1"' in renamed
    assert "https://hooks.example.org/…" in summary(model.root.by_id["Shop"], snapshot.project.causes)


def test_deleting_its_only_rule_does_not_make_a_binding_send_everything(snapshot_with):
    snapshot = snapshot_with(sending(inner='<bs:sendsRule ref="/M/MDM/Thing/never"/>'))
    rule = next(each for each in snapshot.project.model.elements if each.id == "never")
    text, _ = splice(snapshot.text_of(snapshot.path), delete_nodes(snapshot, [rule]).changes[snapshot.path])
    assert not ProjectSnapshot(snapshot.path, {snapshot.path: text}).can_run
