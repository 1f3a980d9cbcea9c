"""The command `bamstudio run` replays event files through a model, and prints or writes the results."""

import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import click

from bamstudio import garbage_collection, limits, native_threads
from bamstudio.cli import parameters
from bamstudio.cli.advice import COMMAND_ADVICE
from bamstudio.cli.cube import CubeTable
from bamstudio.cli.engines import replay_locally, replay_on_spark
from bamstudio.cli.inputs import event_files, input_paths
from bamstudio.cli.notices import notify, notify_of_failures
from bamstudio.cli.report import report_lines, summary_lines
from bamstudio.cli.terminal import printable
from bamstudio.dashboard.layouts import saved_or_automatic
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
from bamstudio.replay.log_replay import ReplayOptions, ReplayResult
from bamstudio.replay.results.exports import (
    ALERT_SUFFIXES,
    CUBE_SUFFIXES,
    INSTANCE_SUFFIXES,
    export_alerts,
    export_instances,
    export_report,
)
from bamstudio.replay.results.folder import FORMATS, ResultFolder
from bamstudio.replay.results.state_document import json_lines, state_document
from bamstudio.replay.sendable_events import sendable_events
from bamstudio.runtime.engine import EngineOptions
from bamstudio.spark.output_options import OutputOptions
from bamstudio.validation.validator import require_valid
from bamstudio.workspace.output_kinds import ALERTS, CUBE, INSTANCES, REPORT
from bamstudio.workspace.outputs import check_outputs


@click.command("run")
@click.argument("model", type=click.Path(path_type=Path))
@click.argument("events", metavar="[EVENTS...]", nargs=-1)
@click.option("--format", "output_format", type=click.Choice(["text", "json", "csv"]), default="text")
@click.option("--type", metavar="NAME", help="One event type for all events.")
@click.option("--type-column", metavar="NAME", help="The column or field with the event type.  [default: type]")
@click.option("--time-column", metavar="NAME", help="The column or field with the time.  [default: time]")
@parameters.format_options
@click.option("--map", "mappings", type=parameters.MAPPING, multiple=True, help="Fill a field from a column.")
@parameters.repeat_options
@parameters.set_option
@parameters.trust_option
@click.option("--order", type=click.Choice(["time", "arrival"]), default="time", show_default=True)
@click.option("--reorder-delay", type=parameters.DURATION, help="Hold events this long to put them in sequence.")
@click.option("--retries", type=click.IntRange(0, 1000), default=EngineOptions.retries, help="For the policy 'retry'.")
@click.option("--retry-delay", type=parameters.DURATION, default="PT1M", show_default=True)
@click.option("--start", metavar="TIME", help="Start the clock here; events with no time happen at the clock.")
@click.option("--until", metavar="TIME", help="After the last event, move the clock on to this time.")
@click.option("--alerts", type=parameters.output_file(ALERT_SUFFIXES), help="Write outbound events: .jsonl or .xml.")
@click.option("--instances", type=parameters.output_file(INSTANCE_SUFFIXES), help="Write instances: .csv or .xlsx.")
@click.option("--report", type=parameters.output_file((".html", ".htm")), help="Write the dashboard as a web page.")
@click.option("--cube", metavar="ID", help="Give the table of this cube, or of this context, instead.")
@click.option("--by", metavar="DIMENSION[:LEVEL]", multiple=True, help="Group the cube, as in CreationTime:month.")
@click.option("-o", "--output", type=parameters.output_file(CUBE_SUFFIXES), help="Write the cube: .csv, .xlsx, .json.")
@click.option(
    "--results", type=click.Path(path_type=Path), metavar="FOLDER", help="Write all results there, and print a summary."
)
@click.option("--results-format", type=click.Choice(FORMATS), default=FORMATS[0], show_default=True)
@click.option("--engine", type=click.Choice(["local", "spark"]), default="local", show_default=True)
@click.option("--master", metavar="URL", help="Spark's master.  [default: this machine's cores]")
@click.option("--partitions", type=click.IntRange(1, limits.PARTITIONS), help="On Spark.  [default: by cores and size]")
def command(
    model: Path,
    events: tuple[str, ...],
    output_format: str,
    mappings: tuple[tuple[str, str], ...],
    overrides: tuple[tuple[str, str], ...],
    trust_code: bool,
    order: str,
    reorder_delay: timedelta | None,
    retries: int,
    retry_delay: timedelta,
    start: str | None,
    until: str | None,
    alerts: Path | None,
    instances: Path | None,
    report: Path | None,
    cube: str | None,
    by: tuple[str, ...],
    output: Path | None,
    results: Path | None,
    results_format: str,
    engine: str,
    master: str | None,
    partitions: int | None,
    **reading_options: Any,
) -> None:
    """Replay event files and print the outcome.

    EVENTS are JSON Lines, JSON, CSV, TSV, Parquet, xlsx, XES or XML files, gzipped or not, or folders of them.
    - is standard input. Without EVENTS, the project's own logs are replayed.
    """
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
    if not cube and (by or output or output_format == "csv"):
        raise InputError("--by, --output and --format csv are for the table of a cube. Name one with --cube.")
    if engine == "local" and (master or partitions):
        raise InputError("--master and --partitions are for --engine spark.")
    if report and engine == "spark":
        raise InputError(
            "--report follows the KPIs over time, which needs all instances in one engine. Leave out --engine."
        )
    if results and (alerts or instances):
        raise InputError("--results has the alerts and the instances, so leave out --alerts and --instances.")
    folder = ResultFolder(results.absolute(), results_format) if results else None
    table, gadgets = CubeTable(project, cube, by) if cube else None, saved_or_automatic(project) if report else []
    outputs = (alerts, ALERTS), (instances, INSTANCES), (report, REPORT), (output, CUBE)
    options = ReplayOptions(
        reading,
        EngineOptions(reorder_delay, retry_delay, retries),
        keeps_arrival_order=order == "arrival",
        start=_time("--start", start, reading),
        until=_time("--until", until, reading),
        keeps_history=report is not None,
    )
    with ExitStack() as temporaries:
        files, scratch = event_files(events, temporaries), temporaries.enter_context(tempfile.TemporaryFile())
        check_outputs(outputs, project, input_paths(events, files))
        temporaries.enter_context(garbage_collection.tuned(garbage_collection.REPLAY))
        if engine == "spark":
            output_options = OutputOptions(bool(instances or not cube), bool(alerts or not cube), folder, cube, by)
            result = replay_on_spark(project, files, options, output_options, scratch, master, partitions)
        else:
            result = replay_locally(project, files, options, folder, scratch)
        _present(result, output_format, folder, table, output)
        if alerts:
            export_alerts(result.outbound, alerts, project.catalog)
        if instances:
            export_instances(result.engine, instances)
        if report:
            export_report(result, gadgets, report)
    raise SystemExit(1 if len(result.failures) else 0)


def _present(
    result: ReplayResult, output_format: str, folder: ResultFolder | None, table: CubeTable | None, output: Path | None
) -> None:
    account = result.account
    summary = folder.finish(result.engine, result.counts or Counter(), account) if folder else None
    is_text = output_format == "text" and not output
    if table:
        table.write(result, output_format, output)
    elif is_text:
        lines = summary_lines(result.engine, summary["counts"]) if summary else report_lines(result)
        sys.stdout.writelines(f"{line}\n" for line in lines)
    else:
        document = summary or state_document(result.engine, result.outbound, result.failures)
        pieces = json_lines(document | {"data": account.record()})
        while block := "".join(islice(pieces, 1000)):  # Standard output may be unbuffered.
            sys.stdout.write(block)
    if is_text:
        sys.stdout.writelines(f"{printable(line)}\n" for line in account.lines())
    if table or summary or output_format == "json":
        notify_of_failures(result)
    if not account.read:
        notify("The input holds no events.")
    elif not (account.is_clean or (is_text and sys.stdout.isatty())):
        notify(*account.lines())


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
