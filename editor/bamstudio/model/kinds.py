"""Every kind of element in a monitor model, declared once."""

from bamstudio.model import fields
from bamstudio.model.metamodel import Field, Group, Kind

_NAMED: list[Field | Group] = [fields.NAME, fields.ID, fields.DESCRIPTION]


def _listed(tag: str, label: str, help_text: str, *members: Field | Group, other: tuple[str, ...] = ()) -> Kind:
    return Kind(tag, label, help_text, [*_NAMED, *members, fields.SILENCED], is_listed=True, other_attributes=other)


def _control(tag: str, label: str) -> Kind:
    return Kind(tag, label, "", [fields.CONTROL])


ON_EVENT = Kind("onEvent", "On event", "", [fields.EVENT_SOURCE])
ON_TRIGGER = Kind("onTrigger", "On trigger", "", [fields.TRIGGER_SOURCE])
ON_VALUE_CHANGE = Kind("onValueChange", "On update of", "", [fields.VALUE_SOURCE])
PERIOD = Kind("evaluationTime", "Every", "", [fields.DAYS, fields.HOURS, fields.MINUTES])
AT_MOMENT = Kind("evaluateAtDateTime", "Once at", "", [fields.MOMENT])
EACH_DAY = Kind("evaluateAtTimeEachDay", "Each day at", "", [fields.TIME_OF_DAY])
SOURCES = (ON_EVENT, ON_TRIGGER, ON_VALUE_CHANGE)
SCHEDULES = (PERIOD, AT_MOMENT, EACH_DAY)
TRIGGER = _listed(
    "trigger",
    "Trigger",
    "Watches for a situation, and sets off maps, counters, stopwatches and outbound events.",
    Group("Tested", (*SOURCES, *SCHEDULES), "The moments at which the condition is looked at."),
    fields.CONDITION,
    fields.IS_REPEATABLE,
    fields.TERMINATES,
)

EVENT_PART = Kind(
    "eventPart",
    "Part",
    "",
    [fields.ID, fields.PART_PATH, fields.PART_TYPE],
    other_attributes=("displayName",),
    other_tags=("description",),
)
_PARTS = Group("Event parts", (EVENT_PART,), "Short names for pieces of an XML event.", is_rare=True)
INBOUND = _listed(
    "inboundEvent",
    "Inbound event",
    "Subscribes to a type of event, and finds or creates the instance that it is about.",
    fields.EVENT_TYPE,
    _PARTS,
    fields.CORRELATION,
    fields.NO_MATCH,
    fields.ONE_MATCH,
    fields.MANY_MATCHES,
    fields.FILTER,
    fields.ROOT_ELEMENT,
    fields.SEQUENCE_PATH,
    fields.CREATION_TIME_PATH,
    other=("globalInstanceIDPath",),
)

ASSIGNMENT = Kind(
    "assignment", "Assignment", "", [fields.ASSIGNED_FIELD, fields.ASSIGNED_VALUE], ("outputValue", "assignments")
)
EMISSION = Kind("map", "Map", "", [fields.EMIT_TRIGGER, Group("Fields", (ASSIGNMENT,))], other_tags=("description",))
OUTBOUND = _listed(
    "outboundEvent",
    "Outbound event",
    "An event that the model emits, such as an alert.",
    fields.EVENT_TYPE,
    _PARTS,
    Group("Maps", (EMISSION,), "Each map emits one event when its trigger fires."),
    fields.FILTER,
    fields.ROOT_ELEMENT,
)

MAP = Kind("map", "Map", "", [fields.MAP_TRIGGER, fields.MAP_VALUE], other_tags=("description",))
METRIC = _listed(
    "metric",
    "Metric",
    "A value that each instance keeps.",
    fields.VALUE_TYPE,
    fields.IS_KEY,
    fields.IS_HIDDEN,
    fields.DEFAULT,
    Group("Maps", (MAP,), "Each map is one way in which the metric gets a value."),
    other=("valueRequired", "maxStringLength", "isSortable", "hideFromDashboards"),
)

INCREMENT = _control("incrementedWhen", "Add one on")
DECREMENT = _control("decrementedWhen", "Subtract one on")
SET_TO_ZERO = _control("setToZeroWhen", "Set to zero on")
COUNTER = _listed(
    "counter",
    "Counter",
    "Counts events and trigger firings.",
    Group("Controls", (INCREMENT, DECREMENT, SET_TO_ZERO), "What changes the count."),
    fields.IS_HIDDEN,
    fields.FIXED_TYPE,
    other=("isSortable", "hideFromDashboards"),
)

START = _control("startedWhen", "Start on")
STOP = _control("stoppedWhen", "Stop on")
RESET = _control("resetWhen", "Reset on")
STOPWATCH = _listed(
    "stopwatch",
    "Stopwatch",
    "Measures the time between events or trigger firings.",
    Group("Controls", (START, STOP, RESET), "A stop keeps the time so far; a reset zeroes it."),
    fields.IS_ACCUMULATED,
    fields.IS_HIDDEN,
    fields.FIXED_TYPE,
    other=("isSortable", "hideFromDashboards"),
)
VALUES = (METRIC, COUNTER, STOPWATCH)

CONTEXT = _listed(
    "monitoringContext",
    "Monitoring context",
    "One kind of thing to watch, such as an order. Each such thing gets an instance.",
    fields.SEQUENCE_PATH,
    fields.CREATION_TIME_PATH,
    Group("Triggers", (TRIGGER,)),
    Group("Inbound events", (INBOUND,)),
    Group("Outbound events", (OUTBOUND,)),
    Group("Metrics", (METRIC,)),
    Group("Counters", (COUNTER,)),
    Group("Stopwatches", (STOPWATCH,)),
    other=("hideFromDashboards",),
)
CONTEXT.members.append(Group("Nested contexts", (CONTEXT,)))

DETAILS = _listed(
    "monitorDetailsModel", "Details model", "Says how events become metrics and alerts.", Group("Contexts", (CONTEXT,))
)
IMPORT = Kind("import", "Import", "", [fields.LOCATION], other_attributes=("namespace",))
EVENT_MODEL = _listed(
    "eventModel",
    "Event model",
    "Names the files that define events, besides those in the model's own folder.",
    Group("Imports", (IMPORT,), "A .cbe, .xsd, .wsdl or WSO2 .json file, relative to the model."),
)
PARAMETER = Kind(
    "bs:parameter", "Parameter", "", [fields.ID, fields.VALUE_TYPE, fields.PARAMETER_VALUE, fields.PARAMETER_NOTE]
)
MONITOR = _listed(
    "monitor",
    "Monitor model",
    "Says how business events become metrics and alerts.",
    fields.TIMESTAMP,
    Group("Parts", (DETAILS, EVENT_MODEL), is_fixed=True),
    Group("Parameters", (PARAMETER,), "Limits and deadlines that any expression can read by id.", is_table=True),
)
FIXED_IDS = {DETAILS: "MDM", EVENT_MODEL: "EM"}
