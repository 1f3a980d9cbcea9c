"""These routes show the dashboard, or one of its gadgets, with links that drill down."""

from collections.abc import Mapping
from dataclasses import replace

from flask import Response, request

from bamstudio.dashboard.case_conditions import narrowed
from bamstudio.dashboard.figures import DiagramContent, Figure, Grid, Series
from bamstudio.dashboard.html_cards import CardLinks, rows_of_cards
from bamstudio.errors import counted
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.formats.gadget_kinds import TREND_GRAINS, Display
from bamstudio.service.cases import answers
from bamstudio.service.cases.address import parameters_of
from bamstudio.service.queries import MissingError
from bamstudio.service.roles import Role
from bamstudio.service.web.pages.addresses import link
from bamstudio.service.web.pages.filter_bar import FilterBar
from bamstudio.service.web.pages.frame import HTML, is_browsing, markup, render
from bamstudio.service.web.routing import route
from bamstudio.service.writer import Writer


@route("GET /", "The dashboard, which refreshes itself.", gives=HTML, settles=True, role=Role.VIEW)
def dashboard(writer: Writer) -> Response:
    return _page(writer, "", dict(enumerate(writer.options.gadgets, 1)))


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
    shown = gadgets[number - 1]
    if "table" in request.args and shown.cube:
        shown = replace(shown, show="pivot", across="")
    return _page(writer, f"gadgets/{number}", {number: shown})


def _page(writer: Writer, path: str, numbered: Mapping[int, Gadget]) -> Response:
    project = writer.options.project
    bar, gadgets = FilterBar(project, path), [_with_chosen_grain(*pair) for pair in numbered.items()]
    # A browser asks again by itself, but a program reads the page once.
    answer = answers.figures(writer, gadgets, bar.filter, must_be_current=not is_browsing())

    def draw() -> str:
        assert answer.value
        figures = answer.value.figures
        links = [_links(bar, *card) for card in zip(numbered, gadgets, figures, strict=True)]
        return markup(rows_of_cards(project, gadgets, figures, links))

    cards = answer.value and answer.drawn(request.full_path, draw)
    values = {"bar": bar, "kept": bar.parameters, "answer": answer, "cards": cards}
    return render(writer, "dashboard.html", 200, True, tab="", **values)


def _with_chosen_grain(number: int, shown: Gadget) -> Gadget:
    chosen = (grain for grain in TREND_GRAINS if f"{number}:{grain}" in request.args.getlist("by"))
    return replace(shown, by=next(chosen, shown.by)) if shown.kind.display is Display.TREND else shown


def _links(bar: FilterBar, number: int, shown: Gadget, figure: Figure) -> CardLinks:
    """Return where the parts of a card lead, which is where a click leads in the window."""
    content, parts, choices = figure.content, list[str](), list[tuple[str, str]]()
    own = [(name, text) for name, text in bar.view if name == "by" and text.startswith(f"{number}:")]
    title = link(f"gadgets/{number}", [*bar.parameters, *own])
    if isinstance(content, Series):
        table = link(f"gadgets/{number}", [*bar.parameters, ("table", "yes")])
        parts = [table if step.gadget.show == "pivot" else _picked(bar, step.gadget) for step in content.steps]
    elif isinstance(content, Grid) and content.cases:
        parts = [link(f"cases/{case[0]}") if case else "" for case in content.cases]
    elif isinstance(content, Grid):
        parts = [_picked(bar, step.gadget) for step in content.steps]
    elif isinstance(content, DiagramContent) and any(context.id == shown.context for context in bar.contexts):
        parts = [link(f"cases/{drawn.instance}") for drawn in content.drawn]
    if isinstance(content, Series) and shown.kind.display is Display.TREND:
        others = [*bar.parameters, *(pair for pair in bar.view if pair not in own)]
        addresses = {grain: link(bar.path, [*others, ("by", f"{number}:{grain}")]) for grain in TREND_GRAINS}
        choices = list((addresses | {content.grain: ""}).items())
    elif shown.kind.display is Display.ALERTS:
        choices = [("Go to the inbox", link("inbox"))]
    has_cases = bool(content and figure.covers and not shown.query)
    behind = Gadget("instances", shown.kpi, shown.cube, shown.context, rule=shown.rule)
    return CardLinks(title, _picked(bar, behind) if has_cases else "", parts, choices)


def _picked(bar: FilterBar, picked: Gadget) -> str:
    """Add a group to the filter. For a whole figure, or a group that is already chosen, list the cases."""
    if not bar.contexts:
        return ""
    chosen = narrowed(bar.filter, picked, bar.project)
    if picked.within and chosen.conditions != bar.filter.conditions:
        return bar.link_with(chosen)
    violations_first = [("sort", f"{picked.rule}/verdict")] * bool(picked.rule)
    return link("cases", [*parameters_of(chosen, bar.project), *violations_first])
