"""This module keeps routes as data, from which both the server and its OpenAPI description are made."""

import re
from collections.abc import Callable, Mapping
from importlib.metadata import version
from typing import Any, NamedTuple, TypeVar, get_type_hints

import msgspec
from flask import Response

from bamstudio.events.writers.json_text import json_text
from bamstudio.service.api import ErrorAnswer, plain
from bamstudio.service.roles import Role

JSON = "application/json"
_View = TypeVar("_View", bound=Callable[..., Any])
_VARIABLE = re.compile(r"<(int[^:]*:)?(\w+)>")
_ERROR_RESPONSES = {
    "400": "The request is wrong, and nothing was stored.",
    "401": "The token is missing or wrong.",
    "403": "The token lacks the role, or the request comes from another web origin.",
    "404": "What it names is not there.",
    "413": "It is over a limit of size.",
    "429": "The queue is full. Send it again after Retry-After.",
    "503": "The service is starting, on standby, or without its store or room in it. Send it again.",
}


class Route(NamedTuple):
    """A route ties an HTTP method and a URL rule to a function, and holds its texts for OpenAPI."""

    method: str
    rule: str
    view: Callable[..., Any]
    """This function handles the request. It is called with the writer and the rule's variables."""
    summary: str
    query: Mapping[str, str]
    body: str
    gives: Any
    takes: Any
    """This is the type of the body, if it may be JSON."""
    settles: bool
    """This is true if the route first waits for the events that were sent before it to be processed."""
    role: Role | None
    """The caller needs this role. If it is None, the route is open to anyone."""


ROUTES: list[Route] = []


def route(
    line: str,
    summary: str = "",
    query: Mapping[str, str] | None = None,
    body: str = "",
    gives: Any = None,
    takes: Any = Any,
    settles: bool = False,
    *,
    role: Role | None,
) -> Callable[[_View], _View]:
    """Return a decorator that registers a route, such as `GET /kpis`. Without a summary, OpenAPI leaves it out.

    The type of the answer is the one that the function returns. One that returns a `Response` names in `gives` either
    that type or a media type.
    """

    def register(view: _View) -> _View:
        method, rule = line.split()
        rule, answer = rule.replace("<int:", f"<int(max={2**62}):"), gives or get_type_hints(view)["return"]
        ROUTES.append(Route(method, rule, view, summary, query or {}, body, answer, takes, settles, role))
        return view

    return register


def json_response(document: Any, status: int = 200) -> Response:
    return Response(f"{json_text(plain(document))}\n", status, mimetype=JSON)


def description(title: str) -> dict[str, Any]:
    """Return the OpenAPI document that describes all routes with a summary."""
    paths: dict[str, dict[str, Any]] = {}
    types = [
        ErrorAnswer,
        *(type_ for route in ROUTES for type_ in (route.gives, route.takes) if not isinstance(type_, str)),
    ]
    references, components = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    schemas = dict(zip(types, references, strict=True))
    for route in ROUTES:
        if route.summary:
            paths.setdefault(_VARIABLE.sub(r"{\2}", route.rule), {})[route.method.lower()] = _operation(route, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": title, "version": version("bamstudio")},
        "paths": paths,
        "security": [{}, {"token": []}],
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": components,
        },
    }


def _operation(route: Route, schemas: Mapping[Any, Any]) -> dict[str, Any]:
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "integer" if is_number else "string"}}
        for is_number, name in _VARIABLE.findall(route.rule)
    ]
    parameters += [
        {"name": name, "in": "query", "description": meaning, "schema": {"type": "string"}}
        for name, meaning in route.query.items()
    ]
    refusal = {JSON: {"schema": schemas[ErrorAnswer]}}
    answer = {route.gives: {}} if isinstance(route.gives, str) else {JSON: {"schema": schemas[route.gives]}}
    responses = {"200": {"description": route.summary, "content": answer}} | {
        status: {"description": meaning, "content": refusal} for status, meaning in _ERROR_RESPONSES.items()
    }
    body = (
        {"requestBody": {"description": route.body, "content": {JSON: {"schema": schemas[route.takes]}}}}
        if route.body
        else {}
    )
    about = {"operationId": route.view.__name__, "summary": route.summary}
    access: dict[str, Any] = (
        {"description": f"Needs the role {route.role}.", "x-role": str(route.role)} if route.role else {"security": []}
    )
    return about | access | {"parameters": parameters, "responses": responses} | body
