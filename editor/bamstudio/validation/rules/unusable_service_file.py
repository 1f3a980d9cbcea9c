"""`service.yaml` or the saved dashboard has a mistake, or names what the model lacks, so `serve` would refuse to start.

Only `validate` reports it, and the model can still be run and tested.
"""

from collections.abc import Iterable

from bamstudio.analysis.findings import Finding
from bamstudio.project.loading import Project

CODE = "CWMMV5057E"


def check(project: Project) -> Iterable[Finding]:
    return ()  # Found here, it would stop runs that never read these files. `service.preflight` reports this code.
