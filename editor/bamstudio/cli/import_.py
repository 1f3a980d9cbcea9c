"""The command `bamstudio import` creates a project from an event log or a Decision Server Insights solution."""

import tempfile
from contextlib import ExitStack
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from bamstudio.cli import parameters
from bamstudio.cli.advice import COMMAND_ADVICE
from bamstudio.cli.inputs import event_file
from bamstudio.cli.report import kpi_lines
from bamstudio.cli.terminal import printable
from bamstudio.errors import InputError, counted
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.importing.insights.new_project import OMISSIONS_FILE, import_solution
from bamstudio.importing.insights.sources import is_source
from bamstudio.importing.logs import advice
from bamstudio.importing.logs.column_roles import guess_roles, guess_steps
from bamstudio.importing.logs.new_project import NewProject
from bamstudio.importing.logs.plan import Promise
from bamstudio.importing.logs.sample import Roles, Sample, sample_of
from bamstudio.importing.logs.survey_reader import survey
from bamstudio.project.formats.column_mappings import with_saved_readings
from bamstudio.project.loading import load_project
from bamstudio.replay.log_replay import Replay, ReplayOptions
from bamstudio.validation.validator import require_valid, validate


@click.command("import")
@click.argument("logs", metavar="FILE...", nargs=-1, required=True, type=click.Path(allow_dash=True))
@click.option("-o", "--output", "folder", required=True, type=click.Path(path_type=Path), help="The project's folder.")
@click.option("--case-column", metavar="NAME", help="What identifies a case.  [default: guessed]")
@click.option("--activity-column", metavar="NAME", help="What happened.  [default: guessed]")
@click.option("--time-column", metavar="NAME", help="When it happened.  [default: guessed]")
@click.option(
    "--step-column",
    "steps",
    metavar="NAME",
    multiple=True,
    help="With one row for each case: it holds the time of a step; '' for none.  [default: guessed]",
)
@parameters.format_options
@click.option(
    "--end", "ends", metavar="ACTIVITY", multiple=True, help="It ends a case; '' for none.  [default: guessed]"
)
@click.option("--keep-open", type=click.IntRange(0, 36_500), metavar="DAYS", help="[default: enough to split no case]")
@click.option(
    "--within",
    "promises",
    type=(str, parameters.DURATION, str),
    metavar="B DURATION A",
    multiple=True,
    help="Alert unless B follows within DURATION of A; '' is the case's start.",
)
def command(
    logs: tuple[str, ...],
    folder: Path,
    case_column: str | None,
    activity_column: str | None,
    time_column: str | None,
    steps: tuple[str, ...],
    ends: tuple[str, ...],
    keep_open: int | None,
    promises: tuple[tuple[str, timedelta, str], ...],
    **format_values: Any,
) -> None:
    """Start a project from an event log, or from Decision Server Insights.

    For a log, its KPIs are printed. From Insights come business models (.bmd) and agent descriptors (.adsc), or a
    folder that holds them, and whatever cannot be carried over is listed. All options but -o are for logs.
    """
    if any(is_source(Path(log)) for log in logs):
        _import_solution(list(map(Path, logs)), folder)
        return
    temporaries = click.get_current_context().with_resource(ExitStack())
    files, options = [event_file(log, temporaries) for log in logs], ReadOptions(**format_values, advice=COMMAND_ADVICE)
    sample = sample_of(files[0], replace(options, time_column=time_column))
    given = Roles(
        *(sample.column_like(column) if column else "" for column in (case_column, activity_column, time_column))
    )
    if step_columns := _step_columns(sample, options, steps, given):
        options = replace(options, step_columns=step_columns)
        sample = sample_of(files[0], options)
    roles = guess_roles(sample, options, *given)
    _report_columns(sample, roles, options, files[0].name)
    found = survey(files, sample, roles, options)
    name = "Log" if logs[0] == "-" else Path(logs[0]).name.partition(".")[0]
    plan = advice.suggested_plan(name, found, list(filter(None, ends)) if ends else None)
    plan.days_open = plan.days_open if keep_open is None else keep_open
    plan.promises = [Promise(activity, after, limit) for activity, limit, after in promises]
    model = NewProject(sample, roles, options, found, plan).write(folder)
    _notify(advice.overview(found), *found.remarks)
    _notify(*advice.ending_advice(found, plan.ends, plan.days_open, found.ending(plan.ends, plan.days_open)))
    _notify(
        *(
            f"{promise.wording}: {advice.promise_advice(promise, found.keeping(promise, None))}"
            for promise in plan.promises
        )
    )
    _notify(f"The model is {model}.")
    _replay(model, files)


def _step_columns(sample: Sample, options: ReadOptions, named: tuple[str, ...], given: Roles) -> tuple[str, ...]:
    has_other_roles = given.activity or given.time
    if any(named) and has_other_roles:
        raise click.UsageError("--step-column gives the activity and the time, so leave out their own options.")
    if named or has_other_roles:
        return tuple(dict.fromkeys(sample.column_like(column) for column in named if column))
    return guess_steps(sample, options, given.case)


def _report_columns(sample: Sample, roles: Roles, options: ReadOptions, file: str) -> None:
    """Print which column has which role. Raises `InputError` if a role has no column."""
    for role, column in list(roles._asdict().items())[: 1 if options.step_columns else None]:
        if not column:
            raise InputError(f"No column looks like the {role}. Name it with --{role}-column.", file)
        _notify(f"The {role} is in the column {column}.")
    if options.step_columns:
        _notify(f"Each row is a whole case. Its steps are {', '.join(options.step_columns)}; see --step-column.")
    if date := sample.date_column(roles.time, options):
        _notify(f"The day is in the column {date}.")


def _import_solution(paths: list[Path], folder: Path) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        is_given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if is_given and option.name not in ("logs", "folder"):
            context.fail(f"{option.opts[0]} is for event logs, not for the files of Decision Server Insights.")
    imported = import_solution(paths, folder)
    _notify(*map(str, imported.omissions))
    if imported.omissions:
        _notify(f"What could not be carried over unchanged is listed above, and in {folder / OMISSIONS_FILE}.")
    contexts, types = counted(imported.context_count, "context"), counted(imported.event_type_count, "event type")
    _notify(
        f"The model is {imported.model}: {contexts}, {types} and {counted(imported.inbound_count, 'inbound event')}."
    )
    if errors := validate(load_project(imported.model), only_errors=True):
        _notify("It has errors to fix:", *map(str, errors))
        raise SystemExit(1)


def _replay(model: Path, files: list[EventFile]) -> None:
    options = ReplayOptions(with_saved_readings(ReadOptions(advice=COMMAND_ADVICE), model))
    with tempfile.TemporaryFile() as scratch:
        result = Replay(require_valid(load_project(model)), files, options, scratch).run()
        click.echo("\n".join(kpi_lines(result.engine)))
        if first := next(iter(result.failures), None):
            _notify(f"{counted(len(result.failures), 'event')} failed. The first is at {first.source}: {first.reason}.")
            raise SystemExit(1)


def _notify(*sentences: str) -> None:
    for sentence in sentences:
        click.echo(printable(sentence), err=True)
