"""These helpers write KPIs, cubes and diagrams for the tiny models, all about the context Thing."""

from tests.support.models import inbound, metric, model_text, stopwatch, tag, thing, trigger, write_model

THING = "/M/MDM/Thing"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 90 30">{}</svg>'
BOXES = SVG.format('<rect id="box" width="30" height="30"/><text id="word" x="40" y="20">old</text>')
MEMBERS = (
    inbound("step"),
    inbound("close"),
    *(
        metric(name, type, f"open/extendedData/{name}", f"step/extendedData/{name}")
        for name, type in {"n": "integer", "x": "decimal", "text": "string", "at": "dateTime"}.items()
    ),
    stopwatch("age", startedWhen="open"),
    trigger("ends", onEvent="close", ends=True),
)


def aggregate(function, value, *inner, **attributes):
    subject = tag("monitoringContext", ref=THING) + tag("metric", ref=f"{THING}/{value}")
    return tag("aggregatedDefinition", subject, *inner, aggregationType=function, **attributes)


def formula(expression):
    return tag("calculatedDefinition", tag("kpiCalculation", expression=expression))


def kpi(name, *inner, type="decimal", **attributes):
    return tag("kpi", *inner, id=name, type=f"xsd:{type}", **attributes)


def where(value, operator, *operands):
    return tag("metricFilter", *(tag("value", each) for each in operands), ref=f"{THING}/{value}", operator=operator)


def during(period, value="at", **attributes):
    return tag("dateTimeMetricFilter", tag(f"{period}Period", **attributes), ref=f"{THING}/{value}")


def span(start, end, **attributes):
    return tag("range", tag("startValue", value=start), tag("endValue", value=end), **attributes)


def kpis(*members):
    return tag("kpiModel", tag("kpiContext", *members, id="All"), id="KM")


def measure(name, function, value):
    return tag("measure", id=name, aggregationType=function, source=f"{THING}/{value}")


def dimension(name, *values, first=1):
    levels = (tag("attribute", level=level, attributeSource=each) for level, each in enumerate(values, first))
    return tag("dimension", *levels, id=name)


def cube(*members, name="Cube", **attributes):
    return tag("cube", *members, id=name, monitoringContext=THING, **attributes)


def cubes(*each):
    return tag("dimensionalModel", *each, id="DMM")


def action(name, shapes="box", **attributes):
    return tag(name, tag("shapeSet", ref=shapes), **attributes)


def diagram(*actions, shapes=("box", "word"), svg=BOXES, context=THING):
    sets = (tag("shapeSet", tag("shapes", each), id=each) for each in shapes)
    return tag(
        "visualization", tag("shapeSets", *sets), tag("actions", *actions), tag("svgDocument", svg), context=context
    )


def diagrams(*each):
    return tag("visualModel", *each, id="VM")


def summarised(*parts, members=()):
    return model_text(thing(*MEMBERS, *members), more="".join(parts))


def write_summarised(folder, *parts, members=()):
    return write_model(folder, thing(*MEMBERS, *members), more="".join(parts))


def with_kpi(*inner, **attributes):
    return summarised(kpis(kpi("k", *inner, **attributes)))
