"""An agent is set up in a way that cannot work. No agent may set a metric that is part of the key. A scoring agent
needs an ONNX file that exists and at least one input, and none of its inputs may be a date or a time. Correct the
agent's form as the message says.
"""

import os
from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.expressions.types import MOMENTS
from bamstudio.model import fields, kinds
from bamstudio.project.folders import located_file
from bamstudio.project.loading import Project

CODE = "CWMMV5054E"


def check(project: Project) -> Iterator[Finding]:
    for (element, field), target in project.analysis.targets.items():
        if field in (fields.WRITTEN_METRIC, fields.SCORE_METRIC) and target.flag(fields.IS_KEY):
            yield Finding(f"{target.name} is part of the key, which an agent cannot set.", element, field)
        elif field is fields.SCORED_VALUE and target.value_type in MOMENTS:
            message = f"A model cannot take a {target.value_type}. Give it a number, such as the hour, in a metric."
            yield Finding(message, element, field)
    for agent in project.model.of_kind(kinds.SCORING_AGENT):
        written = agent.get(fields.SCORING_FILE).strip()
        if written and not os.path.isfile(located_file(agent, fields.SCORING_FILE)):
            yield Finding(f"There is no file {written}.", agent, fields.SCORING_FILE)
        if not agent.of_kind(kinds.SCORING_INPUT):
            yield Finding(f"{agent.name} has no input. Add the values that its model takes.", agent)
