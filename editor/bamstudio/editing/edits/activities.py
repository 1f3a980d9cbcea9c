"""This module offers to tell a context's activities apart, where all of them arrive as one inbound event."""

import re

from bamstudio.editing.edit import Edit
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.rules.log_values import activity_fields
from bamstudio.editing.rules.operands import Operand, event_fields
from bamstudio.events.definitions import loose_name
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project

_USUAL_NAMES = re.compile("activit|conceptname|state$|status$|step$|action$|event$|task$")
_IMPORTED = {"last_activity": Type.STRING, "ended": Type.DATE_TIME}
"""A model that `import` wrote has these metrics, even if its context does not name its activities."""


def likely_activity_fields(context: Element, project: Project) -> list[Operand]:
    """Return the fields that may hold the activity, if the context has one inbound event and names no activity."""
    events = context.of_kind(kinds.INBOUND)
    if len(events) != 1 or context.get(fields.ACTIVITY).strip():
        return []
    texts = [field for field in event_fields(events[0], context, project.analysis) if field.type is Type.STRING]
    mapped = activity_fields(project.model.path).get(events[0].get(fields.EVENT_TYPE))
    known = [field for field in texts if mapped and loose_name(field.name) == mapped.activity]
    return known or [field for field in texts if _USUAL_NAMES.search(loose_name(field.name))]


def name_activities(context: Element, activity: Operand, project: Project) -> Edit:
    """Plan taking the activity from a field. The lifecycle and the closing time are set too, where they are known."""
    event = activity.element
    mapped = activity_fields(project.model.path).get(event.get(fields.EVENT_TYPE))
    texts = {fields.ACTIVITY: activity.path}
    for field in event_fields(event, context, project.analysis):
        if mapped and loose_name(field.name) == mapped.lifecycle:
            texts[fields.LIFECYCLE] = field.path
    if all(id_ in context.by_id and context.by_id[id_].value_type is type_ for id_, type_ in _IMPORTED.items()):
        texts[fields.CLOSED_AT] = "ended"
    edit = Edit("Name the activities")
    for blank, text in texts.items():
        if not context.get(blank).strip():
            edit.merge(set_field(context, blank, text))
    return edit
