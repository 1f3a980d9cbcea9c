"""These helpers write the XML of tiny models, so that a test can state its model inline."""

from xml.sax.saxutils import quoteattr

FIELDS = {"id": "string", "part": "string", "n": "int", "x": "double", "text": "string", "at": "dateTime"}
NAMESPACES = (
    'xmlns:mm="http://www.ibm.com/xmlns/prod/websphere/monitoring/8.0/mm" '
    'xmlns:xsd="http://www.w3.org/2001/XMLSchema" xmlns:bs="urn:bamstudio:1"'
)


def tag(name, /, *children, **attributes):
    written = "".join(f" {key}={quoteattr(str(value))}" for key, value in attributes.items() if value is not None)
    return f"<{name}{written}>{''.join(children)}</{name}>\n"


def refs(**targets):
    return "".join(tag(name, ref=each) for name, listed in targets.items() for each in listed.split())


def inbound(name, creates=False, match=None, accepts=None, type=None, inner="", **attributes):
    """Return an inbound event that correlates its field `id` with the key. Its type is its name with a capital."""
    match = f"{name}/extendedData/id = key" if match is None else match
    policies = {"noCorrelationMatches": "createNewContext" if creates else None, "oneCorrelationMatch": "deliverEvent"}
    children = [
        inner,
        match and tag("correlationPredicate", expression=match),
        tag("filter", expression=accepts) * bool(accepts),
    ]
    type = name.capitalize() if type is None else type or None
    return tag("inboundEvent", *children, id=name, extensionName=type, **policies | attributes)


def mapping(expression, on=""):
    return tag("map", refs(trigger=on), tag("outputValue", tag("singleValue", expression=expression)))


def metric(name, type, *maps, default=None, **attributes):
    children = [each if each.startswith("<") else mapping(each) for each in maps]
    initial = tag("defaultValue", tag("singleValue", expression=default)) if default else ""
    return tag("metric", initial, *children, id=name, type=f"xsd:{type}", **attributes)


def key(*maps, name="key", type="string"):
    return metric(name, type, *maps, isPartOfKey="true")


def trigger(name, *sources, when=None, repeats=True, ends=False, **named_sources):
    condition = tag("gatingCondition", expression=when) if when else ""
    flags = {"isRepeatable": "true" if repeats else None, "terminateContext": "true" if ends else None}
    return tag("trigger", *sources, refs(**named_sources), condition, id=name, **flags)


def every(**period):
    return tag("evaluationTime", **period)


def deadline(expression, stopwatch=None):
    return tag("bs:evaluateAfter" if stopwatch else "bs:evaluateAt", ref=stopwatch, expression=expression)


def calendar(zone="UTC", hours=(("Mon-Fri", "09:00", "17:00"),), holidays=()):
    open_ = (tag("bs:hours", days=days, to=closes, **{"from": opens}) for days, opens, closes in hours)
    return tag("bs:calendar", *open_, *(tag("bs:holiday", date=each) for each in holidays), id="Office", timezone=zone)


def counter(name, **controls):
    return tag("counter", refs(**controls), id=name)


def stopwatch(name, accumulates=False, calendar=None, **controls):
    return tag(
        "stopwatch",
        refs(**controls),
        id=name,
        isAccumulated="true" if accumulates else None,
        **{"bs:calendar": calendar},
    )


def outbound(name, on, type="Alert", accepts=None, **values):
    assigned = (
        tag("assignment", leftValue=f"{name}/extendedData/{field}", rightValue=value)
        for field, value in (values or {"id": "key"}).items()
    )
    emission = tag("map", refs(trigger=on), tag("outputValue", tag("assignments", *assigned)))
    return tag(
        "outboundEvent", emission, tag("filter", expression=accepts) * bool(accepts), id=name, extensionName=type
    )


def context(name, *members, **attributes):
    return tag("monitoringContext", *members, id=name, **attributes)


def thing(*members, **attributes):
    """Return the context Thing, whose instances the event Open creates."""
    return context("Thing", inbound("open", creates=True), key("open/extendedData/id"), *members, **attributes)


def definitions(names=("Open", "Step", "Close", "Add", "Alert"), fields=FIELDS):
    declared = [tag("extendedDataElement", name=name, type=type) for name, type in fields.items()]
    return tag("eventDefinitionList", *(tag("eventDefinition", *declared, name=name) for name in names))


def model_text(*contexts, imports=(), namespaces="", more="", zone=None):
    details = tag("monitorDetailsModel", *contexts, id="MDM")
    events = tag("eventModel", *(tag("import", location=each) for each in imports), id="EM") if imports else ""
    own_zone = f' bs:timezone="{zone}"' if zone else ""
    opening = f'<mm:monitor {NAMESPACES} {namespaces} id="M" timestamp="2026-01-01T00:00:00Z"{own_zone}>'
    return f"{opening}\n{details}{more}{events}</mm:monitor>\n"


def write_model(folder, *contexts, fields=FIELDS, **options):
    (folder / "events.cbe").write_text(definitions(fields=fields))
    path = folder / "M.mm"
    path.write_text(model_text(*contexts, **options), encoding="utf-8")
    return path


def agent(name, *, sets="", emits="", priority=None, its_class=None, **sources):
    """Return an agent whose class, in agents.py, is its name with a capital."""
    named = {"class": its_class or name.capitalize(), "bs:priority": priority}
    return tag(
        "bs:agent", refs(**sources, **{"bs:writes": sets, "bs:emits": emits}), id=name, location="agents.py", **named
    )


def scoring_agent(inputs, score, location="model.onnx", on="step", **attributes):
    rows = refs(onEvent=on, **{"bs:input": inputs, "bs:writes": score})
    return tag("bs:scoringAgent", rows, id="scorer", location=location, **attributes)


def function(name, gives, *takes, location="agents.py"):
    arguments = (tag("bs:argument", id=f"a{at}", type=f"xsd:{each}") for at, each in enumerate(takes))
    return tag("bs:function", *arguments, id=name, location=location, type=f"xsd:{gives}")


def table(keys=1, name="Rates", location="rates.csv", encoding=None, **columns):
    declared = (
        tag("bs:column", id=column, type=f"xsd:{type}", isPartOfKey="true" if at < keys else None)
        for at, (column, type) in enumerate(columns.items())
    )
    return tag("bs:table", *declared, id=name, location=location, encoding=encoding)


def trigger_chain(length):
    """Return triggers of which `open` fires the first and each fires the next, and a counter of the last one."""
    links = (trigger(f"t{number}", onTrigger=f"t{number - 1}") for number in range(2, length + 1))
    return trigger("t1", onEvent="open") + "".join(links) + counter("reached", incrementedWhen=f"t{length}")


def role(name, ref, condition=None):
    return tag(f"bs:{name}", ref=ref, **{"if": condition})


def rule(kind, name, *children, paused=None, **attributes):
    """Return a rule. An attribute that is a Python keyword has a trailing underscore."""
    pause = tag("bs:pausedWhile", expression=paused) if paused else ""
    return tag(f"bs:{kind}", *children, pause, id=name, **{key.rstrip("_"): value for key, value in attributes.items()})


def minutes(count):
    return f"duration('PT{count}M')"
