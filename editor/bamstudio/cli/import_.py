"""`bamstudio import`"""

import tempfile
from contextlib import ExitStack
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from bamstudio.cli import parameters
from bamstudio.cli.inputs import event_file
from bamstudio.cli.report import kpi_lines
from bamstudio.cli.terminal import printable
from bamstudio.errors import InputError, counted
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.importing.insights.new_project import OMISSIONS_FILE, import_solution
from bamstudio.importing.insights.sources import is_source
from bamstudio.importing.logs import advice
from bamstudio.importing.logs.guessing import guess_roles
from bamstudio.importing.logs.new_project import NewProject
from bamstudio.importing.logs.plan import Promise
from bamstudio.importing.logs.sample import Roles, sample_of
from bamstudio.importing.logs.surveying import survey
from bamstudio.project.loading import load_project
from bamstudio.project.mappings import with_saved_readings
from bamstudio.simulation.replay import Replay, ReplayOptions
from bamstudio.validation.validator import require_valid, validate


@click.command("import")
@click.argument("logs", metavar="FILE...", nargs=-1, required=True, type=click.Path(allow_dash=True))
@click.option("-o", "--output", "folder", required=True, type=click.Path(path_type=Path), help="The project's folder.")
@click.option("--case-column", metavar="NAME", help="What identifies a case.  [default: guessed]")
@click.option("--activity-column", metavar="NAME", help="What happened.  [default: guessed]")
@click.option("--time-column", metavar="NAME", help="When it happened.  [default: guessed]")
@parameters.spelling_options
@click.option(
    "--end", "ends", metavar="ACTIVITY", multiple=True, help="It ends a case; '' for none.  [default: guessed]"
)
@click.option("--keep-open", type=click.IntRange(0, 36_500), metavar="DAYS", help="[default: enough to split no case]")
@click.option(
    "--within",
    "promises",
    type=(str, parameters.DURATION, str),
    metavar="B LENGTH A",
    multiple=True,
    help="Alert unless B follows within LENGTH of A; '' is the case's start.",
)
def command(
    logs: tuple[str, ...],
    folder: Path,
    case_column: str | None,
    activity_column: str | None,
    time_column: str | None,
    ends: tuple[str, ...],
    keep_open: int | None,
    promises: tuple[tuple[str, timedelta, str], ...],
    **spelling: Any,
) -> None:
    """Start a project from an event log, or from Decision Server Insights.

    For a log, its KPIs are printed. From Insights come business models (.bmd) and agent descriptors (.adsc), or a
    folder that holds them, and whatever cannot be carried over is listed. All options but -o are for logs.
    """
    if any(is_source(Path(each)) for each in logs):
        _import_solution(list(map(Path, logs)), folder)
        return
    temporaries = click.get_current_context().with_resource(ExitStack())
    files, options = [event_file(each, temporaries) for each in logs], ReadOptions(**spelling)
    sample = sample_of(files[0], replace(options, time_column=time_column))
    roles = guess_roles(
        sample,
        options,
        *(sample.column_like(each) if each else "" for each in (case_column, activity_column, time_column)),
    )
    for role, column in zip(Roles._fields, roles, strict=True):
        if not column:
            raise InputError(f"No column looks like the {role}. Name it with --{role}-column.", files[0].name)
        _tell(f"The {role} is in the column {column}.")
    if date := sample.date_column(roles.time, options):
        _tell(f"The day is in the column {date}.")
    found = survey(files, sample, roles, options)
    name = "Log" if logs[0] == "-" else Path(logs[0]).name.partition(".")[0]
    plan = advice.suggested_plan(name, found, list(filter(None, ends)) if ends else None)
    plan.days_open = plan.days_open if keep_open is None else keep_open
    plan.promises = [Promise(activity, after, limit) for activity, limit, after in promises]
    model = NewProject(sample, roles, options, found, plan).write(folder)
    _tell(advice.overview(found), *found.remarks)
    _tell(*advice.about_ends(found, plan.ends, plan.days_open, found.ending(plan.ends, plan.days_open)))
    _tell(*(f"{each.wording}: {advice.about_promise(each, found.keeping(each, None))}" for each in plan.promises))
    _tell(f"The model is {model}.")
    _replay(model, files)


def _import_solution(paths: list[Path], folder: Path) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        is_given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if is_given and option.name not in ("logs", "folder"):
            context.fail(f"{option.opts[0]} is for event logs, not for the files of Decision Server Insights.")
    imported = import_solution(paths, folder)
    _tell(*map(str, imported.omissions))
    if imported.omissions:
        _tell(f"What could not be carried over unchanged is listed above, and in {folder / OMISSIONS_FILE}.")
    contexts, types = counted(imported.context_count, "context"), counted(imported.event_type_count, "event type")
    _tell(f"The model is {imported.model}: {contexts}, {types} and {counted(imported.inbound_count, 'inbound event')}.")
    if errors := validate(load_project(imported.model), only_errors=True):
        _tell("It has errors to mend:", *map(str, errors))
        raise SystemExit(1)


def _replay(model: Path, files: list[EventFile]) -> None:
    options = ReplayOptions(with_saved_readings(ReadOptions(), model))
    with tempfile.TemporaryFile() as scratch:
        outcome = Replay(require_valid(load_project(model)), files, options, scratch).run()
        click.echo("\n".join(kpi_lines(outcome.engine)))
        if first := next(iter(outcome.failures), None):
            _tell(f"{counted(len(outcome.failures), 'event')} failed. The first is at {first.source}: {first.reason}.")
            raise SystemExit(1)


def _tell(*sentences: str) -> None:
    for sentence in sentences:
        click.echo(printable(sentence), err=True)
