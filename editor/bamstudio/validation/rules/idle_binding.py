"""A binding has nothing to do. Either an outbound binding sends an event type that the model never emits, or an inbound
binding gives its messages a type that no inbound event accepts. Choose another event type, or add the outbound or
inbound event that is missing.
"""

from collections.abc import Iterator

from bamstudio.analysis.binding_links import emitted_type, events_fed
from bamstudio.analysis.findings import Finding
from bamstudio.errors import quoted
from bamstudio.model import connectivity_kinds as declared
from bamstudio.model import kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5066W"


def check(project: Project) -> Iterator[Finding]:
    emitted = set(map(emitted_type, project.model.of_kind(kinds.OUTBOUND)))
    for binding in project.model.root.of_kind(declared.OUTBOUND_BINDING):
        if not (emitted or binding.children):
            yield Finding("The model has no outbound event, so this sends nothing.", binding)
        for sends in binding.of_kind(declared.SENDS):
            if (name := sends.get(declared.SENT_TYPE).strip()) not in emitted:
                yield Finding(f"No outbound event emits {quoted(name)}.", sends, declared.SENT_TYPE)
    for binding in project.model.root.of_kind(declared.INBOUND_BINDING):
        if (name := binding.get(declared.MESSAGE_TYPE).strip()) and not events_fed(binding, project.analysis):
            yield Finding(f"No inbound event takes {quoted(name)}.", binding, declared.MESSAGE_TYPE)
