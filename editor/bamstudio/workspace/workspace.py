"""This module keeps track of the models that are open."""

import os
from pathlib import Path

from bamstudio.project.folders import find_model
from bamstudio.workspace.open_folder import OpenFolder
from bamstudio.workspace.open_model import OpenModel


class Workspace:
    """The workspace is the list of open models. Those in the same folder share one `OpenFolder`."""

    def __init__(self) -> None:
        self.models: list[OpenModel] = []

    @property
    def folders(self) -> list[OpenFolder]:
        return list(dict.fromkeys(model.folder for model in self.models))

    def open(self, given: Path) -> OpenModel:
        """Open a model, or the one in a folder, unless it is open already."""
        path = Path(os.path.abspath(find_model(given)))
        model = next((model for model in self.models if model.path == path), None)
        if model is None:
            folder = next((folder for folder in self.folders if folder.path == path.parent), None)
            model = OpenModel(folder or OpenFolder(path.parent), path)
            self.models.append(model)
        return model

    def close(self, model: OpenModel) -> None:
        self.models.remove(model)
