"""The read-only dashboard for browsers, and its figures for the editor."""

from collections.abc import Sequence
from typing import Any

import msgspec
from flask import Response, request

from bamstudio.dashboard import html_report
from bamstudio.dashboard.figures import Figure
from bamstudio.errors import InputError, counted
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.service.figure_json import LiveBoard, figure_text, read_gadgets
from bamstudio.service.outline import outline_of
from bamstudio.service.processor import Processor
from bamstudio.service.queries import MissingError
from bamstudio.service.store.sql_gadgets import query_figure
from bamstudio.service.web.routing import JSON, route
from bamstudio.service.writer import UnavailableError, Writer

_REFRESH_SECONDS = 5
_MOST_ASKED = 200


@route("GET /", "The dashboard, which refreshes itself.", gives="text/html")
def dashboard(writer: Writer) -> Any:
    gadgets = writer.setup.gadgets
    return _page(writer, gadgets, [f"gadgets/{number}" for number in range(1, len(gadgets) + 1)])


@route("GET /gadgets/<int:number>", "One gadget of the dashboard, counted from 1.", gives="text/html")
def gadget(writer: Writer, number: int) -> Any:
    gadgets = writer.setup.gadgets
    if not 1 <= number <= len(gadgets):
        raise MissingError(f"The dashboard has {counted(len(gadgets), 'gadget')}.")
    return _page(writer, [gadgets[number - 1]], [])


@route("GET /internal/outline")
def outline(writer: Writer) -> Any:
    return Response(msgspec.json.encode(outline_of(writer.setup.project)), mimetype=JSON)


@route("POST /internal/figures")
def figures_for_editor(writer: Writer) -> Any:
    """The body lists the gadgets as far as the user has drilled into them. With none, it is those of the layout."""
    layout, asked = list(writer.setup.gadgets), read_gadgets(request.get_data())
    if len(asked) > _MOST_ASKED:
        raise InputError(f"Ask for at most {_MOST_ASKED} gadgets.")
    # A caller must not run SQL of its own. An editor may also have kept a gadget from before a restart.
    gadgets = [each for each in asked if not each.query or each in layout] or layout
    subtitle, figures = live_figures(writer, gadgets)
    return Response(figure_text(LiveBoard(subtitle, layout, dict(zip(gadgets, figures, strict=True)))), mimetype=JSON)


def live_figures(writer: Writer, gadgets: Sequence[Gadget]) -> tuple[str, list[Figure]]:
    """With a sentence on what they cover."""

    def from_memory(processor: Processor) -> tuple[str, list[Figure]]:
        recorder = processor.recorder
        if any(each.query for each in gadgets):
            processor.publish()
        subtitle = html_report.subtitle_of(processor.engine)
        if retired := recorder.counts["retired"]:
            subtitle += f" Cubes and tables leave out {counted(retired, 'instance')} that ended long ago; KPIs do not."
        return subtitle, recorder.board.figures(gadgets, list(recorder.latest_alerts), recorder.counts["alerts"])

    subtitle, figures = writer.ask(from_memory)
    pairs = zip(gadgets, figures, strict=True)
    return subtitle, [query_figure(writer.store, each) if each.query else figure for each, figure in pairs]


def _page(writer: Writer, gadgets: Sequence[Gadget], links: Sequence[str]) -> Response:
    status = 200
    try:
        subtitle, figures = live_figures(writer, gadgets)
    except UnavailableError as error:  # The page must go on refreshing itself.
        status, subtitle, gadgets, figures = 503, str(error), [], []
    html = html_report.page(writer.setup.project, subtitle, gadgets, figures, links, _REFRESH_SECONDS)
    return Response(html, status, mimetype="text/html")
