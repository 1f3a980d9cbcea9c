"""These routes read what the service has recorded over time: the history of KPIs and rules, and the audit log."""

from flask import request
from sqlalchemy import select

from bamstudio.errors import quoted, suggestion
from bamstudio.events.readers.options import ReadOptions
from bamstudio.service import long_reads
from bamstudio.service.api import Page
from bamstudio.service.audit import AUDIT, AuditEntry, entry_of
from bamstudio.service.kpi_history import SAMPLES, Sample, Series, read_series, sample_of
from bamstudio.service.queries import MissingError, paged
from bamstudio.service.roles import Role
from bamstudio.service.status import share_kept
from bamstudio.service.store.schema import storable, to_microseconds
from bamstudio.service.web.parameters import PAGING, page_in_request, time_in
from bamstudio.service.web.routing import route
from bamstudio.service.writer import Writer


@route(
    "GET /history",
    "A page of the samples of KPIs and rules, which are taken at a fixed interval.",
    PAGING
    | {"kpi": "Once for each KPI wanted.", "rule": "Once for each rule wanted."}
    | {"from": "The earliest time.", "to": "Samples are from before this."},
    role=Role.VIEW,
)
def kpi_history(writer: Writer) -> Page[Sample]:
    query, options = select(SAMPLES), ReadOptions(zone=writer.options.project.model.zone)
    if start := time_in("from", options):
        query = query.where(SAMPLES.c.time >= to_microseconds(start))
    if end := time_in("to", options):
        query = query.where(SAMPLES.c.time < to_microseconds(end))
    with long_reads.viewing(writer) as view:
        series = read_series(view.connection)
        if "kpi" in request.args or "rule" in request.args:
            series = Series(_chosen("kpi", "KPI", series.kpis), _chosen("rule", "rule", series.rules))
        page = paged(view, query, SAMPLES.c.time, page_in_request(), lambda row: sample_of(series, row))
    for counts in (counts for sample in page.items for counts in sample.rules.values()):
        counts["share_kept"] = share_kept(counts)
    return page


@route(
    "GET /audit",
    "A page of the changes that people have made.",
    PAGING | {"who": "Only this person's.", "action": "Only those of this kind, such as purge."},
    role=Role.ADMIN,
)
def audit_log(writer: Writer) -> Page[AuditEntry]:
    wanted = (AUDIT.c[name] == storable(request.args[name]) for name in ("who", "action") if name in request.args)
    with long_reads.viewing(writer) as view:
        return paged(view, select(AUDIT).where(*wanted), AUDIT.c.id, page_in_request(), entry_of)


def _chosen(parameter: str, noun: str, numbers: dict[str, int]) -> dict[str, int]:
    for id_ in (ids := request.args.getlist(parameter)):
        if id_ not in numbers:
            raise MissingError(f"There is no history of a {noun} {quoted(id_)}.{suggestion(id_, numbers)}")
    return {id_: numbers[id_] for id_ in ids}
