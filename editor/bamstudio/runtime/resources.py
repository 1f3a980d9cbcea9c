"""What a run takes from the files around its model. They are read once, at its start."""

from collections.abc import Callable
from functools import partial
from typing import Any

from bamstudio.errors import ErrorCode, InputError
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.project.formats.python_files import python_elements
from bamstudio.project.formats.reference_tables import rows_of
from bamstudio.project.loading import Project
from bamstudio.runtime.agents.python_code import PythonCode
from bamstudio.runtime.agents.scoring import Scorer


class Resources:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.tables = {each: rows_of(each) for each in project.model.of_kind(kinds.TABLE)}
        self.code = PythonCode(project)
        self.scorers = {each: Scorer(each) for each in project.model.of_kind(kinds.SCORING_AGENT)}

    def load_agents(self) -> None:
        """Until then, calling Python code is a failure. Raises `InputError`."""
        require_trust(self._project)
        self.code.load()
        for scorer in self.scorers.values():
            scorer.load()

    def function(self, element: Element) -> Callable[..., Any]:
        return partial(self.code.call_function, element)


def require_trust(project: Project) -> None:
    if python_elements(project) and not project.trusts_code:
        message = "This model runs Python code, which can do all that you can."
        raise InputError(message, project.model.path, code=ErrorCode.UNTRUSTED_CODE)
