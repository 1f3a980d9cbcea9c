"""This module says what a column's name suggests about its role. A higher score is stronger evidence."""

import re

from bamstudio.events.definitions import loose_name

_ID = "id|no|nr|num|number|nummer|key|ref|code"
_THING = (
    "case|ticket|incident|issue|order|claim|trace|patient|application|invoice|request|object|document|purchaseorder"
    "|processinstance|workitem|episode|encounter|shipment|job|fall|auftrag|beleg|belnr|ebeln|vbeln"
)
_PERSON = {
    *("user", "username", "resource", "actor", "agent", "caller", "customer", "client", "owner", "author", "assignee"),
    *("requester", "reporter", "employee", "operator", "vendor", "supplier", "by", "who", "login", "group", "team"),
    *("department", "bearbeiter", "benutzer", "mandant"),
}
_DESCRIPTION = {"state", "status", "type", "priority", "category", "impact", "urgency", "channel", "location", "region"}
_NO_STEP = {
    *("due", "deadline", "target", "planned", "expected", "promised", "scheduled", "sla", "birth", "birthday"),
    *("birthdate", "updated", "modified", "changed", "viewed", "seen", "last", "latest", "exported", "generated"),
}
_START = {"start", "started", "begin", "began", "beginn", "from", "starttime", "startdate", "anfang"}
_END = {"end", "ended", "complete", "completed", "completion", "finish", "finished", "stop", "to", "endtime", "ende"}
_DURATION = {"duration", "dauer", "elapsed", "spent", "took", "length", "wait", "waiting", "estimate"}


def case_score(column: str) -> int:
    name, words = _bare(column), words_of(column)
    if re.fullmatch(f"(case|trace|fall)({_ID}|conceptname)?", name):
        return 3
    if re.fullmatch(f"({_THING})({_ID})?|number|key", name):
        return 2
    if not (_PERSON | _DESCRIPTION).isdisjoint(words):
        return -1
    return 1 if words and (re.fullmatch(_ID, words[-1]) or re.fullmatch(_THING, words[-1])) else 0


def activity_score(column: str) -> int:
    name, words = _bare(column), words_of(column)
    if re.fullmatch("(ocel)?(activity|aktivität|activiteit|conceptname)(name|id|type|code)?", name):
        return 3
    if re.fullmatch(
        "(event|action|step|task|operation|vorgang|ereignis|schritt|transaction)(name|type|code)?|tcode", name
    ):
        return 2
    if words and words[-1] in ("status", "state", "type", "stage", "phase", "activity", "event", "action", "step"):
        return 1
    return 0 if _PERSON.isdisjoint(words) and not names_an_id(column) else -1


def time_score(column: str) -> int:
    words = set(words_of(column))
    if not words.isdisjoint(_NO_STEP - {"updated", "modified", "changed"}):
        return -1
    if re.fullmatch("(event|time|ocel)?(timestamp|time|datetime|date)|zeitstempel|when", _bare(column)):
        return 2
    return int(
        bool(
            re.search("time|date|datum|zeit|stamp", _bare(column))
            or words & {"at", "on", "ts", "created", *_START, *_END}
        )
    )


def names_a_start(column: str) -> bool:
    return not _START.isdisjoint(words_of(column)) and may_be_a_step(column)


def names_an_end(column: str) -> bool:
    return not _END.isdisjoint(words_of(column)) and may_be_a_step(column)


def names_a_clock(column: str) -> bool:
    return bool(re.search("time|zeit|uhr|clock|heure|hora|tijd|zet$", _bare(column)))


def names_a_duration(column: str) -> bool:
    return not _DURATION.isdisjoint(words_of(column))


def names_an_id(column: str) -> bool:
    """Tell whether the whole numbers in this column would name things, and not count or measure them."""
    words = words_of(column)
    is_id = bool(words) and (re.fullmatch(f"{_ID}|zip|phone|year", words[-1]) or words[-1] in _PERSON)
    return bool(is_id or re.fullmatch(f"({_THING}|change)({_ID})", _bare(column))) and "of" not in words


def may_be_a_step(column: str) -> bool:
    return _NO_STEP.isdisjoint(words_of(column))


def words_of(column: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", column).lower())


def _bare(column: str) -> str:
    return re.sub(r"[\W\d]", "", loose_name(column))
