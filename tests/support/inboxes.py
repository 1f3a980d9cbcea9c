"""These helpers build models whose rules alert, and read a service's inbox."""

from tests.support import models as m
from tests.support.changes import version

STEP = m.inbound("step")
TEAM = m.metric("team", "string", "open/extendedData/text")


def reply(name="reply", minutes=10, **more):
    """Return a promise of a Step after each Open or Add, which warns at half time."""
    roles = m.role("from", "open"), m.role("from", "add"), m.role("until", "step")
    return m.rule("promise", name, *roles, within=m.minutes(minutes), warnAt="0.5", repeats="true", **more)


def desk_model(folder, *rules, more=""):
    return version(folder, STEP, m.inbound("add"), TEAM, *(rules or [reply()]), more=more)


def summary(alert):
    """Return an alert's key and type, and why it is resolved or else its state."""
    key = ", ".join(alert["case"]["key"]) if alert["case"] else None
    return key, alert["type"].removeprefix("Rule_"), alert["resolution"] or alert["state"]


def inbox(service, query=""):
    return [summary(alert) for alert in service.get(f"/alerts?{query}")["items"]]
