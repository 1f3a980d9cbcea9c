"""This module finds the places in a scenario's text at which a test fails."""

from collections.abc import Iterator
from typing import NamedTuple

import yaml

from bamstudio.project.formats.yaml_nodes import parse_yaml
from bamstudio.scenarios.runner import ScenarioResult
from bamstudio.scenarios.step_results import KeyPath, Match, StepStatus


class FailingPlace(NamedTuple):
    """A failing place is a range of characters within one line of a scenario, with what is wrong there."""

    start: int
    end: int
    line: int
    message: str
    step: int
    """This is the step's position in `ScenarioTest.steps`."""


def failing_places(result: ScenarioResult, text: str) -> Iterator[FailingPlace]:
    """Yield a place for each difference and each failed step of a detailed result. `text` is the text that was run.

    A test that fails outside its steps has no such place, only its `failure`.
    """
    for position, step in enumerate(result.steps):
        if step.status is not StepStatus.FAILED or result.case is None:
            continue
        root, path = parse_yaml(text, result.file).node, result.case.path_of(position)
        for difference in step.differences:
            # What is not listed has no place of its own, so it is marked at the step's first word.
            inner = difference.path[:1] if difference.match is Match.SURPLUS else difference.path
            at_key = difference.match is Match.SURPLUS or (difference.match is Match.UNKNOWN_NAME and inner[1:] != ())
            yield _place(_node_at(root, path + inner, at_key), text, difference.message, position)
        if not step.differences:
            yield _place(_node_at(root, path, False), text, step.message, position)


def _node_at(node: yaml.Node, path: KeyPath, at_key: bool) -> yaml.Node:
    key = None
    for part in path:
        key, node = (None, node.value[part]) if isinstance(part, int) else _pair(node, part)
    is_blank = node.start_mark.index == node.end_mark.index
    return key if key and (at_key or is_blank) else node


def _pair(mapping: yaml.Node, name: str) -> tuple[yaml.Node, yaml.Node]:
    return next((key, value) for key, value in mapping.value if key.value == name)


def _place(node: yaml.Node, text: str, message: str, step: int) -> FailingPlace:
    start = node.start_mark.index
    first_line = text[start : node.end_mark.index].partition("\n")[0].rstrip()
    return FailingPlace(start, start + len(first_line), node.start_mark.line + 1, message, step)
