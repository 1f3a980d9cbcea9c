"""These tests cover completion in scenario files."""

import random
from functools import cache

import pytest

from bamstudio.editing.assist.scenarios import STEPS, assist_scenario
from bamstudio.editing.assist.yaml_tokens import yaml_tokens
from bamstudio.errors import InputError
from bamstudio.project.formats.yaml_nodes import parse_yaml
from bamstudio.project.loading import load_project
from bamstudio.scenarios.steps import read_step
from tests.support.folders import ROOT

EXAMPLES = ROOT / "models"
HEAD = "model: x.mm\ntests:\n  - name: first\n    steps:\n      - advance: PT1M\n  - name: second\n    steps:\n"


@cache
def project(name):
    return load_project(next((EXAMPLES / name).glob("*.mm")))


def offered(text, name="atm"):
    """Return the suggestions at the ^ in the text."""
    found = assist_scenario(project(name), text.replace("^", ""), text.index("^"))
    return [suggestion.text + suggestion.closing for suggestion in found.suggestions]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("- se^", ["send: "]),
        ("- {expect_k^", ["expect_kpis: {}"]),
        ("- se^: Refilled", ["send"]),
        ("- send: Paid^", ["Paid_Out"]),
        ("- {send: 'Paid^'}", ["Paid_Out"]),
        ("- send: Paid_Out\n  ^", ["data: {}", "time: "]),
        ("- {send: Paid_Out, data: {machine: 'a, b: {', ^}}", ["amount: "]),
        ("- {data: {am^}, send: Paid_Out}", ["amount: "]),
        ("- send: Paid_Out\n  data:\n    ^\n    amount: 5\n- send: Refilled", ["machine: "]),
        ("- send: Paid_Out\n  data: {machine: M1,\n    am^}", ["amount: "]),
        ("- {send: Refilled, data: {\n- expect: Mach^", ["Machine"]),
        ("- expect: Machine\n  values: {total_p^\n- advance: PT1M", ["total_paid: "]),
        ("- {expect: Machine, state: ^}", ["active", "ended"]),
        ("- expect_events: [^]", ["{type: }"]),
        ("- expect_events: [{type: Low^}]", ["Low_Cash"]),
        ("- expect_events:\n  - type: Low_Cash\n    data: {mach^}", ["machine: "]),
        ("- expect_events:\n    - type: Low_Cash\n  w^", ["within: "]),
        ("- send: Paid_Out # se^", []),
        ("- receive: A\n  message: |\n    fi^", []),
        ("- {send: Unknown, data: {^}}", []),
    ],
)
def test_steps_are_completed_in_block_and_in_flow_style(steps, expected, newline):
    text = HEAD + "".join(f"      {line}\n" for line in steps.split("\n"))
    assert offered(text.replace("\n", newline)) == expected


def test_the_file_its_tests_and_its_setup_have_their_own_keys():
    assert offered("mod^") == ["model: "]
    assert offered("model: ^") == ["CashMachines.mm"]
    assert offered("tests:\n- name: a\n  ste^") == ["steps: "]
    assert offered("tests:\n- name: se^") == []
    assert offered("setup:\n  - send: Refi^\ntests: []") == ["Refilled"]


@pytest.mark.parametrize("name", ["atm", "service-desk", "cold-chain"])
def test_every_name_in_an_example_is_offered_where_it_stands(name):
    text = next((EXAMPLES / name).glob("*.scenario.yaml")).read_text()
    before = ""
    for token in yaml_tokens(text):
        word = text[token.start : token.end]
        is_named = token.kind == "scalar" and (before in ("send", "expect", "type", "rule") or "/verdict" in before)
        if (token.kind == "key" and word not in STEPS) or (is_named and word != "null"):
            assert word in offered(f"{text[: token.start]}^{text[token.start :]}", name), (word, token)
        before = word


def test_the_keys_of_each_step_are_those_that_the_reader_takes(tmp_path):
    for verb, (_, keys) in STEPS.items():
        with pytest.raises(InputError) as raised:
            read_step(parse_yaml(f"{{{verb}: a, zzzzzz: b}}", tmp_path))
        assert set(raised.value.message.partition("Use ")[2].rstrip(".").split(", ")) == {verb, *keys}


def test_damaged_text_is_never_an_error():
    text, chance = (EXAMPLES / "atm" / "alerts.scenario.yaml").read_text()[:900], random.Random(1)
    for _ in range(500):
        start = chance.randrange(len(text))
        damaged = text[:start] + "".join(chance.choices("{}[]:,-'\"|#\n a", k=4)) + text[start + chance.randrange(30) :]
        offset = min(start + chance.randrange(9), len(damaged))
        assert damaged[:offset].endswith(assist_scenario(project("atm"), damaged, offset).typed)
