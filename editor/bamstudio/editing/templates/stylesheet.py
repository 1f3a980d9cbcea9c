"""This module writes a starting stylesheet, which fills each event field from the element of the same name."""

from collections.abc import Iterator
from xml.sax.saxutils import quoteattr

from bamstudio.connectivity.classifiers.xml_view import ANY_FIELD, is_tag
from bamstudio.events.definitions import FieldDefinition
from bamstudio.model import connectivity_kinds as declared
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project

_STYLESHEET = """\
<?xml version="1.0" encoding="UTF-8"?>
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"{declarations}>
  <!-- A JSON message is seen as <json>, with an element for each member. -->
  <xsl:template match="/">
    <!-- The event may also have a time, an id and a source, as in time="{{/*/@at}}". -->
    <event type={type}>
{fields}    </event>
  </xsl:template>
</xsl:stylesheet>
"""


def stylesheet_starter(element: Element, project: Project) -> str:
    """Return a starting XSLT stylesheet for a classifier or an inbound binding."""
    taken = (event.get(fields.EVENT_TYPE) for event in project.analysis.inbound_events)
    type_name = element.owner.get(declared.MESSAGE_TYPE).strip() or next(filter(None, taken), "")
    definition = project.catalog.find(type_name)
    test = element.get(declared.CLASSIFIER_TEST)
    used = {prefix: uri for prefix, uri in element.node.namespaces.items() if prefix and f"{prefix}:" in test}
    lines = _field_lines(definition.fields if definition else {}, "      ", f"{next(iter(used))}:" if used else "")
    return _STYLESHEET.format(
        declarations="".join(f" xmlns:{prefix}={quoteattr(uri)}" for prefix, uri in used.items()),
        type=quoteattr(type_name),
        fields="".join(f"{line}\n" for line in lines),
    )


def _field_lines(defined: dict[str, FieldDefinition], indent: str, prefix: str) -> Iterator[str]:
    for name, field in defined.items():
        opening, closing = (name, name) if is_tag(name) else (f"{ANY_FIELD} name={quoteattr(name)}", ANY_FIELD)
        if field.children:
            yield f"{indent}<{opening}>"
            yield from _field_lines(field.children, f"{indent}  ", prefix)
            yield f"{indent}</{closing}>"
        else:
            path = f"//{prefix}{name}" if is_tag(name) else "''"
            yield f'{indent}<{opening}><xsl:value-of select="{path}"/></{closing}>'
