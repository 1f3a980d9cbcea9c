"""The command `bamstudio run` replays event files through a model, and prints or writes the results."""

import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import click

from bamstudio import garbage_collection, limits
from bamstudio.cli import parameters
from bamstudio.cli.cube import CubeTable
from bamstudio.cli.engines import replay_locally, replay_on_spark
from bamstudio.cli.inputs import event_files, input_paths
from bamstudio.cli.notices import notify, notify_of_failures
from bamstudio.cli.replay_options import replay_options, wanted_replay
from bamstudio.cli.report import report_lines, summary_lines
from bamstudio.cli.terminal import printable
from bamstudio.dashboard.layouts import saved_or_automatic
from bamstudio.errors import InputError
from bamstudio.replay.log_replay import ReplayResult
from bamstudio.replay.results.exports import (
    ALERT_SUFFIXES,
    CUBE_SUFFIXES,
    INSTANCE_SUFFIXES,
    export_alerts,
    export_instances,
)
from bamstudio.replay.results.folder import FORMATS, ResultFolder
from bamstudio.replay.results.state_document import json_lines, state_document
from bamstudio.spark.output_options import OutputOptions
from bamstudio.workspace.output_kinds import ALERTS, CUBE, INSTANCES, REPORT
from bamstudio.workspace.outputs import check_outputs


@click.command("run")
@replay_options
@click.option("--format", "output_format", type=click.Choice(["text", "json", "csv"]), default="text")
@click.option("--alerts", type=parameters.output_file(ALERT_SUFFIXES), help="Write outbound events: .jsonl or .xml.")
@click.option("--instances", type=parameters.output_file(INSTANCE_SUFFIXES), help="Write instances: .csv or .xlsx.")
@click.option("--report", type=parameters.output_file((".html", ".htm")), help="Write a report as a web page.")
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
    output_format: str,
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
    **replaying: Any,
) -> None:
    """Replay event files and print the outcome.

    EVENTS are JSON Lines, JSON, CSV, TSV, Parquet, xlsx, XES or XML files, gzipped or not, or folders of them.
    - is standard input. Without EVENTS, the project's own logs are replayed.
    """
    project, events, options = wanted_replay(**replaying)
    if not cube and (by or output or output_format == "csv"):
        raise InputError("--by, --output and --format csv are for the table of a cube. Name one with --cube.")
    if engine == "local" and (master or partitions):
        raise InputError("--master and --partitions are for --engine spark.")
    if results and (alerts or instances):
        raise InputError("--results has the alerts and the instances, so leave out --alerts and --instances.")
    folder = ResultFolder(results.absolute(), results_format) if results else None
    table, gadgets = CubeTable(project, cube, by) if cube else None, saved_or_automatic(project) if report else []
    outputs = (alerts, ALERTS), (instances, INSTANCES), (report, REPORT), (output, CUBE)
    if report and engine == "local":
        options = replace(options, engine=replace(options.engine, records_steps=True), keeps_history=True)
    with ExitStack() as temporaries:
        files, scratch = event_files(events, temporaries), temporaries.enter_context(tempfile.TemporaryFile())
        check_outputs(outputs, project, input_paths(events, files))
        temporaries.enter_context(garbage_collection.tuned(garbage_collection.REPLAY))
        if engine == "spark":
            wants_all = bool(report or not cube)
            output_options = OutputOptions(wants_all or bool(instances), wants_all or bool(alerts), folder, cube, by)
            result = replay_on_spark(project, files, options, output_options, scratch, master, partitions)
        else:
            result = replay_locally(project, files, options, folder, scratch)
        _present(result, output_format, folder, table, output)
        if alerts:
            export_alerts(result.outbound, alerts, project.catalog)
        if instances:
            export_instances(result.engine, instances)
        if report:
            from bamstudio.replay.results.report_export import export_report  # Few runs need it.

            export_report(result, [Path(file.name).name for file in files], gadgets, report, engine == "spark")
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
