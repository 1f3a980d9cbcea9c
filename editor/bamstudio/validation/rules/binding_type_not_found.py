"""A binding names an event type that the project does not define and that no inbound or outbound event uses. Correct
the name, or define the event type.
"""

from collections.abc import Iterator

from bamstudio.analysis.binding_links import known_types
from bamstudio.analysis.findings import Finding
from bamstudio.errors import did_you_mean, nearest_name, quoted
from bamstudio.model import connectivity_kinds as declared
from bamstudio.project.loading import Project
from bamstudio.suggestion_budget import within_budget

CODE = "CWMMV5062E"


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.of_kind(declared.INBOUND_BINDING, declared.SENDS):
        field = declared.SENT_TYPE if element.kind is declared.SENDS else declared.MESSAGE_TYPE
        name, known = element.get(field).strip(), known_types(project.analysis)
        if name and name not in known and not project.catalog.has_unreadable_file:
            nearest = nearest_name(name, within_budget(known))
            message = f"The event type {quoted(name)} is not found.{did_you_mean(nearest)}"
            yield Finding(message, element, field, nearest=nearest)
