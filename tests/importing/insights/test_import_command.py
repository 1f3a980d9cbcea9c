import json
import re
from xml.sax.saxutils import escape

import pytest

from bamstudio import limits
from tests.support.commands import as_json, bamstudio, refusal

MONDAY, TUESDAY = "2026-01-05T09:00:00Z", "2026-01-06T09:00:00Z"
LIBRARY = """\
a branch is a business entity identified by a code with a town.
a tier can be one of: Basic, Gold Plus.
an address is a concept with a street, a floor (integer) and a town.
A Member is a business entity identified by a card number.
a member has an address, a tier and an allowance (integer, 3 by default).
a member has a yearly allowance (integer).
a member has a branch town.
a member is related to a branch, named the home.
a pupil is a member.
a member event is a business event time-stamped by a moment (date & time) related to a member.
an enrolment is a member event with an address, related to a branch.
a loan is a member event with a number of days (integer), a fee (numeric) [optional] and some titles.
a loan has a tier.
a loan has a shelf.
a loan can be urgent.
a renewal is a loan.
a school visit is a business event with a card.
"""
STATEMENTS = """\
a member is initialized from an enrolment , where this member comes from the member of this enrolment :
  - set the address of this member to the address of this enrolment
  - set the tier of this member to gold plus
  - set the home of this member to the branch of this enrolment
  - set the branch town of this member to the town of the branch of this enrolment .
a pupil is initialized from a school visit, where this pupil comes from the card.
the yearly allowance of a member is the allowance of this member * 12.
"""


def agent(when="", priority="low", name="desk"):
    return f"""'{name}' is an agent related to a member, whose priority is {priority},
processing events:
- loan {when}, where this member comes from the member of this loan, with a horizon of 2 days"""


def wrapped(definitions, statements):
    return (
        f'<?xml version="1.0"?>\n<BusinessModelDefinition>\n<Bmd><![CDATA[{definitions}]]></Bmd>\n'
        f"<!-- a\nremark --><Bmi>{escape(statements)}</Bmi></BusinessModelDefinition>"
    )


def written(folder, files, **how):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, **how)
    return [folder / name for name in files]


def imported(folder, *sources):
    """What was not carried over, as lines that begin with the file's name."""
    result = bamstudio("import", *sources, "-o", folder / "new")
    assert result.exit_code == 0, result.stderr
    listed = (folder / "new" / "not-imported.txt").read_text()
    assert result.stderr.startswith(listed)
    assert [each for each in as_json("validate", folder / "new")["problems"] if each["severity"] != "warning"] == []
    return listed.replace(f"{folder}/", "").splitlines()


def replayed(folder, *events):
    lines = (json.dumps({"type": type_, "time": time, "data": data}) for type_, time, data in events)
    (folder / "events.jsonl").write_text("\n".join(lines))
    instances = as_json("run", folder / "new", folder / "events.jsonl")["instances"]
    return {(each["context"], *each["key"]): each["values"] for each in instances}


@pytest.mark.parametrize(
    ("name", "events", "expected"),
    [
        (
            "detectingMissingSensorEvent",
            [("user_init", {"user": "a"}), ("sensor_heartbeat", {"user": "a"}), ("sensor_heartbeat", {"user": "b"})],
            {("user", "a"): {"email": "a", "stop_sensor_event_count": 0, "sensor_heartbeat_count": 1}},
        ),
        (
            "promotion",
            [("store_init", {"store": "a"}), ("store_init", {"store": "a"}), ("cancel_promotion", {"store": "a"})],
            {("store", "a"): {"name": "a", "new_promotion_count": 0, "cancel_promotion_count": 1}},
        ),
        (
            "shippingpackage",
            [("package_move", {"id": "007"}), ("package_delivered", {"id": "007"})],
            {("package", "007"): {"id": "007", "package_move_count": 1, "package_delivered_count": 1}},
        ),
    ],
)
def test_a_sample_project_imports_and_runs(shared, tmp_path, name, events, expected):
    imported(tmp_path, shared / "samples" / "insights" / name)
    assert replayed(tmp_path, *((type_, MONDAY, data) for type_, data in events)) == expected


def test_the_descriptor_of_the_reference_text_takes_only_mondays(shared, tmp_path):
    text = (shared / "reference" / "events-entities-agents.txt").read_text()
    files = {
        "a.adsc": re.search(r"^'twitter.*?\n\n", text, re.DOTALL | re.MULTILINE)[0],
        "m.bmd": "a user is a business entity identified by a handle.\n"
        "a tweet is a business event related to a user named the poster.",
    }
    imported(tmp_path, *written(tmp_path, files))
    tweets = [(MONDAY, "ann"), (MONDAY, "bo"), (TUESDAY, "ann"), (TUESDAY, "cy"), ("2026-01-12T23:59:00Z", "ann")]
    users = replayed(tmp_path, *(("tweet", time, {"poster": poster}) for time, poster in tweets))
    assert {key: values["tweet_count"] for (_, key), values in users.items()} == {"ann": 2, "bo": 1}
    assert 'bs:priority="10"' in (tmp_path / "new" / "new.mm").read_text()


@pytest.mark.parametrize(
    ("models", "how"),
    [
        ({"m.bmd": wrapped(LIBRARY, STATEMENTS)}, {}),
        (
            {"a.BMD": STATEMENTS, "b/m.bmd": LIBRARY.replace(" ", "\u00a0 ")},
            {"encoding": "utf-8-sig", "newline": "\r\n"},
        ),
    ],
)
def test_events_create_and_reach_entities_of_every_kind(tmp_path, models, how):
    written(tmp_path / "old", {**models, "agent/agent.adsc": agent()}, **how)
    imported(tmp_path, tmp_path / "old")
    found = replayed(
        tmp_path,
        ("branch_record", MONDAY, {"code": "N", "town": "Leeds"}),
        ("enrolment", MONDAY, {"member": "1", "branch": "N", "address": {"street": "High St", "floor": 2}}),
        ("enrolment", MONDAY, {"member": "1", "branch": "S"}),
        ("school_visit", MONDAY, {"card": "2"}),
        ("loan", MONDAY, {"member": "1", "titles": ["Emma", "Kim"]}),
        ("renewal", MONDAY, {"member": "1"}),
        ("renewal", MONDAY, {"member": "2"}),
        ("loan", MONDAY, {"member": "nobody"}),
    )
    assert list(found) == [("branch", "N"), ("Member", "1"), ("pupil", "2")]
    assert found["Member", "1"] == {
        "card_number": "1",
        "address_street": "High St",
        "address_floor": 2,
        "address_town": None,
        "tier": "Gold Plus",
        "allowance": 3,
        "yearly_allowance": 36,
        "branch_town": "Leeds",
        "home": "N",
        "loan_count": 2,
    }
    assert found["pupil", "2"]["loan_count"] == 1


def test_an_entity_is_initialized_before_any_agent_gets_the_event(tmp_path):
    files = {
        "m.bmd": LIBRARY + "a member is initialized from a loan, where this member comes from the member.",
        "a.adsc": agent(priority="900"),
        "b.adsc": "'audit' is an agent, whose priority is -2, processing events: - loan when this loan is urgent",
    }
    imported(tmp_path, *written(tmp_path, files))
    assert replayed(tmp_path, ("loan", MONDAY, {"member": "1"}))["Member", "1"]["loan_count"] == 1
    model = (tmp_path / "new" / "new.mm").read_text()
    assert "bs:recent-count(loan, duration('P2D'))" in model
    assert re.findall(r'extensionName="(\w+)".*priority="-2"', model.partition("<kpiContext")[2]) == ["loan", "renewal"]


def test_conditions_filter(tmp_path):
    loans = [
        {
            "number_of_days": 7,
            "fee": 1.5,
            "tier": "Basic",
            "shelf": "O'Neil -- 2",
            "moment": "2026-03-07T23:30:00-05:00",
        },
        {"number_of_days": 21, "fee": 0, "tier": "Gold Plus", "urgent": True},
        {},
    ]
    passing = {
        "the number of days of this loan is more than 7": [1],
        "the number of days is at least 7 and the fee is less than 1 or the tier is Basic": [0, 1],
        "the number of days is between 1 and 7 and (the fee > 2 or the fee - 1 is 0.5)": [0],
        "the tier is not gold plus": [0, 2],
        "the tier is one of { Basic, Gold Plus } and it is not true that this loan is urgent": [0],
        "this loan is not urgent": [0, 2],
        'the shelf starts with "O\'Neil --"': [0],
        "the shelf of this loan is null": [1, 2],
        "the day of week of the moment of this loan is one of {Saturday, Sunday}": [0],
        "the month of the timestamp is January and the hour of the timestamp is 9": [1, 2],
        "the moment is after 2 days before now and the card number of the member is not empty": [0, 1, 2],
        "none of the following conditions are true :\n - the fee is 0\n - the number of days is 7": [2],
        "the colour of this loan is red": [],
    }
    agents = {f"{at}.adsc": agent(f"when {each}", name=at) for at, each in enumerate(passing)}
    imported(tmp_path, *written(tmp_path, {"m.bmd": LIBRARY, **agents}))
    found = replayed(tmp_path, *(("loan", MONDAY, {"member": str(at), **each}) for at, each in enumerate(loans)))
    counters = ["loan_count", *(f"loan_count_{number}" for number in range(2, len(passing) + 1))]
    passed = [[at for at in range(3) if found["Member", str(at)][counter]] for counter in counters]
    assert dict(zip(passing, passed, strict=True)) == passing


def test_what_is_not_carried_over_is_listed_with_the_line_in_the_users_file(tmp_path):
    definitions = """a car is a business entity identified by a plate. -- ours
a car has some drivers.
a car has an e-mail [mandatory] and an email.
a Car is a concept.
a trip is a business event related to a car with a route (a line string).
a trip has a length
a trip has a driver.
a part is a concept with a part.
a car has a part.
a van is a lorry."""
    statements = """
a car is enriched by the registry, given the plate from the plate of this car.
a car is initialized from a trip, where this car comes from the car of this trip:
 - set the email of this car to 5
 - print "<new>".
the email of a car is the email of this car + "!"."""
    descriptor = """'a' is an agent related to a car, whose priority is utmost, processing events:
- crash, where this car comes from the car of this crash
- trip
    when the length is more than 5, where this car comes from the car
- trip"""
    files = {"m.bmd": wrapped(definitions, statements), "a.adsc": descriptor, "r/late.brl": ""}
    written(tmp_path, files, newline="\r\n")
    expected = [
        ("a.adsc:1", "taken to be medium"),
        ("a.adsc:1", "rules or Java code"),
        ("a.adsc:2", "does not define 'crash'"),
        ("a.adsc:4", "compares a string with an integer. The filter is false()"),
        ("a.adsc:5", "No 'where'"),
        ("m.bmd:3", "Comments"),
        ("m.bmd:4", "list 'drivers'"),
        ("m.bmd:5", "'mandatory'"),
        ("m.bmd:5", "'email' becomes email_2"),
        ("m.bmd:6", "already defined in m.bmd, line 3"),
        ("m.bmd:7", "'line string'"),
        ("m.bmd:9", "found 'a trip has a driver'"),
        ("m.bmd:10", "contain itself"),
        ("m.bmd:12", "does not define 'lorry'"),
        ("m.bmd:15", "enrichment"),
        ("m.bmd:17", "a string, not an integer"),
        ("m.bmd:18", "print"),
        ("m.bmd:19", "depends on itself"),
        ("r/late.brl:1", "Rules"),
    ]
    listed = imported(tmp_path, tmp_path)
    assert len(listed) == len(expected), listed
    for line, (place, words) in zip(listed, expected, strict=True):
        assert line.startswith(f"{place}: ")
        assert words in line


CAR = "a car is a business entity identified by a plate with a c0.\n"
DOUBLING = "".join(f"a c{n} is a concept with a left (a c{n + 1}) and a right (a c{n + 1}).\n" for n in range(25))


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("m.bmd", CAR + "a x is a y.\na y is a x.", "m.bmd:2: 'x' inherits from itself: 'x' is 'y' is 'x'."),
        ("m.bmd", CAR + "".join(f"a c{n} is a c{n + 1}." for n in range(40)), "limit of 30 levels"),
        ("m.bmd", CAR + DOUBLING, "limit of 20,000"),
        ("m.bmd", " " * (limits.INSIGHTS_BYTES + 1), "limit of 1 MB"),
        ("m.bmd", "", "No business entity"),
        ("m.bmd", "<BusinessModelDefinition>\n<Bmd>", "m.bmd:2:6: The XML is not well-formed"),
        ("a.adsc", agent(), "Add the business model"),
    ],
    ids=["cycle", "deep", "doubling", "large", "empty", "broken", "no model"],
)
def test_unusable_input_is_refused_and_nothing_is_written(tmp_path, name, text, words):
    assert words in refusal("import", *written(tmp_path, {name: text}), "-o", tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_logs_and_their_options_do_not_mix_with_a_solution(tmp_path):
    model, log = written(tmp_path, {"m.bmd": CAR, "log.csv": ""})
    assert "log.csv: This is no business model" in refusal("import", model, log, "-o", tmp_path / "new")
    assert "--end is for event logs" in refusal("import", model, "--end", "x", "-o", tmp_path / "new")
