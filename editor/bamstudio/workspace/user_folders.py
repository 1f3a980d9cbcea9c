"""Where BAM Studio keeps what belongs to a user and to no project."""

import os
from pathlib import Path

import platformdirs

HOME_VARIABLE = "BAMSTUDIO_HOME"


def data_folder() -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or platformdirs.user_data_dir("bamstudio", appauthor=False))
