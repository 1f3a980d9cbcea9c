"""This module says what the name of a value or a column suggests about grouping cases by it."""

import re

_TEAM = {"team", "group", "department", "queue", "squad", "gruppe", "abteilung"}
_DESCRIPTION = {"type", "priority", "category", "impact", "urgency", "channel", "location", "region", "carrier"}
_OUTCOME = re.compile(
    "clos(e|ed|ing|ure)|(re)?sol(ved|ution)|reopen(ed|s)?|outcome|result|verdict|sla|breach(ed)?|late|overdue|fixed"
    "|state|status|activity|active|done|completed|approved|rejected|cancell?ed|satisfaction|rating|ergebnis"
)


def grouping_score(name: str) -> int:
    """Return how likely people are to compare cases by a value. It is negative if the name tells an outcome."""
    words = words_of(name)
    if any(map(_OUTCOME.fullmatch, words)):
        return -1
    return 2 if not _TEAM.isdisjoint(words) else int(not _DESCRIPTION.isdisjoint(words[-1:]))


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
