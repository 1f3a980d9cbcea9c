"""These tests check the sentences of rules and shortcuts, and their place in the monitoring flow."""

import pytest

from bamstudio.flow.dot import as_dot
from bamstudio.project.loading import load_project
from bamstudio.sentences.elements import summary
from tests.support.models import (
    calendar,
    counter,
    inbound,
    mapping,
    metric,
    minutes,
    role,
    rule,
    tag,
    thing,
    trigger,
    write_model,
)

REPLIED = "step/extendedData/text = 'Replied'"
BY_STATUS = "if (status = 'High') then duration('PT4H') else if (status = 'Low' or status = 'None') then usual else ()"


def project_with(folder, *members):
    usual = tag("bs:parameter", id="usual", type="xsd:duration", value="PT40H")
    own = (
        inbound("step"),
        metric("status", "string", "step/extendedData/text"),
        metric("n", "integer", "step/extendedData/n"),
    )
    return load_project(write_model(folder, thing(*own, *members), more=calendar() + usual))


def element(project, id_):
    return next(element for element in project.model.elements if element.id == id_)


@pytest.mark.parametrize(
    ("written", "sentence"),
    [
        (
            rule(
                "promise", "it", role("from", "open"), role("until", "step", REPLIED), within="usual", calendar="Office"
            ),
            "Expects Replied within 5 working days (usual) of open. It counts only the opening hours of Office.",
        ),
        (
            rule("promise", "it", role("until", "step"), within=BY_STATUS, paused="status = 'Waiting'", warnAt="0.75"),
            "Expects step within a limit after the creation of the instance. The limit is 4 h if status is “High”; "
            "1 d 16 h (usual) if status is “Low” or “None”; otherwise none. It is paused while status is “Waiting”. "
            "It warns at 75% of the limit.",
        ),
        (rule("forbids", "it", role("on", "step", "status = 'A' or status = 'B'")), "Forbids A or B."),
        (rule("forbids", "it", role("on", "open", "status = 'A'")), "Forbids open (if status is “A”)."),
        (rule("promise", "it"), "Expects … before the instance ends."),
        (
            rule("sustained", "it", condition="n gt 5", for_=minutes(15), clearsWhen="n lt 5 - 1"),
            "Is violated when n is above 5 for longer than 15 min. A violation clears when n is below 4.",
        ),
        (rule("heartbeat", "it", role("on", "step"), every=minutes(90)), "Expects step at least every 1 h 30 min."),
        (rule("requires", "it", role("on", "step"), role("after", "open")), "Allows step only after open."),
        (rule("forbids", "it", role("on", "step", REPLIED), alerts="false"), "Forbids Replied. It emits no alerts."),
        (
            rule("atMost", "it", role("on", "step"), count=3, within=minutes(5)),
            "Allows step at most 3 times within 5 min.",
        ),
        (tag("stopwatch", id="it", **{"bs:while": "n gt 5"}), "Runs while n is above 5."),
        (
            tag("counter", tag("incrementedWhen", ref="step", **{"bs:if": "n gt 5"}), id="it"),
            "Goes up by one when step arrives (if n is above 5).",
        ),
        (
            metric("it", "integer", "step/extendedData/n", **{"bs:keep": "highest"}),
            "An integer, the highest value that it is given when step arrives.",
        ),
        (
            rule("forbids", "never", role("on", "step")) + counter("it", incrementedWhen="never"),
            "Goes up by one when never is violated.",
        ),
    ],
)
def test_a_summary_says_what_is_meant(tmp_path, written, sentence):
    project = project_with(tmp_path, written)
    assert summary(element(project, "it"), project.causes) == sentence


def test_a_rule_is_one_node_between_what_it_reads_and_what_reads_it(tmp_path):
    roles = role("from", "step"), role("until", "step", f"{REPLIED} and n gt 0 and reply/rounds gt 0")
    project = project_with(
        tmp_path,
        rule("promise", "reply", *roles, within=BY_STATUS, paused="status = 'Waiting'"),
        counter("late", incrementedWhen="reply"),
        metric("outcome", "string", mapping("reply/verdict")),
        trigger("slow", onEvent="open", when=f"reply/elapsed gt {minutes(1)}"),
    )
    flow, reply = project.flow, element(project, "reply")
    nodes = flow.showing(reply)
    edges = {(edge.source.id, edge.target.id): edge[2:] for edge in flow.links(nodes) if reply in edge[:2]}
    assert edges == {
        ("step", "reply"): (True, "from, until"),
        ("status", "reply"): (True, "limit, pause"),
        ("n", "reply"): (False, ""),
        ("reply", "late"): (True, "+1"),
        ("reply", "outcome"): (True, "verdict"),
        ("reply", "slow"): (False, "elapsed"),
    }
    assert not any("/" in node.id for node in flow.graph)
    assert reply not in flow.driven_by(element(project, "status")), "a violation may set what the limit reads"
    assert 'label="reply", shape=house' in as_dot(flow, project.model.root, nodes)
