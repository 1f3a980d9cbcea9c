"""The command `bamstudio explore` replays event files, and prints the process that the cases went through."""

import sys
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from bamstudio import garbage_collection
from bamstudio.cli import parameters
from bamstudio.cli.causes_report import causes_document, causes_lines, wanted_rule
from bamstudio.cli.engines import replay_locally
from bamstudio.cli.inputs import event_files, input_paths
from bamstudio.cli.notices import notify, notify_of_failures
from bamstudio.cli.process_report import process_document, process_lines
from bamstudio.cli.replay_options import replay_options, wanted_replay
from bamstudio.errors import InputError
from bamstudio.explore.causes.query import CausesQuery
from bamstudio.explore.columns import context_named
from bamstudio.explore.filters import CaseFilter
from bamstudio.explore.process_map.drawing import MapDrawing
from bamstudio.explore.process_map.figures import MapQuery
from bamstudio.explore.process_map.files import save_map
from bamstudio.explore.process_map.svg import EstimatedFont
from bamstudio.explore.queries import CaseLogs
from bamstudio.replay.results.state_document import json_lines
from bamstudio.ui.requirements import FOR_ANY_SCREEN, require_libraries
from bamstudio.workspace.output_kinds import PROCESS_MAP
from bamstudio.workspace.outputs import check_outputs


@click.command("explore")
@replay_options
@click.option("--format", "output_format", type=click.Choice(["text", "json"]), default="text")
@click.option("--context", metavar="ID", default="", help="Whose instances are the cases.  [default: the first]")
@click.option("-o", "--output", type=parameters.output_file((".svg", ".png", ".dot")), help="Draw the map.")
@click.option("--causes", metavar="RULE", help="Also list what goes with this rule's violations; '' is the only rule.")
@click.option("--slow", is_flag=True, help="Also list what goes with slow cases.")
def command(
    output: Path | None, output_format: str, context: str, causes: str | None, slow: bool, **replaying: Any
) -> None:
    """Print the process behind a log: its activities, what follows what, and its variants.

    EVENTS are read as by `run`. Without EVENTS, the project's own logs are explored.
    """
    if slow and causes is not None:
        raise InputError("Give either --causes or --slow.")
    project, events, options = wanted_replay(**replaying)
    rule = None if causes is None else wanted_rule(project.model, causes, context)
    case_filter = CaseFilter(((rule and rule.context) or context_named(project.model, context)).id)
    if output and output.suffix.lower() == ".png":
        require_libraries(FOR_ANY_SCREEN)
    options = replace(options, engine=replace(options.engine, records_steps=True))
    with ExitStack() as temporaries:
        files, scratch = event_files(events, temporaries), temporaries.enter_context(tempfile.TemporaryFile())
        check_outputs([(output, PROCESS_MAP)], project, input_paths(events, files))
        temporaries.enter_context(garbage_collection.tuned(garbage_collection.REPLAY))
        result = replay_locally(project, files, options, None, scratch)
        log, account = CaseLogs(result.engine).log(case_filter), result.account
        found = CausesQuery(rule.id if rule else "").answer(log) if rule or slow else None
        if output_format == "json":
            of_causes = causes_document(found, rule) if found else {}
            sys.stdout.writelines(json_lines(process_document(log) | of_causes | {"data": account.record()}))
        else:
            lines = (*process_lines(log), *(causes_lines(found, rule) if found else ()))
            sys.stdout.writelines(f"{line}\n" for line in lines)
        if output:
            save_map(MapDrawing(MapQuery().answer(log), EstimatedFont), output, _svg_to_png)
        notify_of_failures(result)
    if not account.read:
        notify("The input holds no events.")
    elif not account.is_clean:
        notify(*account.lines())
    raise SystemExit(1 if len(result.failures) else 0)


def _svg_to_png(svg: bytes) -> bytes:
    from bamstudio.ui.explore.map_painting import svg_to_png  # Only this format needs Qt.

    return svg_to_png(svg)
