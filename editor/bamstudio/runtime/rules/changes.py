"""This module has the bits that tell a rule what has happened, and those with which it says what has changed.

They are plain integers, because generated code combines them for every event.
"""

from bamstudio.model import rule_kinds

BEGINS, FROM, UNTIL, CANCELLED_BY, ON, AFTER, ENDS, FIRST_FREE_ROLE = (1 << bit for bit in range(8))
"""These are the roles that one cascade has noted. The first is the instance's creation, and `ENDS` is its end."""
ROLE_BITS = dict(zip(rule_kinds.ROLES, (FROM, UNTIL, CANCELLED_BY, ON, AFTER), strict=True))

VIOLATED, AT_RISK, CLEARED, WITHDRAWN, OPENED, KEPT, CANCELLED, PAUSED, RESUMED, ALLOWED, AT_END = (
    1 << bit for bit in range(11)
)
"""These say what a rule has done. `ALLOWED` is an `on` that broke nothing, and `AT_END` qualifies a violation."""
ALERT_BITS = dict(zip(rule_kinds.ALERT_TYPES, (VIOLATED, AT_RISK, CLEARED), strict=True))

NEW_VERDICT, NEW_VIOLATIONS, NEW_ROUNDS, NEW_KEPT, NEW_DUE, NEW_TOOK = (1 << bit for bit in range(11, 17))
UPDATE_BITS = {
    "verdict": NEW_VERDICT,
    "violations": NEW_VIOLATIONS,
    "rounds": NEW_ROUNDS,
    "kept": NEW_KEPT,
    "elapsed": OPENED | KEPT | CANCELLED | CLEARED | PAUSED | RESUMED | AT_END,
    "due": NEW_DUE,
    "took": NEW_TOOK,
}
"""This has the bits which say that one of the rule's values has changed."""
