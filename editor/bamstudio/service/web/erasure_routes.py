"""This is the route that erases a case."""

from decimal import Decimal

from msgspec import Struct

from bamstudio.service.retention import jobs
from bamstudio.service.retention.erasure import Erased
from bamstudio.service.roles import Role
from bamstudio.service.web.guards import person
from bamstudio.service.web.parameters import body_in_request
from bamstudio.service.web.routing import route
from bamstudio.service.writer import Writer


class ErasureRequest(Struct, forbid_unknown_fields=True):
    """An erasure request names a case. The key is in the body, since addresses end up in the logs of proxies."""

    context: str
    key: str | int | list[str | int | float | bool]


@route(
    "POST /erase",
    "Erases an ended case for good, and leaves totals as they are.",
    body="The case's context and key.",
    takes=ErasureRequest,
    settles=True,
    role=Role.ADMIN,
)
def erase(writer: Writer) -> Erased:
    case = body_in_request(ErasureRequest)
    parts = case.key if isinstance(case.key, list) else [case.key]
    exact = [Decimal(repr(part)) if isinstance(part, float) else part for part in parts]
    return jobs.erase(writer, case.context, exact, person())
