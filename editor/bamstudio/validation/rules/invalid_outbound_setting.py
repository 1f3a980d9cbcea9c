"""An outbound binding has a template that cannot be filled, a window for grouping that cannot be used, or a format that
its endpoint does not take. Correct the field as the message says.
"""

from collections.abc import Iterator

from bamstudio.analysis.alert_fields import common_fields
from bamstudio.analysis.findings import Finding
from bamstudio.connectivity.bindings import grouping_window
from bamstudio.connectivity.outbound.templates import template_errors
from bamstudio.model import connectivity_kinds as declared
from bamstudio.model.elements import Element
from bamstudio.model.emitted_types import possible_types
from bamstudio.model.written_values import FieldValueError
from bamstudio.project.loading import Project

CODE = "CWMMV5100E"


def check(project: Project) -> Iterator[Finding]:
    for binding in project.model.root.of_kind(declared.OUTBOUND_BINDING):
        format_name, endpoint = binding.choice(declared.OUTBOUND_FORMAT), project.analysis.target(binding)
        if format_name in declared.CHAT_FORMATS and endpoint and not declared.ENDPOINTS[endpoint.kind].is_web:
            yield Finding("This format is for a web hook. Choose an HTTP endpoint.", binding, declared.OUTBOUND_FORMAT)
        if format_name == "template":
            yield from (Finding(message, binding, declared.TEMPLATE) for message in _template_errors(binding, project))
        try:
            if grouping_window(binding) and format_name in declared.EVENT_FORMATS:
                message = "A message in this format holds one event. Clear this, or choose a format for people."
                yield Finding(message, binding, declared.GROUP_WITHIN)
        except FieldValueError as error:
            yield Finding.of_value(error)


def _template_errors(binding: Element, project: Project) -> Iterator[str]:
    if template := binding.get(declared.TEMPLATE).strip():
        fields = common_fields(possible_types(binding), project.catalog)
        yield from template_errors(template, binding.choice(declared.TEMPLATE_BODY), fields)
    else:
        yield f"Write the body of the message, such as {declared.TEMPLATE.hint}."
