"""A binding has nothing to do. Either an outbound binding sends an event type that the model never emits, or an inbound
binding gives its messages a type that no inbound event accepts. Choose another event type, or add the outbound or
inbound event that is missing.
"""

from collections.abc import Iterator

from bamstudio.analysis.binding_links import emitted_types, events_fed
from bamstudio.analysis.findings import Finding
from bamstudio.errors import quoted
from bamstudio.model import connectivity_kinds as declared
from bamstudio.model import rule_kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5066W"


def check(project: Project) -> Iterator[Finding]:
    emitted = emitted_types(project.model)
    for binding in project.model.root.of_kind(declared.OUTBOUND_BINDING):
        if not (emitted or binding.children):
            yield Finding("The model has no outbound event and no rule that alerts, so this sends nothing.", binding)
        for sends in binding.of_kind(declared.SENDS):
            if (name := sends.get(declared.SENT_TYPE).strip()) not in emitted:
                emitter = "rule" if name in rule_kinds.ALERT_TYPES else "outbound event"
                advice = " That needs a rule with a share to warn at." * (name == rule_kinds.AT_RISK_ALERT)
                yield Finding(f"No {emitter} emits {quoted(name)}.{advice}", sends, declared.SENT_TYPE)
    for binding in project.model.root.of_kind(declared.INBOUND_BINDING):
        if (name := binding.get(declared.MESSAGE_TYPE).strip()) and not events_fed(binding, project.analysis):
            yield Finding(f"No inbound event takes {quoted(name)}.", binding, declared.MESSAGE_TYPE)
