"""Nothing starts this stopwatch, so it would always show zero. Choose an inbound event or a trigger that starts it, or
give it a condition under "Runs while".
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.model import fields, kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5016E"


def check(project: Project) -> Iterator[Finding]:
    for stopwatch in project.model.of_kind(kinds.STOPWATCH):
        if not (stopwatch.of_kind(kinds.START) or stopwatch.get(fields.RUNS_WHILE).strip()):
            yield Finding(f"Nothing starts {stopwatch.name}. Add an event or a trigger that does.", stopwatch)
