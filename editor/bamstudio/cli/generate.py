"""The command `bamstudio generate` writes random events for a model."""

import sys
from collections.abc import Iterator
from datetime import datetime, tzinfo
from pathlib import Path

import click

from bamstudio.cli import parameters
from bamstudio.cli.streams import stop_when_output_fails
from bamstudio.document.files import replacing
from bamstudio.events.conversion import event_time
from bamstudio.events.event import Event
from bamstudio.events.writers.json_text import write_json_lines
from bamstudio.expressions.errors import EvaluationError
from bamstudio.project.formats.traffic_plan import RANGES, traffic_for
from bamstudio.project.loading import load_project
from bamstudio.simulator.random_traffic import generate
from bamstudio.validation.validator import require_valid
from bamstudio.workspace.output_kinds import GENERATED_MARK, RANDOM_EVENTS
from bamstudio.workspace.outputs import check_outputs


def _marked(events: Iterator[Event]) -> Iterator[Event]:
    for position, event in enumerate(events):
        if position == 0:
            event.extra = {**(event.extra or {}), **GENERATED_MARK}
        yield event


def _within(name: str) -> click.IntRange:
    return click.IntRange(RANGES[name].start, RANGES[name][-1])


def _start(text: str, zone: tzinfo) -> datetime:
    try:
        if time := event_time(text, zone):
            return time
    except EvaluationError as error:
        raise click.BadParameter(f"{error}.", param_hint="'--start'") from error
    raise click.BadParameter("it needs a time.", param_hint="'--start'")


@click.command("generate")
@click.argument("model", type=click.Path(path_type=Path))
@click.option("--plan", type=click.Path(path_type=Path), help="[default: the project's traffic.yaml, or one made up]")
@click.option("--events", type=_within("events"), help="How many events.")
@click.option("--keys", type=_within("keys"), help="How many keys are in use at a time.")
@click.option("--per-hour", type=_within("per_hour"), help="The mean rate.")
@click.option("--seed", type=_within("seed"))
@click.option("--disorder", type=parameters.DURATION, help="Let each event arrive up to this much late.")
@click.option("--start", metavar="TIME", default="2026-01-05T09:00:00Z", show_default=True)
@click.option("-o", "--output", type=parameters.output_file((".jsonl",)), help="[default: standard output]")
def command(model: Path, plan: Path | None, start: str, output: Path | None, **overrides: object) -> None:
    """Write random events for a model as JSON Lines."""
    project = require_valid(load_project(model))
    check_outputs([(output, RANDOM_EVENTS)], project, [plan] if plan else [])
    stop_when_output_fails()
    analysis = project.analysis
    traffic = traffic_for(analysis, plan)
    vars(traffic).update({name: value for name, value in overrides.items() if value is not None})
    events = (event for _, event in generate(traffic, analysis, _start(start, analysis.model.zone)))
    if output is None:
        write_json_lines(events, sys.stdout.buffer)
        return
    with replacing(output) as file:
        write_json_lines(_marked(events), file)
