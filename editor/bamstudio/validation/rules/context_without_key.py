"""A context has no key, so its instances cannot be told apart. Tick "Part of the key" on the metric that identifies an
instance, such as an order number.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model import fields, kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5009E"


def check(project: Project) -> Iterator[Finding]:
    for context in project.model.of_kind(kinds.CONTEXT):
        # A flag that is neither true nor false is reported by another rule.
        if all(child.get(fields.IS_KEY).strip() in ("", "false", "0") for child in context.children):
            yield Finding(f"{context.name} has no key. Mark one of its metrics as part of the key.", context)
