"""This module declares the options of the commands that replay a log, and turns them into a replay's options."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import click

from bamstudio import garbage_collection, native_threads
from bamstudio.cli import parameters
from bamstudio.cli.advice import COMMAND_ADVICE
from bamstudio.cli.notices import notify
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.definitions import loose_name
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.times import TimeReader
from bamstudio.expressions.errors import EvaluationError
from bamstudio.model import fields
from bamstudio.project.folders import code_files
from bamstudio.project.formats.column_mappings import for_model
from bamstudio.project.formats.log_list import required_logs
from bamstudio.project.loading import Project, load_project
from bamstudio.replay.log_replay import ReplayOptions
from bamstudio.replay.sendable_events import sendable_events
from bamstudio.runtime.engine import EngineOptions
from bamstudio.validation.validator import require_valid

Command = TypeVar("Command", bound=Callable[..., None])
_DECLARATIONS: tuple[Callable[[Any], Any], ...] = (
    click.argument("model", type=click.Path(path_type=Path)),
    click.argument("events", metavar="[EVENTS...]", nargs=-1),
    click.option("--type", metavar="NAME", help="One event type for all events."),
    click.option("--type-column", metavar="NAME", help="The column or field with the event type.  [default: type]"),
    click.option("--time-column", metavar="NAME", help="The column or field with the time.  [default: time]"),
    parameters.format_options,
    click.option("--map", "mappings", type=parameters.MAPPING, multiple=True, help="Fill a field from a column."),
    parameters.repeat_options,
    parameters.set_option,
    parameters.trust_option,
    click.option("--order", type=click.Choice(["time", "arrival"]), default="time", show_default=True),
    click.option("--reorder-delay", type=parameters.DURATION, help="Hold events this long to put them in sequence."),
    click.option(
        "--retries", type=click.IntRange(0, 1000), default=EngineOptions.retries, help="For the policy 'retry'."
    ),
    click.option("--retry-delay", type=parameters.DURATION, default="PT1M", show_default=True),
    click.option("--start", metavar="TIME", help="Start the clock here; events with no time happen at the clock."),
    click.option("--until", metavar="TIME", help="After the last event, move the clock on to this time."),
)


class WantedReplay(NamedTuple):
    """This is the replay that a command line asks for."""

    project: Project
    events: tuple[str, ...]
    """These name the event files. They are the project's own logs if the command line names none."""
    options: ReplayOptions


def replay_options(command: Command) -> Command:
    """Give a command the arguments and options that `wanted_replay` takes."""
    return reduce(lambda declared, declare: declare(declared), reversed(_DECLARATIONS), command)


def wanted_replay(
    model: Path,
    events: tuple[str, ...],
    mappings: tuple[tuple[str, str], ...],
    overrides: tuple[tuple[str, str], ...],
    trust_code: bool,
    order: str,
    reorder_delay: timedelta | None,
    retries: int,
    retry_delay: timedelta,
    start: str | None,
    until: str | None,
    **reading_options: Any,
) -> WantedReplay:
    """Load the project, and check the options against it. Raises `InputError`."""
    native_threads.keep_polars_to_one()
    project = require_valid(load_project(model, dict(overrides), trust_code))
    if not any(code_files(project.model)):  # Users' code may leave files open, which only a collection would flush.
        garbage_collection.skip_collection_at_exit()
    reading = ReadOptions(**reading_options, fields_by_column=dict(mappings), notify=notify, advice=COMMAND_ADVICE)
    _check_names(reading, project)
    reading = for_model(reading, project.model)
    if not events:
        listed = required_logs(project.model.path)
        events, reading = tuple(map(str, listed.files())), listed.applied_to(reading)
    options = ReplayOptions(
        reading,
        EngineOptions(reorder_delay, retry_delay, retries),
        keeps_arrival_order=order == "arrival",
        start=_time("--start", start, reading),
        until=_time("--until", until, reading),
    )
    return WantedReplay(project, events, options)


def _check_names(reading: ReadOptions, project: Project) -> None:
    subscribed = {event.get(fields.EVENT_TYPE) for event in project.analysis.inbound_events}
    if reading.type and not project.catalog.find(reading.type) and subscribed.isdisjoint((reading.type, "")):
        advice = suggestion(reading.type, project.catalog.definitions)
        raise InputError(f"--type: the event type {quoted(reading.type)} is not defined.{advice}")
    known = {
        loose_name(field.label): field.label
        for its_fields in sendable_events(project.analysis).values()
        for field in its_fields
    }
    for field in reading.fields_by_column.values():
        if loose_name(field) not in known:
            raise InputError(f"--map: no event has the field {quoted(field)}.{suggestion(field, known.values())}")


def _time(option: str, text: str | None, reading: ReadOptions) -> datetime | None:
    try:
        return TimeReader(reading).event_time(text)
    except (EvaluationError, InputError) as error:
        raise InputError(f"{option}: {quoted(text)} is not a time such as 2026-01-05T18:00:00Z.") from error
