import pytest

from bamstudio.editing.edit import Place
from bamstudio.workspace.workspace import Workspace


class Desk:
    """An open model without a window."""

    def __init__(self, path):
        self.model = Workspace().open(path)
        self.folder = self.model.folder

    @property
    def snapshot(self):
        return self.model.current_snapshot()

    @property
    def text(self):
        return self.folder.texts[self.model.path]

    def __getitem__(self, path):
        elements = (each for outline in self.snapshot.outlines.values() for each in outline.elements if each.id)
        return next(
            each for each in elements if "/".join(up.id for up in reversed(list(each.lineage()))).endswith(f"/{path}")
        )

    def do(self, plan, *arguments):
        self.model.perform(lambda snapshot: plan(snapshot, *arguments), Place(self.model.path))

    def save(self):
        self.folder.save()


@pytest.fixture
def writer():
    return Desk
