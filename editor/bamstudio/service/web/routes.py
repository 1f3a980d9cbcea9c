"""These are the routes of the service's HTTP API. Each function's name is its operation id in OpenAPI."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from flask import Response, current_app, request, send_file

from bamstudio.document.files import decode
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.readers.options import ReadOptions
from bamstudio.project.formats.service_settings import FILE_NAME, read_purge
from bamstudio.project.formats.yaml_nodes import parse_yaml
from bamstudio.replay.results.state_document import json_lines
from bamstudio.service import commands, long_reads, purges, queries
from bamstudio.service.api import (
    Acceptance,
    Discarded,
    EventMessage,
    Events,
    FailureRecord,
    Health,
    InstanceHistory,
    InstanceRecord,
    Page,
    PurgeRequest,
    PurgeResult,
    Resent,
    Resubmission,
    StatusReport,
    SummaryCell,
    SummaryPage,
    UnsentMessage,
    WholeState,
)
from bamstudio.service.queries import MissingError
from bamstudio.service.roles import Role
from bamstudio.service.status import State
from bamstudio.service.store.schema import storable
from bamstudio.service.store.summaries import GRAINS
from bamstudio.service.web.bindings import read_again
from bamstudio.service.web.guards import person
from bamstudio.service.web.intake import batch_in_request
from bamstudio.service.web.metrics import SCRAPED_KPIS, metrics_text
from bamstudio.service.web.parameters import (
    LIMIT,
    PAGING,
    choice_in,
    limit_in_request,
    number_in,
    page_in_request,
    time_in,
)
from bamstudio.service.web.routing import JSON, description, json_response, route
from bamstudio.service.writer import Writer

_EVENTS = "An event, a JSON array, JSON Lines, CloudEvents, Common Base Events or other XML."
_MAX_PURGE_BYTES = 2_000


@route(
    "POST /events",
    "Stores events, which are then processed.",
    body=_EVENTS,
    takes=EventMessage | list[EventMessage],
    role=Role.SEND,
)
def send_events(writer: Writer) -> Acceptance:
    return Acceptance(*writer.send(batch_in_request(writer.options.project)))


@route(
    "POST /endpoints/<adaptor>/<topic>",
    "The same, for the stream bound to a topic.",
    body="WSO2's XML or JSON.",
    role=Role.SEND,
)
def send_to_topic(writer: Writer, adaptor: str, topic: str) -> Acceptance:
    name, topics = f"{adaptor}/{topic}", writer.options.settings.topics
    if name not in topics:
        raise MissingError(f"{quoted(name)} is not among the topics of {FILE_NAME}.{suggestion(name, topics)}")
    return Acceptance(*writer.send(batch_in_request(writer.options.project, topics[name])))


@route("GET /health", "Answers 200 when the service is ready.", gives=Health, role=None)
def health(writer: Writer) -> Response:
    state = writer.status.state
    if state is State.READY and writer.status.is_clock_ahead:
        return json_response(Health("clock ahead"), 503)
    return json_response(Health(str(state)), 200 if state is State.READY else 503)


@route("GET /status", "Rates, queue depths and lag.", role=Role.VIEW)
def status(writer: Writer) -> StatusReport:
    return writer.status.report()


@route("GET /metrics", "The status, the KPIs and the rules, for Prometheus.", gives="text/plain", role=Role.VIEW)
def metrics(writer: Writer) -> Response:
    text = metrics_text(writer.status.report(), current_app.config[SCRAPED_KPIS].values())
    return Response(text, content_type="text/plain; version=0.0.4; charset=utf-8")


@route("GET /openapi.json", "This description.", role=Role.VIEW)
def openapi(writer: Writer) -> dict[str, Any]:
    return description(writer.options.project.model.root.name)


@route("GET /state", "Everything, as `run --format json` gives it.", gives=WholeState, settles=True, role=Role.VIEW)
def state(writer: Writer) -> Response:
    # A slow client must not keep the snapshot open, so the answer goes through a file.
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the server closes it
    with long_reads.viewing(writer, with_kpis=True) as view:
        file.writelines(line.encode() for line in long_reads.giving_way(writer, json_lines(queries.state(view))))
    file.seek(0)
    return send_file(file, JSON)


@route("GET /kpis", "The value of each KPI.", settles=True, role=Role.VIEW)
def kpis(writer: Writer) -> dict[str, Any]:
    return writer.read(queries.kpis)


@route(
    "GET /instances",
    "A page of instances.",
    PAGING | {"context": "A context's id.", "key": "Once for each part of the key.", "state": "active or ended."},
    settles=True,
    role=Role.VIEW,
)
def instances(writer: Writer) -> Page[InstanceRecord]:
    context, key = request.args.get("context", ""), request.args.getlist("key")
    with long_reads.viewing(writer) as view:
        return queries.instances(view, page_in_request(), context, key, choice_in("state", ("", "active", "ended")))


@route(
    "GET /instances/<int:number>/history",
    "What happened to an instance, step by step.",
    PAGING,
    settles=True,
    role=Role.VIEW,
)
def history(writer: Writer, number: int) -> InstanceHistory:
    with long_reads.viewing(writer) as view:
        return queries.history(view, number, page_in_request())


@route(
    "GET /instances/<int:number>/events",
    "The events of an instance, its ancestors and descendants.",
    PAGING,
    settles=True,
    role=Role.VIEW,
)
def events_of(writer: Writer, number: int) -> Events:
    with long_reads.viewing(writer) as view:
        return queries.events_of(view, number, page_in_request())


@route(
    "POST /instances/<int:number>/end", "Ends an instance and its descendants by hand.", settles=True, role=Role.ADMIN
)
def end(writer: Writer, number: int) -> InstanceRecord:
    return writer.call(partial(commands.end, who=person(), number=number))


@route("GET /failed", "A page of failed events and timers.", PAGING, settles=True, role=Role.VIEW)
def failed(writer: Writer) -> Page[FailureRecord]:
    with long_reads.viewing(writer) as view:
        return queries.failed(view, page_in_request())


@route(
    "POST /failed/<int:number>/resubmit",
    "Sends a failed event again, once.",
    body="A corrected event, if any.",
    takes=EventMessage,
    settles=True,
    role=Role.ADMIN,
)
def resubmit(writer: Writer, number: int) -> Resubmission:
    with long_reads.viewing(writer) as view:
        unread = queries.unread(view, number)
    events = read_again(unread[0], request.get_data() or unread[1]) if unread else None
    if events is None and request.get_data():
        events = list(batch_in_request(writer.options.project).events)
        if len(events) != 1:
            raise InputError(f"A correction is one event, but the body has {len(events)}.")
    return writer.call(partial(commands.resubmit, who=person(), number=number, corrected=events or ()))


@route(
    "GET /outbox/<binding>",
    "A page of the messages that an outbound binding has not sent.",
    PAGING,
    settles=True,
    role=Role.VIEW,
)
def outbox(writer: Writer, binding: str) -> Page[UnsentMessage]:
    with long_reads.viewing(writer) as view:
        return queries.outbox(view, page_in_request(), binding)


@route(
    "POST /outbox/<binding>/resend",
    "Queues the refused messages again, and ends a pause between attempts.",
    role=Role.ADMIN,
)
def resend(writer: Writer, binding: str) -> Resent:
    answer = writer.call(partial(commands.resend, who=person(), binding=binding))
    writer.wakeups[binding].set()
    return answer


@route(
    "POST /outbox/<binding>/discard",
    "Deletes the refused messages, or all those of a removed binding.",
    {"id": "Deletes just this one, refused or not."},
    role=Role.ADMIN,
)
def discard(writer: Writer, binding: str) -> Discarded:
    number = number_in("id", 0, range(2**62)) if "id" in request.args else None
    answer = writer.call(partial(commands.discard, who=person(), binding=binding, number=number))
    writer.wakeups[binding].set()
    return answer


@route(
    "GET /summaries/<name>",
    "A page of a summary's counts and sums, in order of time.",
    LIMIT | {"per": f"{', '.join(GRAINS)}.", "from": "The earliest start.", "to": "Periods start before this."},
    role=Role.VIEW,
)
def summary(writer: Writer, name: str) -> SummaryPage:
    if name not in (known := writer.options.settings.summaries):
        raise MissingError(f"{quoted(name)} is not among the summaries of {FILE_NAME}.{suggestion(name, known)}")
    grain, limit, after = choice_in("per", ("day", *GRAINS)), limit_in_request(), request.args.get("after", "")
    zone = writer.read(lambda processor: processor.publisher.summaries[name].zone)
    start, end = (time_in(bound, ReadOptions(zone=zone)) for bound in ("from", "to"))
    long_reads.publish(writer)
    found = writer.read(
        lambda processor: processor.publisher.summaries[name].rows(grain, start, end, storable(after), limit + 1)
    )
    following = found[limit - 1][0] if len(found) > limit else None
    return SummaryPage([SummaryCell(**row) for _, row in found[:limit]], following)


@route(
    "POST /purge",
    "Deletes or archives raw events.",
    body="Which events.",
    takes=PurgeRequest,
    settles=True,
    role=Role.ADMIN,
)
def purge(writer: Writer) -> PurgeResult:
    place = Path("request")
    if len(body := request.get_data()) > _MAX_PURGE_BYTES:
        raise InputError(f"A purge is described in at most {_MAX_PURGE_BYTES:,} bytes.")
    entry = parse_yaml(decode(body, "utf-8", place).strip() or "{}", place)
    what = read_purge(entry, writer.options.project, PurgeRequest.__struct_encode_fields__)
    return purges.purge(writer, what, person())
