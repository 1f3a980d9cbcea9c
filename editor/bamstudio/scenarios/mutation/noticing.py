"""This module is the work by which the window's other process writes the test for one planted mistake."""

from bamstudio.project.folders import new_scenario_file
from bamstudio.project.loading import Project
from bamstudio.scenarios.generation.generator import generate_test_against
from bamstudio.scenarios.processes import Report


def noticing_test(project: Project, _report: Report, mutant_id: str) -> str | None:
    """Return a scenario, to be put beside the model, that notices a mistake, or None if the search finds none."""
    generated = generate_test_against(project, mutant_id, new_scenario_file(project.model.path, mutant_id, ()))
    return generated.text if generated else None
