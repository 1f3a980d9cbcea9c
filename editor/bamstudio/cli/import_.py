"""The command `bamstudio import` creates a project from an event log or a Decision Server Insights solution."""

import tempfile
from contextlib import ExitStack
from dataclasses import fields, replace
from datetime import UTC, tzinfo
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from bamstudio import garbage_collection
from bamstudio.cli import parameters
from bamstudio.cli.advice import COMMAND_ADVICE
from bamstudio.cli.inputs import event_files
from bamstudio.cli.notices import notify
from bamstudio.cli.promise_options import PromiseOptions, promise_options
from bamstudio.cli.report import kpi_lines, rule_lines
from bamstudio.errors import InputError, counted, quoted
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.expressions.errors import EVALUATION_ERRORS, cause_of
from bamstudio.importing.insights.new_project import OMISSIONS_FILE, import_solution
from bamstudio.importing.insights.sources import is_source
from bamstudio.importing.logs import advice
from bamstudio.importing.logs.column_roles import guess_roles
from bamstudio.importing.logs.new_project import NewProject
from bamstudio.importing.logs.promise_preview import previews
from bamstudio.importing.logs.sample import Roles, Sample, sample_of
from bamstudio.importing.logs.step_guess import guess_steps, possible_steps
from bamstudio.importing.logs.survey_reader import survey
from bamstudio.importing.logs.zone_choice import fitting_zone
from bamstudio.project.formats.column_mappings import for_model
from bamstudio.project.loading import load_project
from bamstudio.replay.log_replay import Replay, ReplayOptions
from bamstudio.validation.validator import require_valid, validate


@click.command("import")
@click.argument("logs", metavar="FILE...", nargs=-1, required=True, type=click.Path(allow_dash=True))
@click.option("-o", "--output", "folder", required=True, type=click.Path(path_type=Path), help="The project's folder.")
@click.option("--case-column", metavar="NAME", help="What identifies a case.  [default: guessed]")
@click.option("--activity-column", metavar="NAME", help="What happened.  [default: guessed]")
@click.option("--time-column", metavar="NAME", help="When it happened.  [default: guessed]")
@click.option("--start-column", metavar="NAME", help="When the activity started; '' for none.  [default: guessed]")
@click.option("--lifecycle-column", metavar="NAME", help="Says start or complete; '' for none.  [default: guessed]")
@click.option(
    "--step-column",
    "steps",
    metavar="NAME",
    multiple=True,
    help="With one row for each case: it holds the time of a step; '' for none.  [default: guessed]",
)
@parameters.format_options
@parameters.repeat_options
@click.option(
    "--end", "ends", metavar="ACTIVITY", multiple=True, help="It ends a case; '' for none.  [default: guessed]"
)
@click.option(
    "--keep-open", type=click.IntRange(0, 36_500), metavar="DAYS", help="[default: a year, or enough to split no case]"
)
@click.option(
    "--measure-work",
    "worked",
    metavar="ACTIVITY",
    multiple=True,
    help="Measure the time from its start to its completion; '' for none.  [default: one activity]",
)
@click.option(
    "--keep-column",
    "kept",
    metavar="NAME",
    multiple=True,
    help="Keep its last value in each case; '' for none.  [default: those that tell cases apart]",
)
@promise_options
def command(
    logs: tuple[str, ...],
    folder: Path,
    case_column: str | None,
    activity_column: str | None,
    time_column: str | None,
    start_column: str | None,
    lifecycle_column: str | None,
    steps: tuple[str, ...],
    ends: tuple[str, ...],
    keep_open: int | None,
    worked: tuple[str, ...],
    kept: tuple[str, ...],
    **values: Any,
) -> None:
    """Start a project from an event log, or from Decision Server Insights.

    For a log, its KPIs are printed. From Insights come business models (.bmd) and agent descriptors (.adsc), or a
    folder that holds them, and whatever cannot be carried over is listed. All options but -o are for logs.
    """
    if any(is_source(Path(log)) for log in logs):
        _import_solution(list(map(Path, logs)), folder)
        return
    promised = PromiseOptions(**{field.name: values.pop(field.name) for field in fields(PromiseOptions)})
    promised.check()
    temporaries = click.get_current_context().with_resource(ExitStack())
    files, options = event_files(logs, temporaries), ReadOptions(**values, advice=COMMAND_ADVICE)
    sample = sample_of(files[0], options)
    case, activity, time = (
        sample.column_like(name) if name else "" for name in (case_column, activity_column, time_column)
    )
    start, lifecycle = (name and sample.column_like(name) for name in (start_column, lifecycle_column))
    has_other_roles = any((activity, time, start, lifecycle))
    options = replace(options, step_columns=_step_columns(sample, steps, case, has_other_roles))
    roles, doubts = guess_roles(sample, options, case, activity, time, start, lifecycle)
    if doubts:
        raise doubts[0].error(files[0].name)
    _report_columns(sample, roles, options)
    options = replace(options, model_zone=_zone(sample, roles, options))
    found = survey(files, sample, roles, options, promised.columns(sample, roles))
    name = "Log" if logs[0] == "-" else Path(logs[0]).name.partition(".")[0]
    plan = advice.suggested_plan(name, found, [found.spelled(end) for end in ends if end] if ends else None)
    plan.days_open = plan.days_open if keep_open is None else keep_open
    if kept:
        plan.kept_columns = _kept_columns(sample, kept, sample.others(roles, options))
    plan.week = promised.week(str(options.model_zone))
    plan.promises = list(promised.promises(sample, roles, found, plan.week))
    plan.worked = list(dict.fromkeys(found.spelled(activity) for activity in worked if activity))
    if not worked:
        plan.worked = advice.suggested_work(found, (promise.activity for promise in plan.promises))
    try:
        outcomes = [f"{plan.wording(seen.promise)}: {advice.promise_advice(seen)}" for seen in previews(plan, found)]
    except EVALUATION_ERRORS as error:
        raise InputError(f"The promises cannot be worked out: {cause_of(error)}.") from error
    model = NewProject(sample, roles, options, found, plan).write(folder, _lasting(logs))
    notify(advice.overview(found), *found.remarks, *([] if kept else advice.about_left_out_columns(found, plan)))
    notify(*advice.ending_advice(found, plan.ends, plan.days_open, found.ending(plan.ends, plan.days_open)))
    notify(*outcomes)
    notify(f"The model is {model}.")
    _replay(model, files, options)


def _step_columns(sample: Sample, named: tuple[str, ...], case: str, has_other_roles: bool) -> tuple[str, ...]:
    if any(named) and has_other_roles:
        raise click.UsageError("--step-column gives the activity and the time, so leave out their own options.")
    if named or has_other_roles:
        return tuple(dict.fromkeys(sample.column_like(column) for column in named if column))
    guess = guess_steps(sample, case)
    if guess.doubtful:
        raise guess.error(sample.table.source.name)
    return guess.steps


def _kept_columns(sample: Sample, named: tuple[str, ...], others: list[str]) -> list[str]:
    columns = list(dict.fromkeys(sample.column_like(name) for name in named if name))
    if taken := next((column for column in columns if column not in others), None):
        raise InputError(f"--keep-column: {quoted(taken)} already gives the case, the activity or a time.")
    return columns


def _report_columns(sample: Sample, roles: Roles, options: ReadOptions) -> None:
    for role, column in list(roles._asdict().items())[: 1 if options.step_columns else 3]:
        notify(f"The {role} is in the column {column}.")
    if options.step_columns:
        notify(f"Each row is a whole case. Its steps are {', '.join(options.step_columns)}; see --step-column.")
        if others := [column for column in possible_steps(sample) if column not in options.step_columns]:
            notify(f"These columns hold times, but are not taken as steps: {', '.join(others)}.")
    notify(*advice.about_columns(sample, roles))


def _zone(sample: Sample, roles: Roles, options: ReadOptions) -> tzinfo:
    if options.zone:
        return options.zone
    if zone := fitting_zone(sample, roles, options):
        notify(f"The time zone is {zone}, which fits the log's offsets; see --timezone.")
    else:
        notify(
            "The log states no time zone, so the model's is UTC. If the times are local, name theirs with --timezone."
        )
    return zone or UTC


def _lasting(logs: tuple[str, ...]) -> list[Path]:
    """Return the logs that a project can list, which a pipe cannot be."""
    paths = [Path(log) for log in logs if log != "-" and not log.startswith(("/dev/", "/proc/"))]
    return [path for path in paths if path.is_file() or path.is_dir()]


def _import_solution(paths: list[Path], folder: Path) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        is_given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if is_given and option.name not in ("logs", "folder"):
            context.fail(f"{option.opts[0]} is for event logs, not for the files of Decision Server Insights.")
    imported = import_solution(paths, folder)
    notify(*map(str, imported.omissions))
    if imported.omissions:
        notify(f"What could not be carried over unchanged is listed above, and in {folder / OMISSIONS_FILE}.")
    contexts, types = counted(imported.context_count, "context"), counted(imported.event_type_count, "event type")
    notify(
        f"The model is {imported.model}: {contexts}, {types} and {counted(imported.inbound_count, 'inbound event')}."
    )
    if errors := validate(load_project(imported.model), only_errors=True):
        notify("It has errors to fix:", *map(str, errors))
        raise SystemExit(1)


def _replay(model: Path, files: list[EventFile], given: ReadOptions) -> None:
    project = require_valid(load_project(model))
    # The saved mapping has the rest, but holds its spelling only as the usual one.
    reading = replace(given, step_columns=(), zone=None)
    with tempfile.TemporaryFile() as scratch, garbage_collection.tuned(garbage_collection.REPLAY):
        result = Replay(project, files, ReplayOptions(for_model(reading, project.model)), scratch).run()
        click.echo("\n".join((*kpi_lines(result.engine), *rule_lines(result.engine))))
        notify(*result.account.lines())
        if len(result.failures):
            raise SystemExit(1)
