"""This module renders a template inside the frame that all pages share, and serves the files that they load."""

from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any

from flask import Response, request
from jinja2 import Environment, FunctionLoader, StrictUndefined
from lxml import etree
from markupsafe import Markup

from bamstudio.dashboard.html_tags import Node
from bamstudio.errors import counted, quoted
from bamstudio.expressions.display import readable
from bamstudio.expressions.lexical import to_output
from bamstudio.expressions.local_times import localized
from bamstudio.service.alerts.api import AlertState
from bamstudio.service.queries import MissingError
from bamstudio.service.roles import Role
from bamstudio.service.web.guards import may
from bamstudio.service.web.pages.addresses import here, link, own_address
from bamstudio.service.web.pages.banner import troubles_of
from bamstudio.service.web.routing import ROUTES, route
from bamstudio.service.writer import Writer

HTML = "text/html"
_REFRESH_SECONDS = 5
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src {styles}; img-src 'self' data:; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'"
)
_ASSETS = {
    "cards.css": ("report/style.css", "text/css"),
    "page.css": ("web/page.css", "text/css"),
    "page.js": ("web/page.js", "text/javascript"),
    "icon.svg": ("icons/bamstudio.svg", "image/svg+xml"),
}
_HEADINGS = {
    400: "That cannot be done",
    401: "A password is needed",
    403: "That is not allowed",
    404: "That is not here",
    429: "The service is busy",
    503: "The service is not ready",
}


@cache
def _resource(path: str) -> str:
    return files("bamstudio_resources").joinpath(path).read_text("utf-8")


@cache
def _inline_style() -> str:
    """Return the style sheets as one text, for a reader who has no password with which to load them."""
    return "".join(_resource(path) for path, media_type in _ASSETS.values() if media_type == "text/css")


def _asset_link(name: str) -> str:
    """Return an address that changes with the file, so that a browser can keep the file."""
    return link(f"assets/{name}", [("v", sha256(_resource(_ASSETS[name][0]).encode()).hexdigest()[:8])])


_TEMPLATES = Environment(
    loader=FunctionLoader(lambda name: _resource(f"web/{name}")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(asset=_asset_link, link=link, here=here, own_address=own_address)
_TEMPLATES.filters.update(readable=readable, exact=to_output, counted=counted)


def render(writer: Writer, template: str, status: int = 200, may_be_framed: bool = False, **values: Any) -> Response:
    """Return a page. One with buttons must not be framed, since another site could then trick people into clicks."""
    model, is_inside = writer.options.project.model, may(Role.VIEW)
    frame = {
        "is_inside": is_inside,
        "inline_style": Markup(_inline_style()),
        "model": model.root.name if is_inside else "BAM Studio",
        "zone": str(model.zone),
        "troubles": list(troubles_of(writer.status, model.zone)) if is_inside else [],
        "open_alerts": writer.status.report().alerts_by_state.get(AlertState.OPEN, 0),
        "may_handle": may(Role.HANDLE),
        "refresh": _REFRESH_SECONDS if request.method == "GET" and status in (200, 429, 503) else 0,
        "tab": None,
        "kept": (),
        "answer": None,
    }
    html = _TEMPLATES.get_template(template).render(frame | values)
    styles = "'self'" if is_inside else f"'sha256-{b64encode(sha256(_inline_style().encode()).digest()).decode()}'"
    policy = _POLICY.format(styles=styles) + ("" if may_be_framed else "; frame-ancestors 'none'")
    headers = {"Content-Security-Policy": policy, "Referrer-Policy": "same-origin"}
    return Response(html.encode(errors="replace"), status, headers, HTML)


def local(writer: Writer, data: Any) -> Any:
    return localized(data, writer.options.project.model.zone)


def markup(nodes: Iterable[Node]) -> Markup:
    """Return elements as HTML that a template takes as it is. lxml has escaped the text in them."""
    return Markup("".join(etree.tostring(node, method="html", encoding="unicode") for node in nodes))


def is_browsing() -> bool:
    """Tell whether the request asks for HTML by name, as a browser does and a program seldom does."""
    return HTML in request.headers.get("Accept", "")


def wants_page() -> bool:
    """Tell whether an error is to be a page. It is JSON for a program, and at any address under a route of the API."""
    section = request.path.split("/")[1]
    return is_browsing() and all(own.gives == HTML for own in ROUTES if own.rule.split("/")[1] == section)


def error_page(writer: Writer, status: int, message: str) -> Response:
    if request.routing_exception and status in (404, 405):
        message = f"There is no page {quoted(request.path)}."
    heading = _HEADINGS.get(status, "Something went wrong")
    return render(writer, "error.html", status, may_be_framed=True, heading=heading, message=message)


@route("GET /assets/<name>", role=Role.VIEW)
def asset(writer: Writer, name: str) -> Any:
    """Return a style sheet, the script or the icon."""
    if name not in _ASSETS:
        raise MissingError(f"There is no file {quoted(name)}.")
    path, media_type = _ASSETS[name]
    return Response(_resource(path), headers={"Cache-Control": "private, max-age=31536000"}, mimetype=media_type)
