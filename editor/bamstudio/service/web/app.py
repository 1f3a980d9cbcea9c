"""This module builds the Flask application from the routes, the access check and the error handlers."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from bamstudio import limits
from bamstudio.errors import InputError, quoted
from bamstudio.service import long_reads
from bamstudio.service.api import ErrorAnswer
from bamstudio.service.kpi_readings import ScrapedKpis
from bamstudio.service.queries import MissingError
from bamstudio.service.tokens import Token
from bamstudio.service.web import (  # noqa: F401 - they add to ROUTES
    alert_routes,
    editor_routes,
    erasure_routes,
    record_routes,
    routes,
)
from bamstudio.service.web.bindings import RECEIVERS, Receivers
from bamstudio.service.web.guards import guard
from bamstudio.service.web.metrics import SCRAPED_KPIS
from bamstudio.service.web.pages.frame import error_page, wants_page
from bamstudio.service.web.routing import ROUTES, Route, json_response
from bamstudio.service.writer import BusyError, UnavailableError, Writer

_STATUSES: dict[type[Exception], int] = {InputError: 400, MissingError: 404, BusyError: 429, UnavailableError: 503}


def application(writer: Writer, tokens: Sequence[Token]) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = limits.REQUEST_BYTES
    app.config[RECEIVERS] = Receivers(writer.options.project)
    app.config[SCRAPED_KPIS] = ScrapedKpis(writer)
    app.before_request(partial(guard, tokens, {route.view.__name__: route.role for route in ROUTES}))
    app.after_request(_with_safe_headers)
    for route in ROUTES:
        app.add_url_rule(route.rule, route.view.__name__, partial(_respond, route, writer), methods=[route.method])
    for error, status in _STATUSES.items():
        app.register_error_handler(error, partial(_error_response, writer, status))
    app.register_error_handler(HTTPException, partial(_http_error_response, writer))
    return app


def _respond(route: Route, writer: Writer, /, **variables: Any) -> Response:
    if route.settles and "wait=0" not in request.headers.get("Prefer", ""):
        long_reads.settle(writer)
    answer = route.view(writer, **variables)
    return answer if isinstance(answer, Response) else json_response(answer)


def _error_response(writer: Writer, status: int, error: object) -> Response:
    message = str(error)
    response = error_page(writer, status, message) if wants_page() else json_response(ErrorAnswer(message), status)
    if status in (429, 503):
        response.headers["Retry-After"] = "1"
    return response


def _http_error_response(writer: Writer, error: HTTPException) -> Response:
    response = _error_response(writer, error.code or 500, _explanation(error))
    response.headers.extend([header for header in error.get_headers() if header[0] != "Content-Type"])
    return response


def _explanation(error: HTTPException) -> str | None:
    """Return the message for an HTTP error, with our own wording in place of the library's stock texts."""
    if error is request.routing_exception:
        return f"There is no route {quoted(f'{request.method} {request.path}')}. GET /openapi.json lists them."
    if error.description == RequestEntityTooLarge.description:
        return f"The request is over the limit of {limits.REQUEST_BYTES // limits.MEGABYTE} MB."
    return error.description


def _with_safe_headers(response: Response) -> Response:
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers.setdefault("Cache-Control", "no-store")
    return response
