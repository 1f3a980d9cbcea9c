"""This model has cases with parts inside them, an unrelated context, rules, KPIs of each kind and alerts."""

from tests.support import models as m
from tests.support import summaries as s
from tests.support.promised_cases import NEVER, REPLY

PART = m.context(
    "Part",
    m.inbound("add", creates=True, match="add/extendedData/id = ../key and add/extendedData/part = part"),
    m.key("add/extendedData/part", name="part"),
    m.metric("weight", "integer", "add/extendedData/n"),
    m.trigger("heavy", onEvent="add", when="weight = 4"),
    m.outbound("too_heavy", "heavy", type="Heavy", id="../key", part="part"),
)
OTHER = m.context(
    "Other",
    m.inbound("begin", creates=True),
    m.key("begin/extendedData/id"),
    m.trigger("begun", onEvent="begin"),
    m.outbound("say", "begun", type="Said"),
)


def _over(context, function, value):
    subject = m.tag("monitoringContext", ref=context) + m.tag("metric", ref=f"{context}/{value}")
    return m.tag("aggregatedDefinition", subject, aggregationType=function)


KPIS = s.kpis(
    s.kpi("cases", s.aggregate("count", "key")),
    s.kpi("total", s.aggregate("sum", "x"), m.tag("target", value=5)),
    s.kpi("middle", s.aggregate("median", "x", s.where("n", "greaterThan", "1"))),
    s.kpi("oldest", s.aggregate("max", "age"), type="duration"),
    s.kpi("old", s.aggregate("count", "key", s.where("age", "greaterThan", "duration('P2D')"))),
    s.kpi("recent", s.aggregate("sum", "n", s.during("rolling", numPeriods=3, periodType="days"))),
    s.kpi("big", s.aggregate("bs:share", "x", m.tag("bs:condition", expression="n > 2"))),
    s.kpi("double", s.formula("2 * total + cases")),
    s.kpi("weights", _over(f"{s.THING}/Part", "sum", "weight")),
    s.kpi("others", _over("/M/MDM/Other", "count", "key")),
    m.inbound("any", match="", type="Open"),
    m.trigger("many", onEvent="any", when="cases mod 5 = 0"),
    m.outbound("tell", "many", type="Many", n="xs:integer(cases)"),
)
CUBE = s.cube(s.measure("sum_x", "sum", "x"), s.dimension("kind", "text", "n"), s.dimension("when", "at"))
PICTURES = s.diagrams(
    s.diagram(s.action("setText", "word", textValue="text")),
    s.diagram(s.action("setText", "word", textValue="cases"), context="/M/KM/All"),
)
ZONE = "America/New_York"


def write_filtered_model(folder):
    things = m.thing(*s.MEMBERS, REPLY, NEVER, PART)
    model = m.write_model(folder, things, OTHER, more=KPIS + s.cubes(CUBE) + PICTURES, zone=ZONE)
    (folder / "events.cbe").write_text(
        m.definitions(("Open", "Step", "Close", "Add", "Begin", "Heavy", "Said", "Many"))
    )
    return model
