import json

from tests.support.commands import as_json, bamstudio, refusal

PLAN = """version: 1
events: 40
keys: 2
in_order: true
steps:
  - {send: Refilled, data: {machine: key, place: [Station, Mall], cash: 5000..6000}}
  - {send: Paid_Out, data: {machine: key, amount: 20..30}}
"""


def generated(*arguments):
    return [json.loads(line) for line in bamstudio("generate", *arguments).stdout.splitlines()]


def test_a_seed_gives_the_same_events_and_the_model_takes_them(example):
    assert generated(example, "--seed", 3) == generated(example, "--seed", 3) != generated(example, "--seed", 4)
    log = example.with_name("random.jsonl")
    bamstudio("generate", example, "--keys", 4, "-o", log)
    assert len(as_json("run", example, log)["instances"]) == 4


def test_each_key_goes_through_the_steps_of_the_plan(example):
    example.with_name("traffic.yaml").write_text(PLAN)
    by_key = {}
    for event in generated(example):
        by_key.setdefault(event["data"]["machine"], []).append(event["type"])
        assert 5000 <= event["data"].get("cash", 5000) <= 6000
        assert event["data"].get("place", "Mall") in ("Station", "Mall")
    assert sum(map(len, by_key.values())) == 40
    assert all(types == ["Refilled", "Paid_Out"][: len(types)] for types in by_key.values())


def test_disorder_changes_only_the_order(example):
    tidy, shuffled = generated(example), generated(example, "--disorder", "PT10M")
    assert shuffled != tidy
    assert sorted(map(json.dumps, shuffled)) == sorted(map(json.dumps, tidy))


def test_a_mistake_in_the_plan_is_named(example):
    example.with_name("traffic.yaml").write_text(PLAN.replace("amount", "amuont"))
    assert "Did you mean 'amount'?" in refusal("generate", example)
