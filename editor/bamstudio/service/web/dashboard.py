"""The read-only dashboard for browsers."""

from collections.abc import Sequence
from typing import Any

from flask import Response

from bamstudio.errors import counted
from bamstudio.project.dashboards import Gadget
from bamstudio.reporting import html_report
from bamstudio.reporting.figures import Figure
from bamstudio.service.desk import Desk, UnavailableError
from bamstudio.service.processor import Processor
from bamstudio.service.questions import MissingError
from bamstudio.service.store.queries import query_figure
from bamstudio.service.web.routing import route

_REFRESH_SECONDS = 5


@route("GET /", "The dashboard, which refreshes itself.", gives="text/html")
def dashboard(desk: Desk) -> Any:
    gadgets = desk.setup.gadgets
    return _page(desk, gadgets, [f"gadgets/{number}" for number in range(1, len(gadgets) + 1)])


@route("GET /gadgets/<int:number>", "One gadget of the dashboard, counted from 1.", gives="text/html")
def gadget(desk: Desk, number: int) -> Any:
    gadgets = desk.setup.gadgets
    if not 1 <= number <= len(gadgets):
        raise MissingError(f"The dashboard has {counted(len(gadgets), 'gadget')}.")
    return _page(desk, [gadgets[number - 1]], [])


def live_figures(desk: Desk, gadgets: Sequence[Gadget]) -> tuple[str, list[Figure]]:
    """With a sentence on what they cover."""

    def from_memory(processor: Processor) -> tuple[str, list[Figure]]:
        recorder = processor.recorder
        if any(each.query for each in gadgets):
            processor.publish()
        covered = html_report.coverage(processor.engine)
        if retired := recorder.counts["retired"]:
            covered += f" Cubes and tables leave out {counted(retired, 'instance')} that ended long ago; KPIs do not."
        return covered, recorder.board.figures(gadgets, list(recorder.latest_alerts), recorder.counts["alerts"])

    covered, figures = desk.ask(from_memory)
    pairs = zip(gadgets, figures, strict=True)
    return covered, [query_figure(desk.store, each) if each.query else figure for each, figure in pairs]


def _page(desk: Desk, gadgets: Sequence[Gadget], links: Sequence[str]) -> Response:
    status = 200
    try:
        covered, figures = live_figures(desk, gadgets)
    except UnavailableError as error:  # The page must go on refreshing itself.
        status, covered, gadgets, figures = 503, str(error), [], []
    html = html_report.page(desk.setup.project, covered, gadgets, figures, links, _REFRESH_SECONDS)
    return Response(html, status, mimetype="text/html")
