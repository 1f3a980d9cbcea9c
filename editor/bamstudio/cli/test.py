"""The command `bamstudio test` runs scenario files, and reports their results and coverage."""

from contextlib import suppress
from itertools import groupby
from pathlib import Path

import click
from lxml import etree

from bamstudio.cli import parameters
from bamstudio.cli.advice import COMMAND_ADVICE
from bamstudio.cli.mistakes import list_unnoticed
from bamstudio.document.files import make_folder, read_text, replacing
from bamstudio.document.value import xml_safe
from bamstudio.errors import InputError, counted
from bamstudio.project.folders import SCENARIO_SUFFIX, scenario_files, scenarios_beside
from bamstudio.project.formats.model_names import is_of_another_model
from bamstudio.project.loading import load_project
from bamstudio.runtime.resources import require_trust
from bamstudio.scenarios.coverage import Coverage
from bamstudio.scenarios.runner import ScenarioResult, run_scenario
from bamstudio.scenarios.scenario_file import read_scenario
from bamstudio.validation.validator import require_valid
from bamstudio.workspace.output_kinds import JUNIT
from bamstudio.workspace.outputs import check_outputs
from bamstudio.workspace.protected_files import scenario_inputs


@click.command("test")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--junit", type=click.Path(dir_okay=False, path_type=Path), help="Also write the results as JUnit XML.")
@click.option("--coverage", "shows_coverage", is_flag=True, help="List the outcomes that no test brings about.")
@click.option("--mutate", is_flag=True, help="Plant one mistake at a time, and list those that no test notices.")
@click.option("--format", "output_format", type=click.Choice(["text", "json"]), help="The format of --mutate's list.")
@click.option(
    "--generate",
    "new_file",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write tests for what a model's scenarios leave untested, to this new file.",
)
@click.option("--mistake", metavar="ID", help="Generate only the test that notices this planted mistake.")
@click.option("--seed", type=click.IntRange(min=0), help="The seed of --generate's search. The default is 0.")
@parameters.set_option
@parameters.trust_option
def command(
    paths: tuple[Path, ...],
    junit: Path | None,
    shows_coverage: bool,
    mutate: bool,
    output_format: str | None,
    new_file: Path | None,
    mistake: str | None,
    seed: int | None,
    overrides: tuple[tuple[str, str], ...],
    trust_code: bool,
) -> None:
    """Run scenario files, all those under a folder, or those of a model."""
    if mutate and (junit or shows_coverage):
        raise click.UsageError("--mutate cannot be combined with --junit or --coverage.")
    if output_format and not mutate:
        raise click.UsageError("--format needs --mutate.")
    if new_file:
        if mutate or junit or shows_coverage or len(paths) > 1 or paths[0].name.endswith(SCENARIO_SUFFIX):
            raise click.UsageError("--generate takes one model, and none of --mutate, --junit and --coverage.")
        raise SystemExit(_generate(paths[0], dict(overrides), trust_code, new_file, mistake, seed or 0))
    if mistake or seed is not None:
        raise click.UsageError("--mistake and --seed need --generate.")
    files = [file for path in paths for file in _scenarios_at(path)]
    if not files:
        raise InputError(f"There is no *{SCENARIO_SUFFIX} file here. Write one, or use --generate FILE.", paths[0])
    if mutate:
        raise SystemExit(list_unnoticed(files, dict(overrides), trust_code, output_format == "json"))
    raise SystemExit(_run(files, junit, shows_coverage, dict(overrides), trust_code))


def _run(
    files: list[Path], junit: Path | None, shows_coverage: bool, overrides: dict[str, str], trust_code: bool
) -> int:
    """Run the tests in these files, print their results, and return the exit status."""
    if junit:
        _check_junit(junit, files)
    results: list[ScenarioResult] = []
    coverages: dict[Path, Coverage] = {}
    has_unusable_file = False
    for file in files:
        try:
            scenario = read_scenario(file)
            project = require_valid(load_project(scenario.model, overrides, trust_code))
            coverage = (
                coverages.setdefault(project.model.path.resolve(), Coverage(project.analysis))
                if shows_coverage
                else None
            )
            own = run_scenario(scenario, project, coverage)
        except InputError as error:
            own, has_unusable_file = (
                [ScenarioResult(file, "(the file cannot be run)", error.advised(COMMAND_ADVICE))],
                True,
            )
            click.echo(error, err=True)
        else:
            _print(file, own)
        results += own
    for coverage in coverages.values():
        _print_coverage(coverage)
    failed = sum(result.failure is not None for result in results)
    click.echo(f"{len(results) - failed} passed, {failed} failed")
    if junit:
        _write_junit(results, junit)
    return 2 if has_unusable_file else 1 if failed else 0


def _generate(
    model: Path, overrides: dict[str, str], trust_code: bool, file: Path, mistake: str | None, seed: int
) -> int:
    from bamstudio.cli.generated_tests import write_test_against, write_tests  # networkx is slow to import.

    project = require_valid(load_project(model, overrides, trust_code))
    require_trust(project)
    if mistake:
        return write_test_against(project, mistake, file, seed)
    write_tests(project, file, seed)
    return 0


def _scenarios_at(path: Path) -> list[Path]:
    if path.is_dir() or path.suffix.lower() != ".mm":
        return scenario_files(path)
    return [file for file in scenarios_beside(path) if not is_of_another_model(read_text(file), file, path)]


def _check_junit(junit: Path, files: list[Path]) -> None:
    make_folder(junit.parent)
    outputs, models = [(junit, JUNIT)], set()
    check_outputs(outputs, None, (path for file in files for path in scenario_inputs(file)))
    for file in files if junit.is_file() else ():
        with suppress(InputError):  # Running the file reports this.
            models.add(read_scenario(file).model)
    for model in models:
        try:
            project = load_project(model)
        except InputError:
            continue
        check_outputs(outputs, project)


def _print(file: Path, results: list[ScenarioResult]) -> None:
    click.echo(file)
    for result in results:
        click.echo(f"  FAIL  {result.name}\n        {result.failure}" if result.failure else f"  ok    {result.name}")


def _print_coverage(coverage: Coverage) -> None:
    model, total = coverage.model, len(coverage.possible)
    click.echo(f"{model.path}: {total - len(coverage.missed):,} of {counted(total, 'outcome')} covered")
    for element, what in coverage.missed:
        click.echo(f"  line {model.lines.position(element.node.start)[0]}, {element.owner.id}: never seen: {what}")


def _write_junit(results: list[ScenarioResult], path: Path) -> None:
    root = etree.Element("testsuites")
    for file, of_file in groupby(results, lambda result: xml_safe(str(result.file))):
        suite = etree.SubElement(root, "testsuite", name=file)
        for result in of_file:
            case = etree.SubElement(suite, "testcase", classname=file, name=xml_safe(result.name))
            if result.failure:
                etree.SubElement(case, "failure", message=xml_safe(str(result.failure)))
        suite.set("tests", str(len(suite)))
        suite.set("failures", str(len(suite.findall("*/failure"))))
    with replacing(path) as output:
        output.write(etree.tostring(root, xml_declaration=True, encoding="utf-8", pretty_print=True))
