"""These routes serve the model's outline and the dashboard's figures to the editor."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import msgspec
from flask import Response, request

from bamstudio.dashboard import html_page
from bamstudio.dashboard.figures import Figure
from bamstudio.errors import InputError
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.service import long_reads
from bamstudio.service.figure_json import LiveBoard, figure_text, read_gadgets
from bamstudio.service.outline import outline_of
from bamstudio.service.processor import Processor
from bamstudio.service.roles import Role
from bamstudio.service.store.sql_gadgets import query_figure
from bamstudio.service.web.routing import JSON, route
from bamstudio.service.writer import Writer

_MAX_REQUESTED_GADGETS = 200
_FIRST_SLICE_SECONDS, _SLICE_SECONDS = 0.005, 0.1
_PATIENCE_SECONDS = 15
"""After this long, a request is answered without the cubes that are still being counted. The window waits for 20."""
_SLICES = ThreadPoolExecutor(1, "counting")
"""Requests take turns here, so that events wait for only one slice however many people are looking."""


@route("GET /internal/outline", role=Role.VIEW)
def outline(writer: Writer) -> Any:
    return Response(msgspec.json.encode(outline_of(writer.options.project)), mimetype=JSON)


@route("POST /internal/figures", role=Role.VIEW)
def figures_for_editor(writer: Writer) -> Any:
    """Return figures for the requested gadgets, including drill-downs, or for the layout if none is requested."""
    layout, requested = list(writer.options.gadgets), read_gadgets(request.get_data())
    if len(requested) > _MAX_REQUESTED_GADGETS:
        raise InputError(f"Ask for at most {_MAX_REQUESTED_GADGETS} gadgets.")
    # A caller must not run SQL of its own. An editor may also have kept a gadget from before a restart.
    gadgets = [gadget for gadget in requested if not gadget.query or gadget in layout] or layout
    subtitle, figures = live_figures(writer, gadgets)
    return Response(figure_text(LiveBoard(subtitle, layout, dict(zip(gadgets, figures, strict=True)))), mimetype=JSON)


def live_figures(writer: Writer, gadgets: Sequence[Gadget]) -> tuple[str, list[Figure]]:
    """Return a sentence on what the figures cover, and the current figure of each gadget."""
    end = time.monotonic() + _PATIENCE_SECONDS
    if any(gadget.query for gadget in gadgets):
        long_reads.publish(writer)

    def attempt(seconds: float, processor: Processor) -> tuple[str, list[Figure]] | None:
        recorder = processor.recorder
        builder, evicted = recorder.figure_builder, recorder.retirer.evicted
        if evicted and not builder.catch_up(gadgets, evicted, seconds) and time.monotonic() < end:
            return None
        figures = builder.figures(gadgets, list(recorder.latest_alerts), recorder.counts["alerts"], evicted=evicted)
        return html_page.subtitle_of(processor.engine), figures

    answer = writer.read(partial(attempt, _FIRST_SLICE_SECONDS))
    while answer is None:
        answer = _SLICES.submit(writer.read, partial(attempt, _SLICE_SECONDS)).result()
    subtitle, figures = answer
    pairs = zip(gadgets, figures, strict=True)
    return subtitle, [query_figure(writer.store, gadget) if gadget.query else figure for gadget, figure in pairs]
