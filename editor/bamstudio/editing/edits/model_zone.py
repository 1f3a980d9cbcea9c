"""This module keeps an edit of one part of a model from changing the time zone of the whole."""

import re

from bamstudio.document.text import splice
from bamstudio.editing.edits.field_values import set_field
from bamstudio.model import fields
from bamstudio.model.monitor import Model

_ZONE_ATTRIBUTE = re.compile(r"""timezone\s*=\s*("[^"]*"|'[^']*')""")


def with_zone_kept(before: Model, text: str) -> str:
    """Return a model's edited text, with its former zone written on the root if the edit would imply another."""
    # Most edits touch no zone, and typing must not wait for the model to be parsed.
    if before.root.get(fields.MODEL_ZONE).strip() or _ZONE_ATTRIBUTE.findall(before.text) == _ZONE_ATTRIBUTE.findall(
        text
    ):
        return text
    after = Model(text, before.path)
    if after.root.get(fields.MODEL_ZONE).strip() or after.zone == before.zone:
        return text
    return splice(text, set_field(after.root, fields.MODEL_ZONE, str(before.zone)).changes[after.path])[0]
