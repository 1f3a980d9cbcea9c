"""This module words alerts and mutes for people, in the window and on the web page."""

from collections.abc import Callable, Mapping
from datetime import datetime

from bamstudio.expressions.display import readable
from bamstudio.service.alerts.api import Act, AlertRecord, MuteScope, Resolution

_RESOLUTIONS = {
    Resolution.CLEARED: "Resolved itself when the rule cleared",
    Resolution.NO_LONGER_AT_RISK: "Resolved itself when the risk passed",
    Resolution.VIOLATED: "Replaced by the alert of the violation",
    Resolution.NOTICE: "Nothing to act on",
    Resolution.MUTED: "Muted",
    Resolution.UPGRADE: "Raised before the service had an inbox",
    Resolution.REBUILD: "Found by a rebuild",
}


def alert_text(alert: AlertRecord) -> str:
    """Return the message of a rule's alert or of one that has nothing else, and the fields of any other."""
    if alert.rule or alert.data.keys() == {"message"}:
        return str(alert.data["message"])
    return ", ".join(f"{name}: {readable(value)}" for name, value in alert.data.items())


def handling_text(alert: AlertRecord, time_text: Callable[[datetime], str]) -> str:
    """Return what has been done about an alert, with who and when, or a blank if nothing has."""

    def done(words: str, act: Act | None) -> str:
        if act is None:
            return ""
        return words + (f" by {act.by}" if act.by else "") + (f", {time_text(act.time)}" if act.time else "")

    resolved = _RESOLUTIONS.get(alert.resolution or Resolution.BY_HAND, "Resolved")
    if alert.resolution is Resolution.CLEARED and not alert.rule:
        resolved = "Resolved itself when the KPI came back"
    parts = done("Reopened", alert.reopened), done("Acknowledged", alert.acknowledged), done(resolved, alert.resolved)
    return ". ".join(filter(None, parts))


def scope_text(scope: MuteScope, names: Mapping[str, str]) -> str:
    """Return which alerts a mute is for, with the names that are given for the ids of rules and values."""
    words = [f"Alerts of the type {scope.type}" if scope.type else "Alerts"]
    if scope.rule:
        words.append(f"of the rule “{names.get(scope.rule, scope.rule)}”")
    if scope.value:
        field = names.get(scope.field, scope.field)
        words.append(f"whose {field} is “{scope.value}”" if field else f"with the value “{scope.value}”")
    return " ".join(words)
