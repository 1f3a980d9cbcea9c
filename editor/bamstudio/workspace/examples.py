"""This module lists the example projects that come with BAM Studio. Users work on a copy, which they may change."""

import shutil
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from bamstudio.document.encoding import read_xml
from bamstudio.errors import InputError
from bamstudio.model import fields
from bamstudio.model.monitor import Model
from bamstudio.workspace.user_folders import data_folder


class Example(NamedTuple):
    """An example is a bundled project, with the title and description of its model."""

    model: Path
    title: str
    description: str

    def own_copy(self) -> Path:
        """Copy the example to the user's folder, and return the copy's model. Files that are already there are kept."""
        folder = data_folder() / "examples" / self.model.parent.name
        try:
            folder.mkdir(parents=True, exist_ok=True)
            for file in self.model.parent.iterdir():
                if file.is_file() and not (folder / file.name).exists():
                    shutil.copyfile(file, folder / file.name)
        except OSError as error:
            raise InputError(f"Cannot copy the example here: {error.strerror}.", folder) from error
        return folder / self.model.name


def bundled_examples() -> list[Example]:
    examples = []
    for path in Path(str(files("bamstudio_examples"))).glob("*/*.mm"):
        root = Model(read_xml(path), path).root
        description = root.value(fields.DESCRIPTION)
        examples.append(Example(path, root.name, description.unwrapped if description else ""))
    return sorted(examples, key=lambda example: example.title)
