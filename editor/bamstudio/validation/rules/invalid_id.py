"""An id has a character that is not allowed, or is too long. An id must be an XML name without a colon, of at most 127
characters. Start it with a letter, and continue with letters, digits or `_`. The element's name, unlike its id, can be
any text.
"""

import re
from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.errors import quoted
from bamstudio.expressions.parser import NAME
from bamstudio.model import fields
from bamstudio.project.loading import Project

CODE = "CWMMV5001E"
_MAX_LENGTH = 127


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.elements:
        if len(element.id) > _MAX_LENGTH:
            yield Finding(f"An id may have {_MAX_LENGTH} characters; this has {len(element.id)}.", element, fields.ID)
        elif element.id.strip() and not re.fullmatch(NAME, element.id):
            message = (
                f"{quoted(element.id)} is not a valid id. Start with a letter, and go on with letters, digits or _."
            )
            yield Finding(message, element, fields.ID)
