"""Changes to a scenario's text give the intended steps, and leave all other text as it was."""

import re
from copy import deepcopy
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bamstudio.editing.scenarios.yaml_text import YamlText
from bamstudio.project.formats.yaml_nodes import parse_yaml

FILE = Path("a.scenario.yaml")
HEAD = "# top\nmodel:   'A.mm'   # the model\ntests:\n"
TAIL = '\n  # the last test\n  - {name: "last",   steps: [ {advance: PT1S} ]}'
BODIES = [
    """\
  - name: block
    steps:
      # about the first
      - send: A   # beside
        data:
          # within
          id: "007"
          note: 'it''s'
          nothing:

      - advance: PT1M
      - receive: B
        message: |
          <a>
          # no comment
          </a>

      -
        expect_events:   # none else
        - type: X
        - {type: Y, data: {n: 1}}
      - expect_events: []  # empty
""",
    """\
  - name: flow
    steps: [{send: A, data: {id: 1, n: [1, 2,], only}}, advance: PT1M,  # between
      {expect: C, key: [a, b], values: {}},
      {expect_events: [{type: X}]}
    ]
""",
    """\
  - name: aliases
    steps: &all
    - &first {send: A, data: &data {id: &id "007", n: 1}}
    - *first  # again
    - &second
      send: B
      data: *data
    - expect: C
      key: *id
      values: &values
        n: 1
    - {expect_kpis: *values}
    - *second
  - name: the same
    steps: *all
""",
    "  - name: none\n    steps: []  # yet\n",
]
AWKWARD = [
    "007",
    "null",
    "~",
    "",
    " ",
    "yes",
    "a: b",
    "a #b",
    "'",
    '"',
    "a\nb\n",
    "*id",
    "&x",
    "- a",
    "{",
    "a,b",
    "é😀",
]
texts = st.sampled_from([*AWKWARD, "plain", "-5", "long " * 30]) | st.text(max_size=4)
names = st.sampled_from(["data", "id", "n", "send", "values", "a b", "null", "x: y", "expect_events"])
values = st.recursive(
    texts | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=3),
    max_leaves=5,
)
steps = st.dictionaries(names, values, min_size=1, max_size=3)


def read(text):
    return parse_yaml(text, FILE).plain()


def varied(data, value):
    """Return a value with a few of its parts changed, removed or added."""
    choice = data.draw(st.integers(0, 5))
    if choice == 0:
        return data.draw(values)
    if isinstance(value, dict):
        kept = {name: varied(data, item) for name, item in value.items() if data.draw(st.integers(0, 3))}
        return kept | (data.draw(steps) if choice == 1 else {})
    if isinstance(value, list):
        kept = [varied(data, item) for item in value if data.draw(st.integers(0, 3))]
        return [data.draw(values)] * (choice == 1) + kept + [data.draw(steps)] * (choice == 2)
    return value


@given(st.sampled_from(BODIES), st.sampled_from(["\n", "\r\n"]), st.booleans(), st.data())
def test_any_changes_give_the_intended_steps_and_touch_nothing_else(body, newline, ends_line, data):
    head, body, tail = (part.replace("\n", newline) for part in (HEAD, body, TAIL + "\n" * ends_line))
    text = YamlText(head + body + tail, FILE)
    wanted = read(text.text)
    for _ in range(3):
        number = data.draw(st.integers(0, len(wanted["tests"]) - 2))
        path, listed, before = ("tests", number, "steps"), wanted["tests"][number]["steps"], text.text
        positions = st.integers(0, max(len(listed) - 1, 0))
        at = data.draw(positions)
        change = data.draw(st.sampled_from(["put", "move", "remove", "duplicate", "insert"] if listed else ["insert"]))
        if change == "insert":
            listed.insert(at := at + data.draw(st.integers(0, bool(listed))), data.draw(steps))
            text = text.insert(path, at, deepcopy(listed[at]))
        elif change == "put":
            listed[at] = varied(data, listed[at])
            text = text.put((*path, at), deepcopy(listed[at]))
        elif change == "move":
            listed.insert(to := data.draw(positions), listed.pop(at))
            text = text.move(path, at, to)
        elif change == "remove":
            del listed[at]
            text = text.remove(path, at)
        else:
            listed.insert(at, deepcopy(listed[at]))
            text = text.duplicate(path, at)
        assert read(text.text) == wanted
        assert text.text.startswith(head)
        assert text.text.endswith(tail)
        assert "\n" not in text.text.replace(newline, "")
        if change in ("insert", "move", "duplicate"):
            assert set(re.findall(r"# [a-z ]+", before)) <= set(re.findall(r"# [a-z ]+", text.text))


STEPS = """\
steps:
  # first
  - {send: A, data: {id: "007",  n: 1}}  # one

  - expect: C  # two
    values:
      n: 1   # why
      m: 2
  - expect_events: []  # three
"""


@pytest.mark.parametrize(
    ("change", "old", "new"),
    [
        (lambda text: text.put(("steps", 0, "data"), {"id": "8", "n": "1"}), '"007"', '"8"'),
        (lambda text: text.put(("steps", 0, "data"), {"id": "007", "x": "null"}), ",  n: 1", ', x: "null"'),
        (lambda text: text.put(("steps", 1, "values"), {"n": None, "m": "2"}), "n: 1   #", "n: null   #"),
        (lambda text: text.put(("steps", 1, "values"), {"n": "1", "k": "yes"}), "m: 2", 'k: "yes"'),
        (
            lambda text: text.put(("steps", 2, "expect_events"), [{"type": "X"}]),
            " []  # three\n",
            "  # three\n      - type: X\n",
        ),
        (lambda text: text.insert(("steps",), 1, {"advance": "PT1M"}), "# one\n", "# one\n  - advance: PT1M\n"),
        (lambda text: text.remove(("steps",), 2), "  - expect_events: []  # three\n", ""),
    ],
)
def test_a_change_touches_only_its_own_characters(change, old, new):
    assert change(YamlText(STEPS, FILE)).text == STEPS.replace(old, new)


def test_comments_move_with_their_step():
    moved = YamlText(STEPS, FILE).move(("steps",), 0, 2).text
    assert moved.endswith('[]  # three\n  # first\n  - {send: A, data: {id: "007",  n: 1}}  # one\n')


def test_an_alias_is_written_out_only_when_it_would_change():
    text = YamlText("- {a: &x 1, b: &y 2}\n- {a: *x, b: *y}\n", FILE)
    assert text.put((0, "a"), "3").text == "- {a: 3, b: &y 2}\n- {a: 1, b: *y}\n"
    assert YamlText("- &x [a, b]\n- *x\n", FILE).move((0,), 0, 1).text == "- &x [b, a]\n- [a, b]\n"
    assert text.put((1, "a"), "3").text == "- {a: &x 1, b: &y 2}\n- {a: 3, b: *y}\n"
