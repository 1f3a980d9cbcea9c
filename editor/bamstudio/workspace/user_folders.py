"""This module locates and writes the data that belongs to a user and not to a project."""

import json
import os
from pathlib import Path

import platformdirs

from bamstudio.document.files import make_folder, replacing

HOME_VARIABLE = "BAMSTUDIO_HOME"


def data_folder() -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or platformdirs.user_data_dir("bamstudio", appauthor=False))


def write_json(path: Path, content: object) -> None:
    make_folder(path.parent)
    with replacing(path) as file:
        file.write(json.dumps(content).encode())
