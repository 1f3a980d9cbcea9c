"""This module writes generated tests as the text of a scenario file, and saves that without replacing anything."""

import os
from pathlib import Path
from textwrap import indent
from typing import Any

from bamstudio.document.files import check_writable, make_folder, replacing
from bamstudio.errors import InputError
from bamstudio.project.folders import SCENARIO_SUFFIX, location_of
from bamstudio.project.formats.yaml_nodes import yaml_text
from bamstudio.scenarios.scenario_file import FORMAT_VERSION

_NOTICE = """\
# These tests were generated with the seed {seed}. They record what the model does now, not what it should do.
# Please review each one. Where an expectation is wrong, you have found a mistake in the model.
"""


def scenario_text(model: Path, file: Path, settings: dict[str, Any], tests: list[dict[str, Any]], seed: int) -> str:
    location = location_of(Path(os.path.realpath(model.parent), model.name), Path(os.path.realpath(file.parent)))
    head = yaml_text({"version": FORMAT_VERSION, "model": location, **settings, "tests": []}).removesuffix(" []\n")
    bodies = (indent(yaml_text({"tests": [test]}).removeprefix("tests:\n"), "  ") for test in tests)
    return _NOTICE.format(seed=seed) + head + "\n" + "\n".join(bodies)


def require_new_file(file: Path) -> None:
    """Raise `InputError` unless generated tests can be saved under this name."""
    if not file.name.endswith(SCENARIO_SUFFIX):
        raise InputError(f"The name of a scenario file must end in {SCENARIO_SUFFIX}.", file)
    if os.path.lexists(file):
        raise InputError("This file already exists, and someone may have reviewed it. Choose another name.", file)
    if file.parent.exists():
        check_writable(file)


def save_new(text: str, file: Path) -> None:
    require_new_file(file)
    make_folder(file.parent)
    with replacing(file) as output:
        output.write(text.encode("utf-8", "backslashreplace"))
