"""This module declares the kinds of rule, their fields, and the values that a rule gives."""

from bamstudio.expressions.types import Type
from bamstudio.model import fields
from bamstudio.model.declaring import listed
from bamstudio.model.metamodel import Field, FieldKind, Group, Kind

SOURCE = Field(
    "When",
    FieldKind.REFERENCE,
    "An inbound event, a trigger or another rule.",
    "ref",
    is_required=True,
    targets=fields.OCCURRENCE_TAGS,
)
ONLY_IF = Field(
    "Only if", FieldKind.EXPRESSION, "It sees the event and the values that its maps wrote.", "if", hint="Always"
)
WITHIN = Field("Within", FieldKind.EXPRESSION, "The very limit is still within it.", "within", hint="No limit")
FOR = Field("For longer than", FieldKind.EXPRESSION, "Without a break.", "for", is_required=True)
EVERY = Field("At least every", FieldKind.EXPRESSION, "The longest silence that is allowed.", "every", is_required=True)
LIMITS = (WITHIN, FOR, EVERY)
COUNT = Field("At most", FieldKind.EXPRESSION, "A number or a parameter.", "count", is_required=True)
CONDITION = Field("Condition", FieldKind.EXPRESSION, "What must not last.", "condition", is_required=True)
CLEARS_WHEN = Field(
    "Clears when",
    FieldKind.EXPRESSION,
    "After a violation, there is no other until this has been true.",
    "clearsWhen",
    hint="The condition is false",
)
PAUSED_WHILE = Field(
    "Paused while", FieldKind.EXPRESSION, "That time does not count.", "expression", ("bs:pausedWhile",), hint="Never"
)
CALENDAR = Field(
    "Counts",
    FieldKind.REFERENCE,
    "With a calendar, only its opening hours.",
    "calendar",
    hint="All time",
    targets=("bs:calendar",),
    is_from_root=True,
)
WARN_AT = Field("Warn at", FieldKind.TEXT, "A share of the limit, between 0 and 1.", "warnAt", hint="No warning")
TARGET = Field(
    "Target", FieldKind.TEXT, "The share of cases in which it is to be kept, such as 0.95.", "target", hint="No target"
)
REPEATS = Field("Repeats", FieldKind.FLAG, "After one round has closed, the next can open.", "repeats")
ALERTS = Field(
    "Alerts", FieldKind.CHOICE, "", "alerts", is_rare=True, choices={"true": "Emit them", "false": "Emit none"}
)

FROM, UNTIL, CANCELLED_BY, ON, AFTER = ROLES = tuple(
    Kind(f"bs:{tag}", label, "", [SOURCE, ONLY_IF])
    for tag, label in (
        ("from", "From"),
        ("until", "Until"),
        ("cancelledBy", "Cancelled by"),
        ("on", "On"),
        ("after", "After"),
    )
)
"""A role is a child of a rule that names an event, a trigger or a rule, and says what that means to the rule."""

PROMISE = listed(
    "bs:promise",
    "Promise",
    "Something must happen within a time of something else.",
    Group("From", (FROM,), "Any of these opens a round. With none, the instance's creation does."),
    Group("Until", (UNTIL,), "Any of these closes the round."),
    Group("Cancelled by", (CANCELLED_BY,), "Any of these closes the round without keeping it."),
    WITHIN,
    CALENDAR,
    PAUSED_WHILE,
    WARN_AT,
    REPEATS,
    TARGET,
    ALERTS,
)
SUSTAINED = listed(
    "bs:sustained",
    "Sustained condition",
    "A condition must never be true for longer than a time.",
    CONDITION,
    FOR,
    CALENDAR,
    CLEARS_WHEN,
    WARN_AT,
    TARGET,
    ALERTS,
)
HEARTBEAT = listed(
    "bs:heartbeat",
    "Heartbeat",
    "Something must happen at least every so often.",
    Group("On", (ON,), "Any of these starts the time afresh."),
    EVERY,
    CALENDAR,
    WARN_AT,
    TARGET,
    ALERTS,
)
REQUIRES = listed(
    "bs:requires",
    "Requirement",
    "Something may happen only after something else.",
    Group("On", (ON,), "Any of these needs an earlier one."),
    Group("After", (AFTER,), "Any of these will do."),
    WITHIN,
    CALENDAR,
    TARGET,
    ALERTS,
)
FORBIDS = listed(
    "bs:forbids",
    "Prohibition",
    "Something must never happen, or never after something else.",
    Group("On", (ON,), "None of these may happen."),
    Group("After", (AFTER,), "With none, they may never happen."),
    WITHIN,
    CALENDAR,
    TARGET,
    ALERTS,
)
AT_MOST = listed(
    "bs:atMost",
    "At-most rule",
    "Something may happen only so many times, in all or within a time.",
    Group("On", (ON,), "Each of these counts."),
    COUNT,
    WITHIN,
    CALENDAR,
    TARGET,
    ALERTS,
)
TIMED_RULES = (PROMISE, SUSTAINED, HEARTBEAT)
"""These rules count time, and are violated when it runs out. The others are violated by something that happens."""
RULES = (*TIMED_RULES, REQUIRES, FORBIDS, AT_MOST)
NEEDED_ROLES = {PROMISE: (UNTIL,), HEARTBEAT: (ON,), REQUIRES: (ON, AFTER), FORBIDS: (ON,), AT_MOST: (ON,)}

RULE_VALUE = Kind(fields.RULE_VALUE_TAG, "Rule value", "")
RULE_TIME = Kind(fields.RULE_TIME_TAG, "Counted time", "")
"""This is the kind of a promise's `elapsed`, which grows with the clock as a stopwatch does."""
VALUES_OF_ANY_RULE = {"verdict": Type.STRING, "violations": Type.INTEGER}
VALUES_OF_A_PROMISE = VALUES_OF_ANY_RULE | {
    "rounds": Type.INTEGER,
    "kept": Type.INTEGER,
    "elapsed": Type.DURATION,
    "due": Type.DATE_TIME,
    "took": Type.DURATION,
}
MET, VIOLATED, PENDING, CANCELLED = VERDICTS = ("met", "violated", "pending", "cancelled")

VIOLATED_ALERT, AT_RISK_ALERT, CLEARED_ALERT = ALERT_TYPES = ("Rule_Violated", "Rule_At_Risk", "Rule_Cleared")
ALERT_FIELDS = ("rule", "context", "key", "message")
"""These are the fields of a rule's alerts. All are text."""
