"""This module writes the addresses of pages. They are relative, so the pages also work under a proxy's prefix."""

from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import quote, urlencode

from flask import request

from bamstudio.expressions.lexical import to_output
from bamstudio.service.web.parameters import number_in

Query = Iterable[tuple[str, str]]


def address(path: str, query: Query = ()) -> str:
    """Return the address of a page as seen from the service's root, such as `cases?q=T-1`."""
    text = urlencode(list(query), safe=":/@,", errors="replace")
    return f"{path}?{text}" if text else path


def link(path: str, query: Query = ()) -> str:
    """Return the address of a page as seen from the page that is being rendered."""
    return ("../" * (request.path.count("/") - 1) or "./") + address(path, query)


def own_address(**changes: object) -> str:
    """Return the present page's address as seen from the root, with some parameters replaced or, by None, removed."""
    kept = [(name, value) for name, value in request.args.items(multi=True) if name not in changes]
    changed = [(name, str(value)) for name, value in changes.items() if value is not None]
    return address(quote(request.path[1:]), [*kept, *changed])


def here(**changes: object) -> str:
    return link(own_address(**changes))


def case_query(context: str, key: Sequence[Any]) -> list[tuple[str, str]]:
    """Return the parameters that name a case in a way that outlives a rebuild."""
    return [("context", context), *(("key", to_output(part)) for part in key)]


def number_in_address(name: str) -> int:
    return number_in(name, 0, range(2**62))
