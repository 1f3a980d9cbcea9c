"""This route lists the cases that a filter leaves and a search finds."""

from flask import Response, request

from bamstudio.analysis.cubes import named
from bamstudio.explore.case_list import PAGE_ROWS, CasePage, Listing, key_columns, listed_columns, title_of
from bamstudio.explore.columns import START, columns_of
from bamstudio.expressions.types import Type
from bamstudio.service.cases import answers
from bamstudio.service.roles import Role
from bamstudio.service.web.pages.filter_bar import FilterBar
from bamstudio.service.web.pages.frame import HTML, render
from bamstudio.service.web.parameters import choice_in, number_in
from bamstudio.service.web.routing import route
from bamstudio.service.writer import Writer

_MOST_COLUMNS = 24
_NUMERIC = (Type.INTEGER, Type.DECIMAL, Type.DURATION)


@route(
    "GET /cases", "The list of cases, as a page.", {"q": "A text to find."}, gives=HTML, settles=True, role=Role.VIEW
)
def cases_page(writer: Writer) -> Response:
    bar = FilterBar(writer.options.project, "cases")
    sorted_by = named(columns_of(bar.context), request.args.get("sort", START), "The cases have no value")
    is_descending = choice_in("order", ("descending", "ascending")) == "descending"
    listing = Listing(request.args.get("q", "").strip(), sorted_by.name, is_descending)
    number = number_in("page", 1, range(1, 10**7))
    answer = answers.ask(writer, bar.filter, CasePage(listing, number - 1))
    keys = key_columns(bar.context)
    listed = sorted(listed_columns(bar.context), key=lambda column: (column not in keys, not column.is_verdict))
    columns = [(column, title_of(column), column.type in _NUMERIC) for column in listed]
    return render(
        writer,
        "cases.html",
        tab="cases",
        bar=bar,
        kept=bar.parameters,
        answer=answer,
        listing=listing,
        columns=columns[:_MOST_COLUMNS],
        number=number,
        skipped=(number - 1) * PAGE_ROWS,
    )
