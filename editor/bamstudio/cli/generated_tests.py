"""This module carries out `bamstudio test --generate`, which writes tests for what is untested."""

from pathlib import Path

import click

from bamstudio.cli.terminal import printable
from bamstudio.document.files import read_text
from bamstudio.errors import InputError, counted
from bamstudio.events.display import flat_fields
from bamstudio.expressions import lexical
from bamstudio.project.folders import find_model, scenarios_beside
from bamstudio.project.formats.model_names import is_of_another_model
from bamstudio.project.loading import Project
from bamstudio.replay.inputs import Advance, End
from bamstudio.runtime.population import key_text
from bamstudio.scenarios.coverage import Coverage
from bamstudio.scenarios.generation.files import require_new_file, save_new
from bamstudio.scenarios.generation.generator import GeneratedTests, generate_test_against, generate_tests
from bamstudio.scenarios.scenario_file import read_scenario
from bamstudio.scenarios.search.moves import Step
from bamstudio.sentences.durations import exact_duration

_NO_PROOF = "That is no proof that there is none."


def write_tests(project: Project, file: Path, seed: int) -> None:
    """Write the tests that the project lacks, and print what stays untested and which failures can happen."""
    require_new_file(file)
    generated = generate_tests(project, file, _scenarios(project.model.path, file), seed)
    if generated.tests:
        _save(generated, file)
    elif generated.uncovered or generated.unnoticed or generated.unrepeatable:
        _say("Nothing is left to test that the search can reach, so no file was written.")
    else:
        _say("Nothing is left to test, so no file was written.")
    if generated.failing:
        _say(f"Not counted on, because they fail: {counted(generated.failing, 'existing test')}.")
    if generated.unrepeatable:
        _say(f"Left out, because the model gave another result when run again: {generated.unrepeatable:,}.")
    _print_gaps(generated, project)
    if generated.failures:
        _say("Events can cause these failures:")
    for failure in generated.failures:
        _say(f"  {failure.text}{' The model asks for this failure.' * failure.is_policy}")
        for step in failure.example.steps:
            _say(f"      {_step_text(step)}")


def write_test_against(project: Project, mistake: str, file: Path, seed: int) -> int:
    """Write the test that notices one planted mistake, and return the exit status."""
    require_new_file(file)
    if generated := generate_test_against(project, mistake, file, seed):
        _save(generated, file)
        return 0
    _say(f"The search found no test that notices this mistake. {_NO_PROOF}")
    return 1


def _scenarios(model: Path, file: Path) -> dict[Path, str]:
    """Return the texts of the model's scenarios that lie in its project, or beside the new file."""
    paths = {path.resolve(): path for path in (*scenarios_beside(file), *scenarios_beside(model))}
    texts = {path: read_text(path) for path in paths.values()}
    return {path: text for path, text in texts.items() if _is_of(model, path, text)}


def _is_of(model: Path, file: Path, text: str) -> bool:
    try:
        return find_model(read_scenario(file, text).model).resolve() == model.resolve()
    except InputError:
        if file in scenarios_beside(model) and not is_of_another_model(text, file, model):
            raise
        return False


def _save(generated: GeneratedTests, file: Path) -> None:
    save_new(generated.text, file)
    _say(f"Wrote {counted(len(generated.tests), 'test')} to {file}:")
    for test in generated.tests:
        _say(f"  {test['name']}")
    _say("A generated test records what the model does now. Please review it.")


def _print_gaps(generated: GeneratedTests, project: Project) -> None:
    model, outcomes = project.model, Coverage(project.analysis).possible
    _say(f"{len(outcomes) - len(generated.uncovered):,} of {counted(len(outcomes), 'outcome')} covered")
    if generated.is_cut_short:
        _say("The model needs more tests than one run writes. Generate another file to go on.")
    elif generated.uncovered:
        _say(f"The search found no way to these outcomes. {_NO_PROOF}")
    for item in () if generated.is_cut_short else generated.uncovered:
        _say(f"  line {model.lines.position(outcomes[item].node.start)[0]}, {outcomes[item].owner.id}: {item.what}")
    if generated.unnoticed:
        _say("It found no test that notices these planted mistakes. Some may make no difference.")
    for sentence in generated.unnoticed:
        _say(f"  {sentence}")
    if generated.untried:
        _say(f"The model is large, so {counted(generated.untried, 'more mistake')} went untried. Use --mutate.")


def _step_text(step: Step) -> str:
    if isinstance(step, Advance):
        return f"advance {exact_duration(step.duration)}"
    if isinstance(step, End):
        return f"end {step.context} {key_text(step.key)}"
    data = ", ".join(f"{name}: {lexical.to_output(value)}" for name, value in flat_fields(step.data))
    return f"send {step.type}" + f" ({data})" * bool(data)


def _say(text: str) -> None:
    click.echo(printable(text))
