"""These routes serve the model's outline and the dashboard's figures to the editor."""

from typing import Any

import msgspec
from flask import Response, request

from bamstudio.errors import InputError
from bamstudio.service.cases import answers
from bamstudio.service.figure_json import LiveBoard, figure_text, read_gadgets
from bamstudio.service.outline import outline_of
from bamstudio.service.roles import Role
from bamstudio.service.web.routing import JSON, route
from bamstudio.service.writer import Writer

_MAX_REQUESTED_GADGETS = 200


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
    subtitle, figures = answers.present_figures(writer, gadgets)
    return Response(figure_text(LiveBoard(subtitle, layout, dict(zip(gadgets, figures, strict=True)))), mimetype=JSON)
