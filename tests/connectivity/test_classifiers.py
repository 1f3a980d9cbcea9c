from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from bamstudio import limits
from bamstudio.connectivity.bindings import Endpoint, OutboundBinding, inbound_bindings, outbound_bindings
from bamstudio.connectivity.classifiers.classify import Classifiers
from bamstudio.model.connectivity_kinds import ENDPOINT_KINDS
from bamstudio.project.loading import load_project
from tests.support.messages import classifier, connected, http, mail, receiving, sending, stylesheet
from tests.support.models import definitions, inbound, tag

CBE = """<CommonBaseEvent extensionName="Open" creationTime="2026-01-05T09:00:00Z">
<extendedDataElements name="id"><values>7</values></extendedDataElements></CommonBaseEvent>"""


@pytest.fixture
def reader(tmp_path):
    def make(*classifiers, xsl=None, members="", **attributes):
        (tmp_path / "events.cbe").write_text(definitions())
        (tmp_path / "open.xsl").write_text(xsl or stylesheet())
        (tmp_path / "close.xsl").write_text(stylesheet('<event type="Close"/>'))
        (tmp_path / "M.mm").write_text(connected(http(), receiving(*classifiers, **attributes), members=members))
        project = load_project(tmp_path)
        read = Classifiers(project, inbound_bindings(project)[0]).read
        return lambda message: read(message.encode() if isinstance(message, str) else message, "queue")

    return make


def seen(reading):
    assert not reading.problem
    assert reading.is_discarded == (not reading.events)
    return [(event.type, event.data.get("id")) for event in reading.events]


def test_bindings_are_plain_data(tmp_path):
    (tmp_path / "M.mm").write_text(connected(mail(to='a@x.org, "Desk, night" <b@x.org>'), sending("Alert")))
    kind = next(kind for kind in ENDPOINT_KINDS if kind.name == "mail")
    endpoint = Endpoint(
        "Shop", kind, "smtp://localhost", sender="monitor@example.org", recipients=("a@x.org", "b@x.org")
    )
    assert outbound_bindings(load_project(tmp_path)) == [OutboundBinding("Out", "json", endpoint, ("Alert",))]


def test_a_known_message_in_the_bindings_format_is_taken_as_it_is(reader):
    known = '{\n"type": "Open",\n"data": {"id": "7"}}'
    assert seen(reader(classifier("/*"))(known.encode("utf-16"))) == [("Open", "7")]
    assert seen(reader(format="cbe")(CBE)) == [("Open", "7")]
    assert seen(reader(format="cbe")(known)) == seen(reader()(CBE)) == seen(reader()('{"type": "Other"}')) == []


def test_the_bindings_type_is_for_records_that_have_its_fields_and_state_no_other(reader):
    read = reader(classifier("/json/card"), eventType="Step")
    assert seen(read('[{"id": "1"}, {"id": "2"}]')) == [("Step", "1"), ("Step", "2")]
    assert seen(read('{"type": "Close", "id": "1"}')) == [("Close", "1")]
    assert seen(read('{"type": "Other", "id": "1"}')) == []
    assert seen(read('{"card": 7}')) == [("Open", "7")]
    assert "yesterday" in read('{"id": "1", "time": "yesterday"}').problem


def test_xml_is_known_by_the_root_that_the_model_reads(reader):
    part = tag("eventPart", id="body", path="pay:order")
    read = reader(format="xml", members=inbound("order", type="", match="", inner=part, rootElement="pay:order"))
    assert b"urn:pay" in read('<order xmlns="urn:pay"/>').events[0].xml
    assert read("<order/>").is_discarded


def test_the_first_classifier_that_matches_wins_and_then_the_default(reader):
    tests = classifier("pay:payment[@card]"), classifier("/pay:*", "close.xsl")
    read = reader(*tests)
    first = read('<payment xmlns="urn:pay" card="007"/>')
    assert (seen(first), first.how) == (
        [("Open", "007")],
        "Classifier 1, 'pay:payment[@card]', matched, so open.xsl ran.",
    )
    assert seen(read('<payment xmlns="urn:pay"/>')) == [("Close", None)]
    assert read("<payment/>").is_discarded
    assert seen(reader(*tests, defaultTransformation="open.xsl")("<card>1</card>")) == [("Open", "1")]
    with ThreadPoolExecutor(4) as threads:
        readings = threads.map(read, (f'<payment xmlns="urn:pay" card="{n}"/>' for n in range(40)))
    assert list(map(seen, readings)) == [[("Open", str(n))] for n in range(40)]


def test_json_has_an_xml_view_and_a_stylesheet_may_give_several_events(reader):
    each = """<events><xsl:for-each select="json/lines"><event type="Add" time="{../at}" id="{n}" source="shop">
        <x><xsl:value-of select="field[@name='unit price']"/></x></event></xsl:for-each></events>"""
    read = reader(classifier("json[paid = 'true' and not(gone)]"), xsl=stylesheet(each))
    lines = '[{"n": 1, "unit price": 1e3}, {"n": 2, "unit price": 0.10}]'
    events = read(f'{{"paid": true, "gone": null, "at": "2026-01-05T10:00:00+01:00", "lines": {lines}}}').events
    assert [each.data for each in events] == [{"x": "1000"}, {"x": "0.10"}]
    assert events[1].time == datetime(2026, 1, 5, 9, tzinfo=UTC)
    assert events[1].extra == {"predefinedData": {"globalInstanceId": "2"}, "source": "shop"}
    assert read('{"paid": true}').is_discarded


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("", "empty"),
        ("hello", "neither JSON nor XML"),
        (b'{"a": "\xe9"}', "not UTF-8"),
        ('{"a": ', "not valid JSON"),
        ("<a>\n<b></a>", "Line 2: The XML is not well-formed"),
        ('<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>', "DOCTYPE"),
        ('{"type": "Open", "time": "yesterday", "data": {}}', "yesterday"),
        pytest.param("[" * 5000 + "]" * 5000, "nested deeper", id="deep"),
        pytest.param(f"<a>{'x' * limits.EVENT_BYTES}</a>", "over the limit", id="large"),
    ],
)
def test_a_flawed_message_is_a_problem_and_no_discard(reader, message, words):
    reading = reader(defaultTransformation="open.xsl")(message)
    assert words in reading.problem
    assert (reading.events, reading.is_discarded) == ([], False)


def recursion(argument, calls=1, until="false()"):
    call = f'<xsl:call-template name="t"><xsl:with-param name="p" select="{argument}"/></xsl:call-template>'
    body = f'<xsl:if test="not({until})">{call * calls}</xsl:if>'
    template = f'<xsl:template name="t"><xsl:param name="p"/>{body}</xsl:template>'
    return stylesheet(call.replace(argument, "1"), template)


@pytest.mark.parametrize(
    ("xsl", "words"),
    [
        (stylesheet("words"), "gave no element"),
        (stylesheet("<other/>"), "neither <event> nor"),
        (stylesheet('<event type="Open"/><event type="Open"/>'), "several root elements"),
        (stylesheet('<event type="Opne"/>'), "Did you mean 'Open'?"),
        (stylesheet('<event type="Open"><txet/></event>'), "Did you mean 'text'?"),
        (stylesheet('<event type="Open" time="soon"/>'), "soon"),
        (stylesheet('<xsl:message terminate="yes">No card</xsl:message>'), "No card"),
        (stylesheet("<a b=\"{document('events.cbe')}\"/>"), "open.xsl, line 4: document()"),
        (recursion("$p"), "deeper than the limit"),
        (recursion("concat($p, $p)"), "memory"),
    ],
    ids=lambda value: value[:20],
)
def test_a_stylesheet_that_goes_wrong_is_named(reader, xsl, words, monkeypatch):
    monkeypatch.setattr(limits, "TRANSFORMATION_SECONDS", 60)  # A busy machine must not meet that limit first.
    problem = reader(classifier(), xsl=xsl)("<payment/>").problem
    assert problem.startswith("open.xsl")
    assert words in problem


def test_a_stylesheet_that_never_ends_is_stopped_and_the_next_message_is_read(reader, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(limits, "TRANSFORMATION_SECONDS", 0.2)
        assert "stopped" in reader(classifier(), xsl=recursion("$p + 1", 2, "$p = 99"))("<payment/>").problem
    assert seen(reader(classifier())('<payment card="1"/>')) == [("Open", "1")]
