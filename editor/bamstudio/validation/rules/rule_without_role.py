"""A rule does not say what it is about. A promise needs an `until`. A heartbeat, a prohibition and an at-most rule need
an `on`, and a requirement needs both an `on` and an `after`. Add the event, trigger or rule that is missing.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model import rule_kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5073E"


def check(project: Project) -> Iterator[Finding]:
    for rule in project.model.of_kind(*rule_kinds.NEEDED_ROLES):
        for kind in rule_kinds.NEEDED_ROLES[rule.kind]:
            if not rule.of_kind(kind):
                yield Finding(f"{rule.name} needs an event, a trigger or a rule under '{kind.label}'.", rule)
