"""A context needs a key, which tells its instances apart."""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model import fields, kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5009E"


def check(project: Project) -> Iterator[Finding]:
    for context in project.model.of_kind(kinds.CONTEXT):
        # A flag that is neither true nor false has a problem of its own.
        if all(each.get(fields.IS_KEY).strip() in ("", "false", "0") for each in context.children):
            yield Finding(f"{context.name} has no key. Mark one of its metrics as part of the key.", context)
