"""This module declares every field of a monitor model, once."""

from bamstudio.model.metamodel import Field, FieldKind

_FIRING_TAGS = ("trigger", "bs:promise", "bs:sustained", "bs:heartbeat", "bs:requires", "bs:forbids", "bs:atMost")
OCCURRENCE_TAGS = ("inboundEvent", *_FIRING_TAGS)
RULE_VALUE_TAG, RULE_TIME_TAG = "ruleValue", "ruleTime"
"""These stand for the values that rules give, which references can name although no XML declares them."""
_RAISE = {"raiseException": "List the event as failed"}
_IGNORE = {"ignore": "Ignore the event"}
_VALUES = ("metric", "counter", "stopwatch", RULE_VALUE_TAG, RULE_TIME_TAG)
_FUNCTIONS = {
    "count": "Count",
    "sum": "Sum",
    "avg": "Average",
    "min": "Minimum",
    "max": "Maximum",
    "stddev": "Standard deviation",
    "median": "Median",
    "bs:percentile": "Percentile",
    "bs:share": "Share that meets a condition",
}


def _expression(label: str, help_text: str, *within: str, is_required: bool = False, is_rare: bool = False) -> Field:
    return Field(label, FieldKind.EXPRESSION, help_text, "expression", within, is_required=is_required, is_rare=is_rare)


def _reference(label: str, help_text: str, targets: tuple[str, ...]) -> Field:
    return Field(label, FieldKind.REFERENCE, help_text, "ref", is_required=True, targets=targets)


def _event_path(label: str, help_text: str, attribute: str) -> Field:
    return Field(label, FieldKind.EXPRESSION, help_text, attribute, is_rare=True)


def _context(attribute: str, *within: str, targets: tuple[str, ...] = ("monitoringContext",)) -> Field:
    help_text = "Both its active and its ended instances."
    return Field("Context", FieldKind.REFERENCE, help_text, attribute, within, is_required=True, targets=targets)


def _value(label: str, help_text: str, attribute: str, *within: str) -> Field:
    return Field(label, FieldKind.REFERENCE, help_text, attribute, within, is_required=True, targets=_VALUES)


def _zone(attribute: str) -> Field:
    return Field(
        "Time zone", FieldKind.TIME_ZONE, "Only if its days begin at another time than the model's.", attribute
    )


def _colour(label: str, attribute: str) -> Field:
    return Field(label, FieldKind.COLOUR, "", attribute, hint="#RRGGBB")


def file_field(label: str, help_text: str, attribute: str, *suffixes: str, is_required: bool = True) -> Field:
    """Declare a field that names a file with one of these suffixes."""
    return Field(label, FieldKind.FILE, help_text, attribute, is_required=is_required, suffixes=suffixes)


# Any element
NAME = Field("Name", FieldKind.TEXT, "What people see, in any words.", "displayName")
ID = Field("Id", FieldKind.IDENTIFIER, "What expressions call it. They follow a change.", "id", is_required=True)
DESCRIPTION = Field(
    "Description", FieldKind.PROSE, "", None, ("description",), hint="Why it is there, for the next reader"
)
TIMESTAMP = Field(
    "Timestamp", FieldKind.TEXT, "Tells versions of the model apart.", "timestamp", is_required=True, is_rare=True
)
LOCATION = Field("File", FieldKind.TEXT, "Relative to the model.", "location", is_required=True)
FORMER_IDS = Field(
    "Former ids",
    FieldKind.TEXT,
    "A service moves what it has stored under these to the present id.",
    "bs:formerIds",
    is_rare=True,
)
SILENCED = Field("Silenced warnings", FieldKind.TEXT, "Codes that are not reported here.", "bs:silence", is_rare=True)

# Contexts
SEQUENCE_PATH = _event_path(
    "Sequence path",
    "What puts events in order when a reorder delay is set. In a context, * stands for each inbound event.",
    "eventSequenceIDPath",
)
CREATION_TIME_PATH = _event_path(
    "Creation time path", "Where the event's time is, when it is not in the envelope.", "creationTimePath"
)

# Triggers
IS_REPEATABLE = Field(
    "Repeatable", FieldKind.FLAG, "Fire at every true test, not only when the condition turns true.", "isRepeatable"
)
TERMINATES = Field(
    "Ends the instance", FieldKind.FLAG, "The instance stops receiving events, and stays visible.", "terminateContext"
)
CONDITION = _expression("Condition", "With none, every test is true.", "gatingCondition")
EVENT_SOURCE = _reference("Event", "Each time it reaches the instance.", ("inboundEvent",))
TRIGGER_SOURCE = _reference("Trigger", "Each time it fires. A rule fires at each violation.", _FIRING_TAGS)
VALUE_SOURCE = _reference("Value", "Each time it is written, changed or not.", ("metric", "counter", RULE_VALUE_TAG))
DAYS, HOURS, MINUTES = (Field(unit, FieldKind.WHOLE_NUMBER, "", unit) for unit in ("days", "hours", "minutes"))
MOMENT = Field(
    "Date and time",
    FieldKind.TEXT,
    "In UTC, unless it has an offset such as +01:00. Only if the instance exists by then.",
    "value",
    hint="2026-01-05T09:00:00Z",
    is_required=True,
)
TIME_OF_DAY = Field(
    "Time of day",
    FieldKind.TEXT,
    "In UTC, unless it has an offset such as +01:00.",
    "value",
    hint="18:00:00",
    is_required=True,
)
DUE_TIME = Field(
    "Deadline",
    FieldKind.EXPRESSION,
    "Worked out anew when what it reads is updated. Empty means none.",
    "expression",
    is_required=True,
)
WATCHED_STOPWATCH = _reference("When", "", ("stopwatch",))
DUE_DURATION = Field("Reaches", FieldKind.EXPRESSION, "A duration. Empty means never.", "expression", is_required=True)

# Inbound and outbound events
EVENT_TYPE = Field(
    "Event type", FieldKind.EVENT_TYPE, "One of the project's event definitions.", "extensionName", old_attribute="type"
)
ROOT_ELEMENT = Field(
    "Root element", FieldKind.TEXT, "XML events with another root are not taken.", "rootElement", is_rare=True
)
PART_PATH = Field(
    "Path",
    FieldKind.TEXT,
    "XPath from the event's root to the part.",
    "path",
    hint="cbe:CommonBaseEvent/ord:order",
    is_required=True,
)
PART_TYPE = Field(
    "Schema type",
    FieldKind.SCHEMA_TYPE,
    "A type or an element of an imported schema.",
    "type",
    hint="None: any path, read as text",
)
CORRELATION = _expression(
    "Correlation", "Finds the instance that the event is about, usually by its key.", "correlationPredicate"
)
ACTIVITY = Field(
    "Activity",
    FieldKind.EXPRESSION,
    "What Explore calls the step that an event stands for.",
    "bs:activity",
    hint="The name of the inbound event",
)
LIFECYCLE = Field(
    "Lifecycle",
    FieldKind.EXPRESSION,
    "Gives 'start' or 'complete', if an activity has an event for each.",
    "bs:lifecycle",
    is_rare=True,
)
CLOSED_AT = Field(
    "Closed at",
    FieldKind.EXPRESSION,
    "A case with such a time counts as closed, even if its instance is kept for later events.",
    "bs:closedAt",
    is_rare=True,
)
FILTER = _expression("Filter", "Only events for which this is true go on.", "filter")
NO_MATCH = Field(
    "If no instance matches",
    FieldKind.CHOICE,
    "Create one if this event can come first.",
    "noCorrelationMatches",
    choices=_IGNORE | {"createNewContext": "Create an instance"} | _RAISE | {"retry": "Try again later (deprecated)"},
)
ONE_MATCH = Field(
    "If one matches",
    FieldKind.CHOICE,
    "The usual case.",
    "oneCorrelationMatch",
    choices=_IGNORE | {"deliverEvent": "Deliver to it"} | _RAISE,
)
MANY_MATCHES = Field(
    "If several match",
    FieldKind.CHOICE,
    "Only if the correlation is not on the key.",
    "multipleCorrelationMatches",
    choices=_IGNORE | {"deliverToAny": "Deliver to the oldest", "deliverToAll": "Deliver to all"} | _RAISE,
)

# Metrics and maps
VALUE_TYPE = Field("Type", FieldKind.VALUE_TYPE, "What kind of value it holds.", "type", is_required=True)
FIXED_TYPE = Field("Type", FieldKind.VALUE_TYPE, "There is only one choice.", "type", is_rare=True)
IS_KEY = Field("Part of the key", FieldKind.FLAG, "Tells one instance from another.", "isPartOfKey")
IS_HIDDEN = Field(
    "Hidden", FieldKind.FLAG, "Leave this auxiliary value out of tables and charts.", "bs:hidden", is_rare=True
)
LATEST_KNOWN = "latest known"
LATEST_KEEPS = ("latest", LATEST_KNOWN)
"""With these choices of `KEEP`, a result simply replaces the one before it."""
KEEP = Field(
    "Keeps",
    FieldKind.CHOICE,
    "Of its maps' results. All but the latest pass over an empty one.",
    "bs:keep",
    choices={word: f"The {word}" for word in (*LATEST_KEEPS, "first", "highest", "lowest", "sum", "average")},
)
DEFAULT = _expression("Default", "The value before any map has run.", "defaultValue", "singleValue", is_rare=True)
MAP_TRIGGER = Field(
    "When",
    FieldKind.REFERENCE,
    "What runs this map.",
    "ref",
    ("trigger",),
    hint="Whenever its inputs change or arrive",
    targets=OCCURRENCE_TAGS,
)
MAP_VALUE = _expression(
    "Set to", "Ctrl+Space lists what can be read here.", "outputValue", "singleValue", is_required=True
)
EMIT_TRIGGER = Field(
    "When", FieldKind.REFERENCE, "What emits the event.", "ref", ("trigger",), is_required=True, targets=OCCURRENCE_TAGS
)
ASSIGNED_FIELD = Field("Field", FieldKind.EXPRESSION, "A path into this event.", "leftValue", is_required=True)
ASSIGNED_VALUE = Field("Value", FieldKind.EXPRESSION, "", "rightValue", is_required=True)

# Counters and stopwatches
CONTROL = _reference("When", "An inbound event, a trigger or a rule.", OCCURRENCE_TAGS)
CONTROL_IF = Field(
    "Only if", FieldKind.EXPRESSION, "It sees the event and the values that its maps wrote.", "bs:if", hint="Always"
)
RUNS_WHILE = Field(
    "Runs while", FieldKind.EXPRESSION, "It then needs no start or stop.", "bs:while", hint="As its controls say"
)
IS_ACCUMULATED = Field(
    "Accumulating", FieldKind.FLAG, "Each start opens one more run, and the runs add up.", "isAccumulated"
)
STOPWATCH_CALENDAR = Field(
    "Counts",
    FieldKind.REFERENCE,
    "With a calendar, only its opening hours.",
    "bs:calendar",
    hint="All time",
    targets=("bs:calendar",),
    is_from_root=True,
)

# Parameters
PARAMETER_VALUE = Field("Value", FieldKind.TEXT, "As in 1000, PT30M or 2026-01-05.", "value")
PARAMETER_NOTE = Field("Meaning", FieldKind.TEXT, "What it is for.", "description")

# KPIs
TARGET = Field("Target", FieldKind.TEXT, "The value to aim for, as in 500, 0.95 or PT4H.", "value", ("target",))
RANGE_TYPE = Field(
    "Ranges are in",
    FieldKind.CHOICE,
    "",
    "rangeType",
    choices={"actualValue": "The KPI's own values", "percentage": "Percent of the target"},
)
RANGE_START = Field("From", FieldKind.TEXT, "Inside the range.", "value", ("startValue",), is_required=True)
RANGE_END = Field("Up to", FieldKind.TEXT, "No longer inside the range.", "value", ("endValue",), is_required=True)
RANGE_COLOUR = _colour("Colour", "color")
SHOWS_PERCENT = Field("Show as percent", FieldKind.FLAG, "0.25 is then shown as 25%.", "showPercent", is_rare=True)
CURRENCY = Field("Currency", FieldKind.TEXT, "Shown after the value.", "currency", hint="Such as EUR", is_rare=True)
PRECISION = Field(
    "Decimal places", FieldKind.TEXT, "Only for display.", "decimalPrecision", hint="As needed", is_rare=True
)
KEEPS_HISTORY = Field(
    "History",
    FieldKind.CHOICE,
    "Dashboards draw the trend from it.",
    "enableKpiHistory",
    is_rare=True,
    choices={"true": "Keep it", "false": "Keep none"},
)
IS_OFF_DASHBOARD = Field(
    "Hidden", FieldKind.FLAG, "Leave it out of the automatic dashboard.", "hideFromDashboards", is_rare=True
)
IS_NOT_CHARTED = Field(
    "No chart", FieldKind.FLAG, "The automatic dashboard splits nothing by it.", "bs:notCharted", is_rare=True
)
CALCULATION = _expression("Formula", "It reads other KPIs and parameters.", "kpiCalculation", is_required=True)
KPI_FUNCTION = Field(
    "Function",
    FieldKind.CHOICE,
    "",
    "aggregationType",
    is_required=True,
    choices=_FUNCTIONS,
)
AGGREGATED_CONTEXT = _context("ref", "monitoringContext")
AGGREGATED_VALUE = _value("Value", "Instances in which it is empty are left out.", "ref", "metric")
PERCENTILE = Field("Percentile", FieldKind.TEXT, "From 0 to 100.", "bs:percentile", hint="90")
ONLY_STARTED = Field(
    "Only where it has started",
    FieldKind.FLAG,
    "Otherwise a stopwatch that never started counts as zero.",
    "bs:onlyStarted",
)
ONLY_STOPPED = Field(
    "Only where it was stopped",
    FieldKind.FLAG,
    "Otherwise a stopwatch that still runs, or ran until its instance ended, counts with its time so far.",
    "bs:onlyStopped",
)
SHARE_CONDITION = _expression("Condition", "It reads the values of one instance.", "bs:condition")
FILTERED_VALUE = _value("Only where", "", "ref")
OPERATOR = Field(
    "Test",
    FieldKind.CHOICE,
    "An empty value passes only the test for that.",
    "operator",
    is_required=True,
    choices={
        "equals": "is",
        "notEquals": "is not",
        "lessThan": "is below",
        "lessThanOrEquals": "is at most",
        "greaterThan": "is above",
        "greaterThanOrEquals": "is at least",
        "in": "is one of",
        "notIn": "is none of",
        "isNull": "is empty",
        "isNotNull": "is not empty",
        "like": "is like",
        "notLike": "is not like",
    },
)
OPERAND = Field("Compared with", FieldKind.EXPRESSION, "", None, hint="Such as 100, 'open' or 'A-%'", is_required=True)
DATED_VALUE = _value("Only by the time in", "A date or a dateTime.", "ref")
PERIOD_COUNT = Field("The last", FieldKind.WHOLE_NUMBER, "", "numPeriods", is_required=True)
PERIOD_UNIT = Field(
    "Unit",
    FieldKind.CHOICE,
    "The period ends at the clock.",
    "periodType",
    is_required=True,
    choices={unit: unit for unit in ("minutes", "hours", "days", "months", "years")},
)
CALENDAR_UNIT = Field(
    "Each",
    FieldKind.CHOICE,
    "",
    "periodType",
    is_required=True,
    choices={"daily": "day", "monthly": "month", "quarterly": "quarter", "yearly": "year"},
)
PERIOD_BASIS = Field(
    "Which one",
    FieldKind.CHOICE,
    "",
    "periodBasis",
    choices={"periodInProgress": "The present one", "previousPeriod": "The one before"},
)
MODEL_ZONE = Field(
    "Time zone",
    FieldKind.TIME_ZONE,
    "Such as Europe/Berlin. Times are shown in it, days begin at its midnight, and local times are read in it.",
    "bs:timezone",
)
PERIOD_ZONE = _zone("timezone")
PERIOD_START = Field("From", FieldKind.TEXT, "Inside the period.", "startDate", hint="2026-01-01")
PERIOD_END = Field("Up to", FieldKind.TEXT, "No longer inside the period.", "endDate", hint="2026-07-01")

# Cubes
CUBE_CONTEXT = _context("monitoringContext")
CUBE_ZONE = _zone("bs:timezone")
MEASURE_FUNCTION = Field(
    "Function",
    FieldKind.CHOICE,
    "",
    "aggregationType",
    is_required=True,
    choices=_FUNCTIONS | {"countdistinct": "Count of different values", "variance": "Variance"},
)
MEASURED_VALUE = _value("Value", "Empty values are left out.", "source")
LEVEL = Field("Level", FieldKind.TEXT, "1 is the coarsest.", "level", is_required=True)
LEVEL_VALUE = _value("Value", "Instances are grouped by it.", "attributeSource")

# Diagrams
VISUALIZED_CONTEXT = _context("context", targets=("monitoringContext", "kpiContext"))
DRAWING = Field(
    "Drawing", FieldKind.DRAWING, "An SVG file, relative to the model.", "location", ("svgDocument", "import")
)
SHAPES = Field("Shapes", FieldKind.SHAPES, "Their ids in the drawing.", None, ("shapes",))
SHAPE_SET = _reference("Shape set", "", ("shapeSet",))
ACTION_CONDITION = Field("If", FieldKind.EXPRESSION, "", "condition", hint="Always")
FILL_COLOUR, OUTLINE_COLOUR = _colour("Fill", "fillColor"), _colour("Outline", "outlineColor")
TEXT_VALUE = Field("Text", FieldKind.EXPRESSION, "", "textValue", is_required=True)
TEXT_COLOUR = _colour("Colour", "textColor")
LINKED_CONTEXT = Field(
    "Diagram of",
    FieldKind.REFERENCE,
    "A click on the shapes leads there.",
    "targetContext",
    is_required=True,
    targets=VISUALIZED_CONTEXT.targets,
)

# Calendars
CALENDAR_ZONE = _zone("timezone")
OPEN_DAYS = Field("Days", FieldKind.WEEKDAYS, "", "days", is_required=True)
OPENS = Field("From", FieldKind.TEXT, "", "from", hint="09:00", is_required=True)
CLOSES = Field("Up to", FieldKind.TEXT, "An earlier time is on the next day.", "to", hint="17:00", is_required=True)
HOLIDAY = Field("Date", FieldKind.TEXT, "", "date", hint="2026-04-03, or 12-25 for every year", is_required=True)
SPECIAL_DAY = Field("Date", FieldKind.TEXT, "", "date", hint="2026-12-24, or 12-24 for every year", is_required=True)
SPECIAL_CLOSES = Field("Up to", FieldKind.TEXT, "On the same day.", "to", hint="12:00", is_required=True)
COUNTRY = Field("Country", FieldKind.COUNTRY, "", "country", is_required=True)
REGION = Field("Region", FieldKind.REGION, "", "region", hint="Only those of the whole country")

# Agents and reference tables
PRIORITY = Field(
    "Priority",
    FieldKind.TEXT,
    "Of those that take the same event, the highest goes first.",
    "bs:priority",
    hint="0",
    is_rare=True,
)
PYTHON_FILE = file_field("Python file", "Relative to the model.", "location", ".py")
AGENT_CLASS = Field("Class", FieldKind.PYTHON_NAME, "A subclass of bamstudio.Agent.", "class", is_required=True)
WRITTEN_METRIC = _reference("Metric", "", ("metric",))
EMITTED_EVENT = _reference("Outbound event", "", ("outboundEvent",))
SCORING_FILE = file_field("Scoring model", "An ONNX file, relative to the model.", "location", ".onnx")
SCORED_VALUE = _reference("Value", "", _VALUES)
SCORE_METRIC = Field(
    "Score goes to",
    FieldKind.REFERENCE,
    "It is empty while an input is.",
    "ref",
    ("bs:writes",),
    is_required=True,
    targets=("metric",),
)
SCORE_OUTPUT = Field("Output", FieldKind.TEXT, "Its name in the ONNX file.", "output", hint="The first")
SCORE_COLUMN = Field(
    "Column", FieldKind.TEXT, "Where the output has several: a position from 0, or a class label.", "column"
)
TABLE_FILE = file_field("File", "A CSV file with a header, relative to the model.", "location", ".csv", ".tsv", ".txt")
TABLE_ENCODING = Field("Encoding", FieldKind.TEXT, "Such as cp1252.", "encoding", hint="utf-8", is_rare=True)

OWN_REFERENCES = (WATCHED_STOPWATCH, WRITTEN_METRIC, EMITTED_EVENT, SCORED_VALUE, SCORE_METRIC)
"""These references must name an element of their own context, and cannot reach into a nested one."""
CONTEXT_REFERENCES = (AGGREGATED_CONTEXT, CUBE_CONTEXT, VISUALIZED_CONTEXT, LINKED_CONTEXT)
"""These references name a context, which may be anywhere in the model."""
