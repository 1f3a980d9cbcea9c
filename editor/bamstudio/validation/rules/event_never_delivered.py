"""An inbound event can never reach an instance. Either its filter is always false, or none of its policies delivers the
event. A policy that is not set ignores the event. The policy for several matches does not help when the correlation
tests the whole key, because at most one instance can then match. Correct the filter, or set "If one matches" to
"Deliver to it".
"""

from collections.abc import Iterator

from bamstudio.analysis.correlation import full_key, instance_search
from bamstudio.analysis.findings import Finding
from bamstudio.expressions.terms import Constant
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project

CODE = "CWMMV5030W"


def check(project: Project) -> Iterator[Finding]:
    for event in project.analysis.correlated_events:
        condition = project.analysis.term(event, fields.FILTER)
        if isinstance(condition, Constant) and not condition.value:
            yield Finding(f"This filter is never true, so {event.name} is never delivered.", event, fields.FILTER)
        elif not _has_outcome(event, project):
            message = f"{event.name} is never delivered. Choose to deliver it when one instance matches."
            yield Finding(message, event, fields.ONE_MATCH)


def _has_outcome(event: Element, project: Project) -> bool:
    assert event.context
    policies = {event.choice(fields.NO_MATCH), event.choice(fields.ONE_MATCH)}
    if "deliverEvent" in policies or "createNewContext" in policies:
        return True
    if not instance_search(event, project.analysis).probes.keys() >= set(full_key(event.context)):
        policies.add(event.choice(fields.MANY_MATCHES))
    only_reports = "raiseException" in policies and not project.causes.effects(event)
    return only_reports or any(policy.startswith("deliver") for policy in policies)
