"""These helpers give a model whose cases can be dropped and erased, and look for what is left of one."""

import gzip
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import MetaData, select

from bamstudio.service.store.connecting import Store
from tests.support import models as m
from tests.support import summaries as s
from tests.support.bindings import bound
from tests.support.promised_cases import NEVER, REPLY

START = datetime(2026, 1, 5, 9, tzinfo=UTC)
LINE = m.context(
    "Line",
    m.inbound("add", creates=True, match="add/extendedData/id = ../key and add/extendedData/part = part"),
    m.key("add/extendedData/part", name="part"),
    m.metric("size", "integer", "add/extendedData/n"),
)
MEMBERS = (
    REPLY,
    NEVER,
    LINE,
    m.metric("remark", "string", "step/extendedData/text"),
    m.metric("weight", "integer", "open/extendedData/n"),
    m.outbound("farewell", "ends", id="key", text="remark"),
    m.outbound("nameless", "ends", n="1"),
)
KPIS = (
    s.kpi("cases", s.aggregate("count", "key"), type="integer"),
    s.kpi("total", s.aggregate("sum", "x")),
    s.kpi("middle", s.aggregate("median", "age"), type="duration"),
    s.kpi("northern", s.aggregate("avg", "n", s.where("text", "equals", "'north'"))),
    s.kpi("lately", s.aggregate("count", "key", s.during("rolling", numPeriods=3, periodType="hours")), type="integer"),
)
CUBE = s.cubes(s.cube(s.measure("sum_x", "sum", "x"), s.dimension("team", "text"), s.dimension("when", "at")))
DEAD_HOOKS = "".join(
    bound("outbound", name, "http", format=format, url="http://127.0.0.1:{port}/")
    for name, format in (("hook", "json"), ("chat", "slack"))
)


def write_cases(folder, *more_kpis, settings="", members=(), more=""):
    folder.mkdir(exist_ok=True)
    (folder / "service.yaml").write_text(settings)
    return s.write_summarised(folder, s.kpis(*KPIS, *more_kpis), CUBE, more, members=(*MEMBERS, *members))


def event(type, key, minute, **data):
    time = (START + timedelta(minutes=minute)).isoformat()
    data = {"id": key, "at": time, **data}
    return {"type": type, "id": f"{key}-{type}-{minute}", "source": "desk", "time": time, "data": data}


def life(key, minute, text="north", closes=True):
    """Return the events of a case that has a line, and violates both rules."""
    return [
        event("Open", key, minute, text=text, x="1.25", n=3),
        event("Add", key, minute + 1, part="p", n=2),
        event("Step", key, minute + 2, text=text, part="F", x="2.5", n=2),
        event("Step", key, minute + 20, text=text, part="X", x="2.5", n=2),
        *[event("Close", key, minute + 21)] * closes,
    ]


def totals(service):
    state = service.get("/state")
    cells = service.get("/summaries/teams?per=hour")["items"]
    counted = sorted((cell["start"], cell["count"], cell["sums"]["x"]) for cell in cells)
    status = service.get("/status")
    return state["kpis"], state["rules"], counted, status["events"], status["alerts"], status["failures"]


def places_with(marker, store, folder):
    """Return the files, or for PostgreSQL the tables, whose bytes have a marker."""
    contents = {path.name: path.read_bytes() for path in Path(store).parent.glob(f"{Path(store).name}*")}
    contents |= {path.name: gzip.decompress(path.read_bytes()) for path in (folder / "archive").glob("*")}
    with Store(store, is_only_read=True).snapshot() as connection:
        tables = MetaData()
        tables.reflect(connection)
        contents |= {name: repr(connection.execute(select(t)).all()).encode() for name, t in tables.tables.items()}
    return sorted(name for name, content in contents.items() if marker.encode() in content)
