"""These tests check that a planted cause is found and counted exactly, and that nothing else is claimed."""

import math
import random
from datetime import timedelta
from fractions import Fraction

import pytest

from bamstudio.explore.causes.query import CausesQuery, HadFactor
from bamstudio.explore.causes.significance import chance_among, chance_at_rate
from bamstudio.explore.filters import CaseFilter, HasValue
from bamstudio.replay.inputs import Advance, Send
from tests.support.commands import as_json, bamstudio, refusal
from tests.support.folders import SHARED
from tests.support.models import (
    context,
    counter,
    deadline,
    inbound,
    key,
    mapping,
    metric,
    minutes,
    role,
    rule,
    thing,
    trigger,
    write_model,
)
from tests.support.planted_causes import NORTH, NORTH_LATE, imported_tickets, ticket_rows, write_log
from tests.support.simulating import Simulating

SEEDS = range(12)
IN_TIME = rule("promise", "in_time", role("until", "close"), within=minutes(60))
NAMED = {"bs:activity": "step/extendedData/text"}


@pytest.fixture(scope="module")
def tickets(tmp_path_factory):
    return imported_tickets(tmp_path_factory.mktemp("tickets"))


def listed(model, rows, folder, *options):
    causes = as_json("explore", model, write_log(folder / "log.csv", rows), *options)["causes"]
    return [(cause["field"], cause["value"], cause["cases"], cause["violated"]) for cause in causes]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_planted_cause_is_the_only_row_and_without_one_there_is_none(tickets, tmp_path, seed):
    assert listed(tickets, ticket_rows(seed, True), tmp_path, "--causes", "") == [("team", "North", NORTH, NORTH_LATE)]
    assert listed(tickets, ticket_rows(seed, False), tmp_path, "--causes", "") == []


@pytest.mark.parametrize("seed", [5, 13])
def test_what_only_tells_the_age_of_a_case_does_not_go_with_slowness(tickets, tmp_path, seed):
    rows = [
        row | {"case": f"{row['case']}-{part}"} for part in (0, 1) for row in ticket_rows(seed + part, is_planted=False)
    ]
    assert listed(tickets, [row for row in rows if row["team"] != "Tiny"], tmp_path, "--slow") == []


def test_the_command_lists_causes_and_slow_cases_in_words(tickets, tmp_path):
    text = bamstudio("explore", tickets, "--causes", "Resolved_in_time").stdout
    assert "What goes with violations of Resolved in time" in text
    assert "team was North  31 of 33, against" in text
    slow = as_json("explore", tickets, "--slow")
    assert (slow["outcome"]["cases"], slow["outcome"]["violated"]) == (406, 102)
    assert (slow["causes"][0]["field"], slow["causes"][0]["value"]) == ("team", "North")
    plain = write_log(tmp_path / "plain.csv", ticket_rows(1, is_planted=False))
    assert "Nothing goes with it." in bamstudio("explore", tickets, plain, "--causes", "").stdout
    assert "causes" not in as_json("explore", tickets)


def test_the_command_refuses_a_rule_that_is_unknown_or_not_the_only_one(tickets, tmp_path):
    assert "Resolved_in_time" in refusal("explore", tickets, "--causes", "Resolved_in_tim")
    assert "either" in refusal("explore", tickets, "--causes", "", "--slow")
    (log := tmp_path / "none.jsonl").touch()
    assert "--slow" in refusal("explore", write_model(tmp_path, thing()), log, "--causes", "")
    model = write_model(tmp_path, thing(inbound("close"), IN_TIME, rule("forbids", "never", role("on", "close"))))
    assert "in_time, never" in refusal("explore", model, log, "--causes", "")
    assert as_json("explore", model, log, "--causes", "never")["causes"] == []
    assert as_json("explore", model, log, "--slow")["causes"] == []
    assert "No case is slow or closed." in bamstudio("explore", model, log, "--slow").stdout


class Cases:
    """This is a run of cases, each of which is a list of events with their minute, type and fields."""

    def __init__(self, model, cases, context=""):
        self.run, self.context, clock = Simulating(model), context, 0
        events = [
            (7 * number + minute, type, {"id": str(number)} | data)
            for number, case in enumerate(cases)
            for minute, type, data in case
        ]
        for minute, type, data in sorted(events, key=lambda event: event[0]):
            if minute > clock:
                self.run.add(Advance(timedelta(minutes=minute - clock)))
            self.run.add(Send(type, data))
            clock = minute

    def explored(self, conditions, query):
        return self.run.after(filter=CaseFilter(self.context, conditions), queries=(query,)).exploration

    def rows(self, rule_id, *conditions):
        """Return the rows in words, having checked that the filter of each gives the cases that it counts."""
        query = CausesQuery(rule_id)
        rows = self.explored(conditions, query).answers[query].rows
        for row in rows:
            for only_violated, count in ((False, row.cases), (True, row.violated)):
                assert self.explored((*conditions, HadFactor(rule_id, row.factor, only_violated)), query).count == count
        return [(row.factor.in_words(), row.violated, row.cases) for row in rows]


def model_with(folder, *members, **attributes):
    events = inbound("step"), inbound("close"), trigger("done", onEvent="close", ends=True)
    return write_model(folder, thing(*events, *members, **attributes))


def case(minutes_open, *steps, **data):
    return [(0, "Open", data), *((minute, "Step", fields) for minute, fields in steps), (minutes_open, "Close", {})]


def test_a_team_that_takes_over_counts_only_before_the_limit_and_pending_cases_do_not_count(tmp_path):
    team = metric("team", "string", "open/extendedData/text", "step/extendedData/text")
    cases = [case(90, (5, {"text": "North"}), (70, {"text": "Rescue"}), text="Desk")] * 20
    cases += [case(90, (5, {"text": "South"}), (70, {"text": "North"}), text="Desk")] * 10
    cases += [case(30, (5, {"text": "South"}), text="Desk")] * 60
    cases += [[(40, "Open", {"text": "North"})]] * 3
    assert Cases(model_with(tmp_path, team, IN_TIME), cases).rows("in_time") == [("team was North", 20, 20)]


def test_a_step_and_its_repeat_are_found_and_a_filter_applies(tmp_path):
    check, other = {"text": "Check"}, {"text": "Consult"}
    cases = [case(90, (2, check), (4, check), part="a")] * 20 + [case(90, (3, other), part="b")] * 15
    cases += [case(30, (2, check), part=part) for part in "ab" * 40]
    run = Cases(model_with(tmp_path, metric("site", "string", "open/extendedData/part"), IN_TIME, **NAMED), cases)
    assert run.rows("in_time") == [("repeated Check", 20, 20), ("passed through Consult", 15, 15)]
    assert run.rows("in_time", HasValue("site", ("b",))) == [("passed through Consult", 15, 15)]


def test_a_number_is_split_into_ranges_and_a_serial_number_is_not(tmp_path):
    amounts = random.Random(1).sample(range(1000, 1200), 200)
    numbers = metric("amount", "decimal", "open/extendedData/x"), metric("serial", "integer", "open/extendedData/n")
    model = model_with(tmp_path, *numbers, IN_TIME)
    large = [case(90 if amount >= 1160 else 30, x=amount, n=at) for at, amount in enumerate(amounts)]
    assert Cases(model, large).rows("in_time") == [("amount was at least 1,160", 40, 40)]
    early = [case(90 if at < 40 else 30, x=amount, n=at) for at, amount in enumerate(amounts)]
    assert Cases(model, early).rows("in_time") == []


def test_what_follows_from_the_rule_the_clock_or_the_ending_is_left_out(tmp_path):
    members = (
        metric("opened", "dateTime", "open/predefinedData/creationTime"),
        trigger("overdue", deadline(f"opened + {minutes(61)}")),
        metric("by_timer", "boolean", mapping("true()", on="overdue")),
        metric("by_rule", "boolean", mapping("true()", on="in_time")),
        metric("from_rule", "string", "in_time/verdict"),
        counter("updates", incrementedWhen="step"),
        metric("busy", "boolean", "updates gt 1"),
        metric("remark", "string", "close/extendedData/text"),
    )
    cases = [
        [(0, "Open", {}), *((at, "Step", {}) for at in range(9, length, 20)), (length, "Close", {"text": str(length)})]
        for length in (5, 20, 40, 90) * 30
    ]
    assert Cases(model_with(tmp_path, *members, IN_TIME), cases).rows("in_time") == []


def test_the_step_that_closes_a_case_is_a_part_of_its_outcome(tmp_path):
    ended = "if (step/extendedData/text = 'Decline') then step/predefinedData/creationTime else ()"
    model = model_with(tmp_path, metric("ended", "dateTime", ended), IN_TIME, **NAMED, **{"bs:closedAt": "ended"})
    cases = [[(0, "Open", {}), (5, "Step", {"text": "Decline"})]] * 20 + [case(30)] * 40
    assert Cases(model, cases).rows("in_time") == []


@pytest.mark.parametrize(
    "watching",
    [
        rule("forbids", "r", role("on", "step", "step/extendedData/n = 2"), role("after", "step")),
        rule("requires", "r", role("on", "step", "step/extendedData/n = 2"), role("after", "close")),
        rule("atMost", "r", role("on", "step"), count="1"),
        rule("sustained", "r", condition="level = 'high'", for_=minutes(10)),
        rule("heartbeat", "r", role("on", "step"), every=minutes(40)),
        rule("promise", "r", role("from", "step"), role("until", "close"), within=minutes(40), repeats="true"),
    ],
    ids=lambda text: text[4:].split()[0],
)
def test_each_kind_of_rule_has_causes_other_than_its_own_steps_and_values(tmp_path, watching):
    values = metric("team", "string", "open/extendedData/text"), metric("level", "string", "step/extendedData/part")

    is_about_level = "level" in watching

    def bad(team):
        second = [] if is_about_level else [(4, {"n": 2})]
        return case(90, (2, {"n": 1, "part": "high" if is_about_level else "low"}), *second, text=team)

    def good(team):
        return case(30, (2, {"n": 1, "part": "low"}), text=team)

    cases = [bad("North")] * 18 + [good("North")] * 2 + [bad("South")] * 12 + [good("South")] * 68
    assert Cases(model_with(tmp_path, *values, watching), cases).rows("r") == [("team was North", 18, 20)]


def test_a_parents_value_counts_as_it_was_when_the_case_began(tmp_path):
    of_job = {name: f"{name}/extendedData/id = ../key and {name}/extendedData/id = job" for name in ("add", "close")}
    job = context(
        "Job",
        inbound("add", creates=True, match=of_job["add"]),
        inbound("close", match=of_job["close"]),
        key("add/extendedData/id", name="job"),
        IN_TIME,
    )
    model = write_model(
        tmp_path,
        thing(inbound("step"), metric("tier", "string", "open/extendedData/text", "step/extendedData/text"), job),
    )

    def customer(tier, length):
        return [(0, "Open", {"text": tier}), (1, "Add", {}), (length, "Close", {}), (95, "Step", {"text": "gone"})]

    run = Cases(model, [customer("basic", 90)] * 15 + [customer("gold", 30)] * 30, "Job")
    assert run.rows("in_time") == [("Thing: tier was basic", 15, 15)]


@pytest.mark.parametrize("seed", range(5))
def test_the_chances_are_those_of_the_exact_sums(seed):
    rng = random.Random(seed)
    all_cases, all_violated, cases = rng.randrange(200, 400), rng.randrange(60, 90), rng.randrange(20, 60)
    violated, rate = rng.randrange(cases // 2, cases + 1), Fraction(rng.randrange(1, 40), 100)
    tail = range(violated, cases + 1)
    draws = sum(math.comb(all_violated, count) * math.comb(all_cases - all_violated, cases - count) for count in tail)
    throws = sum(math.comb(cases, count) * rate**count * (1 - rate) ** (cases - count) for count in tail)
    among = math.log(draws / math.comb(all_cases, cases))
    assert chance_among(violated, cases, all_violated, all_cases) == pytest.approx(among)
    assert chance_at_rate(violated, cases, float(rate)) == pytest.approx(math.log(throws))


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs ../shared")
def test_the_team_that_misses_most_deadlines_is_found_in_the_public_incidents(tmp_path):
    columns = "--case-column", "number", "--activity-column", "incident_state", "--time-column", "sys_updated_at"
    bamstudio("import", SHARED / "logs" / "incidents.csv", "-o", tmp_path, *columns, "--within", "Resolved", "P5D", "")
    causes = as_json("explore", tmp_path / "incidents.mm", "--causes", "")["causes"]
    assert ("assignment_group", "Group 10") in [(cause["field"], cause["value"]) for cause in causes[:3]]
    named = {factor["field"] for cause in causes for factor in (cause, *cause["alike"])}
    assert named.isdisjoint({"made_sla", "closed_code", "resolved_by", "active", "sys_mod_count", "activity"})
