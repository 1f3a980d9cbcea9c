"""This module declares every kind of element in a monitor model, once."""

from bamstudio.model import connectivity_kinds, fields, rule_kinds
from bamstudio.model.declaring import listed, row
from bamstudio.model.metamodel import Field, Group, Kind


def _control(tag: str, label: str) -> Kind:
    return Kind(tag, label, "", [fields.CONTROL, fields.CONTROL_IF])


ON_EVENT = Kind("onEvent", "On event", "", [fields.EVENT_SOURCE])
ON_TRIGGER = Kind("onTrigger", "On trigger", "", [fields.TRIGGER_SOURCE])
ON_VALUE_CHANGE = Kind("onValueChange", "On update of", "", [fields.VALUE_SOURCE])
PERIOD = Kind("evaluationTime", "Every", "", [fields.DAYS, fields.HOURS, fields.MINUTES])
AT_MOMENT = Kind("evaluateAtDateTime", "Once at", "", [fields.MOMENT])
EACH_DAY = Kind("evaluateAtTimeEachDay", "Each day at", "", [fields.TIME_OF_DAY])
SOURCES = (ON_EVENT, ON_TRIGGER, ON_VALUE_CHANGE)
SCHEDULES = (PERIOD, AT_MOMENT, EACH_DAY)
AT_DEADLINE = Kind("bs:evaluateAt", "At a deadline", "", [fields.DUE_TIME])
AFTER_DURATION = Kind(
    "bs:evaluateAfter", "When a stopwatch reaches a duration", "", [fields.WATCHED_STOPWATCH, fields.DUE_DURATION]
)
DEADLINES = (AT_DEADLINE, AFTER_DURATION)
TIMERS = (*SCHEDULES, *DEADLINES)
TRIGGER = listed(
    "trigger",
    "Trigger",
    "Watches for a situation, and sets off maps, counters, stopwatches and outbound events.",
    Group("Tested", (*SOURCES, *TIMERS), "The moments at which the condition is looked at."),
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
INBOUND = listed(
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
    fields.PRIORITY,
    other=("globalInstanceIDPath",),
)

ASSIGNMENT = Kind(
    "assignment", "Assignment", "", [fields.ASSIGNED_FIELD, fields.ASSIGNED_VALUE], ("outputValue", "assignments")
)
EMISSION = Kind("map", "Map", "", [fields.EMIT_TRIGGER, Group("Fields", (ASSIGNMENT,))], other_tags=("description",))
OUTBOUND = listed(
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
METRIC = listed(
    "metric",
    "Metric",
    "A value that each instance keeps.",
    fields.VALUE_TYPE,
    fields.IS_KEY,
    fields.KEEP,
    fields.IS_HIDDEN,
    fields.DEFAULT,
    Group("Maps", (MAP,), "Each map is one way in which the metric gets a value."),
    other=("valueRequired", "maxStringLength", "isSortable", "hideFromDashboards"),
)

INCREMENT = _control("incrementedWhen", "Add one on")
DECREMENT = _control("decrementedWhen", "Subtract one on")
SET_TO_ZERO = _control("setToZeroWhen", "Set to zero on")
COUNTER = listed(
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
STOPWATCH = listed(
    "stopwatch",
    "Stopwatch",
    "Measures the time between events or trigger firings.",
    Group("Controls", (START, STOP, RESET), "A stop keeps the time so far; a reset zeroes it."),
    fields.RUNS_WHILE,
    fields.STOPWATCH_CALENDAR,
    fields.IS_ACCUMULATED,
    fields.IS_HIDDEN,
    fields.FIXED_TYPE,
    other=("isSortable", "hideFromDashboards"),
)
VALUES = (METRIC, COUNTER, STOPWATCH, rule_kinds.RULE_VALUE, rule_kinds.RULE_TIME)
RUNNING_VALUES = (STOPWATCH, rule_kinds.RULE_TIME)
"""These values grow with the clock. That is no update, so they drive nothing."""

WRITES = Kind("bs:writes", "Metric", "", [fields.WRITTEN_METRIC])
EMITS = Kind("bs:emits", "Outbound event", "", [fields.EMITTED_EVENT])
_RUNS = Group("Runs", SOURCES, "It runs before the triggers that are tested at the same moment.")
PYTHON_AGENT = listed(
    "bs:agent",
    "Python agent",
    "Hands events to a class of yours, which can set metrics and emit events. In a KPI context it is unbound.",
    _RUNS,
    fields.PYTHON_FILE,
    fields.AGENT_CLASS,
    Group("May set", (WRITES,), "It can read every value, and set only these."),
    Group("May emit", (EMITS,)),
    fields.PRIORITY,
)
SCORING_INPUT = Kind("bs:input", "Input", "", [fields.SCORED_VALUE])
SCORING_AGENT = listed(
    "bs:scoringAgent",
    "Scoring agent",
    "Gives values of the instance to a trained model, and keeps its answer in a metric.",
    _RUNS,
    fields.SCORING_FILE,
    Group("Inputs", (SCORING_INPUT,), "In the order in which the model takes them.", is_table=True),
    fields.SCORE_OUTPUT,
    fields.SCORE_COLUMN,
    fields.SCORE_METRIC,
    fields.PRIORITY,
)
AGENTS = (PYTHON_AGENT, SCORING_AGENT)

_OF_ANY_CONTEXT: tuple[Field | Group, ...] = (
    fields.SEQUENCE_PATH,
    fields.CREATION_TIME_PATH,
    Group("Triggers", (TRIGGER,)),
    Group("Inbound events", (INBOUND,)),
    Group("Outbound events", (OUTBOUND,)),
)
CONTEXT = listed(
    "monitoringContext",
    "Monitoring context",
    "One kind of thing to watch, such as an order. Each such thing gets an instance.",
    fields.ACTIVITY,
    fields.LIFECYCLE,
    fields.CLOSED_AT,
    *_OF_ANY_CONTEXT,
    Group("Metrics", (METRIC,)),
    Group("Counters", (COUNTER,)),
    Group("Stopwatches", (STOPWATCH,)),
    Group("Rules", rule_kinds.RULES),
    Group("Agents", AGENTS),
    other=("hideFromDashboards",),
)
CONTEXT.members.append(Group("Nested contexts", (CONTEXT,)))

DETAILS = listed(
    "monitorDetailsModel", "Details model", "Says how events become metrics and alerts.", Group("Contexts", (CONTEXT,))
)

OPERAND = Kind("value", "Value", "", [fields.OPERAND])
METRIC_FILTER = row(
    "metricFilter", "Filter on a value", fields.FILTERED_VALUE, fields.OPERATOR, Group("Values", (OPERAND,))
)
ROLLING_PERIOD = Kind("rollingPeriod", "Rolling period", "", [fields.PERIOD_COUNT, fields.PERIOD_UNIT])
REPEATING_PERIOD = Kind(
    "repeatingPeriod", "Calendar period", "", [fields.CALENDAR_UNIT, fields.PERIOD_BASIS, fields.PERIOD_ZONE]
)
FIXED_PERIOD = Kind("fixedPeriod", "Fixed period", "", [fields.PERIOD_START, fields.PERIOD_END, fields.PERIOD_ZONE])
KPI_PERIODS = (ROLLING_PERIOD, REPEATING_PERIOD, FIXED_PERIOD)
TIME_FILTER = row(
    "dateTimeMetricFilter", "Filter on a period", fields.DATED_VALUE, Group("Period", KPI_PERIODS, is_single=True)
)
AGGREGATION = Kind(
    "aggregatedDefinition",
    "Aggregate of instances",
    "",
    [
        fields.KPI_FUNCTION,
        fields.PERCENTILE,
        fields.AGGREGATED_CONTEXT,
        fields.AGGREGATED_VALUE,
        fields.ONLY_STARTED,
        fields.ONLY_STOPPED,
        fields.SHARE_CONDITION,
        Group("Filters", (METRIC_FILTER, TIME_FILTER), "An instance counts if it passes every filter."),
    ],
    subject=fields.AGGREGATED_CONTEXT,
)
CALCULATION = Kind("calculatedDefinition", "Calculation from KPIs", "", [fields.CALCULATION])
RANGE = row("range", "Range", fields.NAME, fields.RANGE_START, fields.RANGE_END, fields.RANGE_COLOUR)
KPI = listed(
    "kpi",
    "KPI",
    "One figure for many instances, such as an average.",
    fields.VALUE_TYPE,
    fields.TARGET,
    Group("Ranges", (RANGE,), "A gauge shows which of them the value is in.", is_table=True),
    fields.RANGE_TYPE,
    Group("Definition", (AGGREGATION, CALCULATION), is_single=True),
    fields.SHOWS_PERCENT,
    fields.CURRENCY,
    fields.PRECISION,
    fields.KEEPS_HISTORY,
    fields.IS_OFF_DASHBOARD,
    other=("versionAggregation", "enableKpiPrediction"),
)
KPI_CONTEXT = listed(
    "kpiContext",
    "KPI context",
    "Holds KPIs, and the triggers and alerts that watch them.",
    *_OF_ANY_CONTEXT,
    Group("KPIs", (KPI,)),
    Group("Agents", (PYTHON_AGENT,)),
)
CONTEXTS = (CONTEXT, KPI_CONTEXT)
KPI_MODEL = listed("kpiModel", "KPI model", "Says how instances add up to KPIs.", Group("KPI contexts", (KPI_CONTEXT,)))

MEASURE = row(
    "measure",
    "Measure",
    fields.NAME,
    fields.ID,
    fields.MEASURE_FUNCTION,
    fields.PERCENTILE,
    fields.MEASURED_VALUE,
    fields.ONLY_STARTED,
    fields.ONLY_STOPPED,
    fields.SHARE_CONDITION,
)
AGGREGATING = {
    AGGREGATION: (fields.KPI_FUNCTION, fields.AGGREGATED_VALUE),
    MEASURE: (fields.MEASURE_FUNCTION, fields.MEASURED_VALUE),
}
"""These kinds apply a function to one value of many instances. Each has its own fields for those two."""
LEVEL = row("attribute", "Level", fields.LEVEL, fields.LEVEL_VALUE)
DIMENSION = row(
    "dimension", "Dimension", fields.NAME, fields.ID, fields.IS_NOT_CHARTED, Group("Levels", (LEVEL,), is_table=True)
)
CUBE = listed(
    "cube",
    "Cube",
    "Says by what the instances of a context can be grouped, and what is worked out for each group.",
    fields.CUBE_CONTEXT,
    fields.CUBE_ZONE,
    Group("Measures", (MEASURE,), "The count of instances and the share kept of each rule are always there."),
    Group(
        "Dimensions",
        (DIMENSION,),
        "The times of creation and termination, and each rule's verdict, are always there.",
    ),
    subject=fields.CUBE_CONTEXT,
)
DIMENSIONAL_MODEL, DATA_MART_MODEL = (
    listed(tag, "Dimensional model", "Says how instances are grouped for tables and charts.", Group("Cubes", (CUBE,)))
    for tag in ("dimensionalModel", "dataMartModel")
)

SHAPE_SET = row("shapeSet", "Shape set", fields.ID, fields.SHAPES, within=("shapeSets",))
SHAPE_SET_USE = Kind("shapeSet", "Shape set", "", [fields.SHAPE_SET])


def _action(tag: str, label: str, *own: Field) -> Kind:
    return row(tag, label, fields.ACTION_CONDITION, *own, Group("Shapes", (SHAPE_SET_USE,)), within=("actions",))


SET_COLOUR = _action("setColor", "Colour shapes", fields.FILL_COLOUR, fields.OUTLINE_COLOUR)
SET_TEXT = _action("setText", "Label shapes", fields.TEXT_VALUE, fields.TEXT_COLOUR)
HIDE_SHAPES = _action("hideShapes", "Hide shapes")
SET_LINK = _action("setDiagramLink", "Link shapes to a diagram", fields.LINKED_CONTEXT)
ACTIONS = (SET_COLOUR, SET_TEXT, HIDE_SHAPES, SET_LINK)
VISUALIZATION = Kind(
    "visualization",
    "Diagram",
    "A drawing whose shapes show the state of one instance.",
    [
        fields.VISUALIZED_CONTEXT,
        Group("Shape sets", (SHAPE_SET,), "Shapes that change together."),
        Group("Actions", ACTIONS, "Where two change the same thing, the later one wins."),
        fields.DRAWING,
        fields.SILENCED,
    ],
    is_listed=True,
    other_attributes=("id", "displayName"),
    other_tags=("description", "svgDocument/svg"),
    subject=fields.VISUALIZED_CONTEXT,
)
VISUAL_MODEL = listed(
    "visualModel", "Visual model", "Says how instances are drawn.", Group("Diagrams", (VISUALIZATION,))
)

IMPORT = Kind("import", "Import", "", [fields.LOCATION], other_attributes=("namespace",))
EVENT_MODEL = listed(
    "eventModel",
    "Event model",
    "Names the files that define events, besides those in the model's own folder.",
    Group("Imports", (IMPORT,), "A .cbe, .xsd, .wsdl or WSO2 .json file, relative to the model."),
)
PARAMETER = Kind(
    "bs:parameter", "Parameter", "", [fields.ID, fields.VALUE_TYPE, fields.PARAMETER_VALUE, fields.PARAMETER_NOTE]
)
OPENING_HOURS = Kind("bs:hours", "Opening hours", "", [fields.OPEN_DAYS, fields.OPENS, fields.CLOSES])
HOLIDAY = Kind("bs:holiday", "Holiday", "", [fields.NAME, fields.HOLIDAY])
PUBLIC_HOLIDAYS = Kind("bs:publicHolidays", "Country's holidays", "", [fields.COUNTRY, fields.REGION])
SPECIAL_HOURS = Kind(
    "bs:specialHours",
    "Day with other hours",
    "",
    [fields.NAME, fields.SPECIAL_DAY, fields.OPENS, fields.SPECIAL_CLOSES],
)
CALENDAR = listed(
    "bs:calendar",
    "Calendar",
    "Says which time is working time, for stopwatches and for bs:working-time and bs:add-working-time.",
    fields.CALENDAR_ZONE,
    Group("Opening hours", (OPENING_HOURS,), "By the wall clock, also in summer time.", is_table=True),
    Group("Public holidays", (PUBLIC_HOLIDAYS,), "Closed on each of them, in every year.", is_table=True),
    Group("Holidays", (HOLIDAY,), "Closed from midnight to midnight.", is_table=True),
    Group("Days with other hours", (SPECIAL_HOURS,), "One without a year never opens a closed weekday.", is_table=True),
)
COLUMN = Kind("bs:column", "Column", "", [fields.ID, fields.VALUE_TYPE, fields.IS_KEY])
TABLE = listed(
    "bs:table",
    "Reference table",
    "Facts from a file, which bs:lookup reads and nothing changes.",
    fields.TABLE_FILE,
    Group("Columns", (COLUMN,), "Matched to the header whatever its letter case, spaces, _ and -.", is_table=True),
    fields.TABLE_ENCODING,
)
ARGUMENT = Kind("bs:argument", "Argument", "", [fields.ID, fields.VALUE_TYPE])
PYTHON_FUNCTION = listed(
    "bs:function",
    "Python function",
    "Lets expressions call the function of this id in a Python file, as py:id(…).",
    fields.PYTHON_FILE,
    fields.VALUE_TYPE,
    Group("Arguments", (ARGUMENT,), "An empty value arrives as None.", is_table=True),
)
MONITOR = listed(
    "monitor",
    "Monitor model",
    "Says how business events become metrics and alerts.",
    fields.MODEL_ZONE,
    fields.TIMESTAMP,
    Group("Parts", (DETAILS, KPI_MODEL, DIMENSIONAL_MODEL, DATA_MART_MODEL, VISUAL_MODEL, EVENT_MODEL), is_fixed=True),
    Group("Calendars", (CALENDAR,)),
    Group("Reference tables", (TABLE,)),
    Group("Python functions", (PYTHON_FUNCTION,)),
    Group("Endpoints", tuple(connectivity_kinds.ENDPOINTS)),
    Group("Bindings", connectivity_kinds.BINDINGS),
    Group("Parameters", (PARAMETER,), "Limits and deadlines that any expression can read by id.", is_table=True),
)
FIXED_IDS = {
    DETAILS: "MDM",
    KPI_MODEL: "KM",
    DIMENSIONAL_MODEL: "DMM",
    DATA_MART_MODEL: "DMM",
    VISUAL_MODEL: "VM",
    EVENT_MODEL: "EM",
}
STORED_BY_ID = (MONITOR, *CONTEXTS, METRIC, COUNTER, STOPWATCH, *rule_kinds.RULES, TRIGGER, INBOUND, KPI)
"""A service stores things under the ids of these kinds, so their elements record the ids that they had before."""
for _kind in STORED_BY_ID:
    _kind.members.append(fields.FORMER_IDS)
UNIQUE_IN_MODEL = (CONTEXTS, (KPI,), (CUBE,), rule_kinds.RULES)
"""These are groups of kinds within which no two elements of a model may share an id."""
STEADY_CONDITIONS = (rule_kinds.CONDITION, rule_kinds.CLEARS_WHEN, rule_kinds.PAUSED_WHILE, fields.RUNS_WHILE)
"""These conditions are worked out whenever what they read is updated, so they cannot read the time."""
CONDITIONS = (
    fields.CONDITION,
    fields.CORRELATION,
    fields.FILTER,
    fields.SHARE_CONDITION,
    fields.ACTION_CONDITION,
    fields.CONTROL_IF,
    rule_kinds.ONLY_IF,
    connectivity_kinds.SEND_CONDITION,
    *STEADY_CONDITIONS,
)
