"""These routes show the dashboard, or one of its gadgets."""

from collections.abc import Mapping

from flask import Response

from bamstudio.dashboard.html_cards import CardLinks, rows_of_cards
from bamstudio.errors import counted
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.service.queries import MissingError
from bamstudio.service.roles import Role
from bamstudio.service.web.dashboard import live_figures
from bamstudio.service.web.pages.addresses import link
from bamstudio.service.web.pages.frame import HTML, markup, render
from bamstudio.service.web.routing import route
from bamstudio.service.writer import Writer


@route("GET /", "The dashboard, which refreshes itself.", gives=HTML, settles=True, role=Role.VIEW)
def dashboard(writer: Writer) -> Response:
    return _page(writer, dict(enumerate(writer.options.gadgets, 1)))


@route(
    "GET /gadgets/<int:number>",
    "One gadget of the dashboard, counted from 1.",
    gives=HTML,
    settles=True,
    role=Role.VIEW,
)
def gadget(writer: Writer, number: int) -> Response:
    gadgets = writer.options.gadgets
    if not 1 <= number <= len(gadgets):
        raise MissingError(f"The dashboard has {counted(len(gadgets), 'gadget')}.")
    return _page(writer, {number: gadgets[number - 1]})


def _page(writer: Writer, numbered: Mapping[int, Gadget]) -> Response:
    gadgets = list(numbered.values())
    subtitle, figures = live_figures(writer, gadgets)
    links = [CardLinks(link(f"gadgets/{number}")) for number in numbered]
    cards = markup(rows_of_cards(writer.options.project, gadgets, figures, links))
    return render(writer, "dashboard.html", may_be_framed=True, tab="", subtitle=subtitle, cards=cards)
