"""This module loads what a run needs from the files around its model."""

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
    """The resources of a run are its reference tables, Python code and scoring models, read once at its start."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.tables = {table: rows_of(table) for table in project.model.of_kind(kinds.TABLE)}
        self.code = PythonCode(project)
        self.scorers = {agent: Scorer(agent) for agent in project.model.of_kind(kinds.SCORING_AGENT)}

    def load_agents(self) -> None:
        """Load the Python code and the scoring models, which fail if called before that. Raises `InputError`."""
        require_trust(self._project)
        self.code.load()
        for scorer in self.scorers.values():
            scorer.load()

    def function(self, element: Element) -> Callable[..., Any]:
        return partial(self.code.call_function, element)


def require_trust(project: Project) -> None:
    """Raise `InputError` if the project has Python code that the user has not trusted."""
    if python_elements(project) and not project.trusts_code:
        message = "This model runs Python code, which can do all that you can."
        raise InputError(message, project.model.path, code=ErrorCode.UNTRUSTED_CODE)
