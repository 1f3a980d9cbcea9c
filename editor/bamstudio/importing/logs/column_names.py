"""This module says what a column's name suggests about its role. A higher score is stronger evidence."""

import re

from bamstudio.dashboard.value_names import words_of
from bamstudio.events.definitions import loose_name

_ACTIVITY = "activity|aktivität|activiteit|conceptname"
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
    *("estimated", "estimate", "eta", "forecast", "desired", "expires", "expiry", "expiration", "valid", "since"),
    *("next", "limit", "update", "dob", "fällig", "fälligkeit", "frist", "geplant", "soll", "geändert"),
}
_FUSED_NO_STEP = re.compile("due(date|time)|change(date|time)|last(update|view|modif|change)|requested(deliv|ship)")
_STEP = re.compile(
    r"\w{2,}ed|ge\w{3,}(t|en)|paid|sent|done|end|ende|finish|reply|"
    r"(open|clos|creat|resol|solv|respon|assign|approv|deliver|ship|pay|order|invoic|complet|cancel|submi|receip"
    r"|arriv|depart|admi|discharg|dispatch|erstell|erledig|abschl|abgeschl|liefer|eingang)\w*"
)
_OLD = {"from", "old", "oldvalue", "previous", "prev", "prior", "before", "alt", "von"}
_NEW_VALUE = "newvalue|valuenew|tostring|tovalue"
_LANGUAGE = "en|de|fr|es|nl|it|pt"
_START = {"start", "started", "begin", "began", "beginn", "from", "starttime", "startdate", "anfang"}
_END = {"end", "ended", "complete", "completed", "completion", "finish", "finished", "stop", "to", "endtime", "ende"}
_DURATION = {
    *("duration", "dauer", "elapsed", "spent", "took", "length", "wait", "waiting", "estimate", "worked", "total"),
    *("ms", "seconds", "sec", "secs", "minutes", "min", "mins", "hours", "hrs", "days", "lead", "cycle"),
}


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
    if re.fullmatch(f"(ocel)?({_ACTIVITY})(name|id|type|code|text|label|{_LANGUAGE})?", name):
        return 3
    if not _OLD.isdisjoint(words):
        return -1
    if re.fullmatch(
        "(event|action|step|task|operation|vorgang|ereignis|schritt|transaction)(name|type|code)?|tcode", name
    ):
        return 2
    if words and words[-1] in ("status", "state", "stage", "phase", "activity", "event", "action", "step"):
        return 1
    if names_a_new_value(column) or (words[-1:] == ["type"] and _PERSON.isdisjoint(words)):
        return 1
    return 0 if _PERSON.isdisjoint(words) and not names_an_id(column) else -1


def time_score(column: str) -> int:
    words = set(words_of(column))
    if not words.isdisjoint(_NO_STEP - {"updated", "update", "modified", "changed", "geändert"}):
        return -1
    if re.fullmatch("(event|time|ocel)?(timestamp|time|datetime|date)|zeitstempel|when", _bare(column)):
        return 2
    return int(
        bool(
            re.search("time|date|datum|zeit|stamp", _bare(column))
            or words & {"at", "on", "ts", "created", *_START, *_END}
        )
    )


def names_a_status(column: str) -> bool:
    return activity_score(column) > 0 and words_of(column)[-1:] != ["type"]


def names_a_new_value(column: str) -> bool:
    """Tell whether this is the column of an audit trail that holds what a field was changed to."""
    return bool(re.search(f"({_NEW_VALUE})$", _bare(column)))


def names_a_changed_field(column: str) -> bool:
    return bool(re.search("(field|fieldname|fname)$", _bare(column)))


def names_a_lifecycle(column: str) -> bool:
    return bool(re.search("lifecycle|transition", _bare(column)))


def names_a_step(column: str) -> bool:
    """Tell whether a column of times is named after something that happens to a case."""
    return may_be_a_step(column) and any(map(_STEP.fullmatch, words_of(column)))


def names_a_time(column: str) -> bool:
    return (time_score(column) > 0 or names_a_step(column)) and not names_a_duration(column)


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
    return _NO_STEP.isdisjoint(words_of(column)) and not _FUSED_NO_STEP.search(_bare(column))


def _bare(column: str) -> str:
    return re.sub(r"[\W\d]", "", loose_name(column))
