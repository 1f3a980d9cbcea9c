"""This module says which section of the manual F1 opens for each mode, kind of element, file and problem.

A topic is written like a link between two pages of the manual: `page.md` or `page.md#heading`.
"""

from pathlib import Path

from bamstudio.model import connectivity_kinds, definition_kinds, kinds, rule_kinds
from bamstudio.project.folders import SCENARIO_SUFFIX
from bamstudio.validation.problems import FAILED_TEST

TUTORIAL = "tutorial.md"
KEYS = "editor.md#keys"
EXPRESSIONS = "expressions.md"
FLOW = "canvas.md"
TIMELINE = "timeline.md"
PROBLEMS = "editor.md#problems"
PROBLEM_CODES = "problem-codes.md"
OF_MODE = {
    "Model": "editor.md",
    "Simulate": "simulator.md",
    "Dashboard": "dashboard.md",
    "Tests": "scenarios.md",
    "Service": "service-mode.md",
    "Explore": "explore.md",
}
OF_KIND = {
    kinds.MONITOR: "elements.md",
    kinds.DETAILS: "elements.md",
    kinds.CONTEXT: "elements.md#contexts",
    kinds.INBOUND: "elements.md#inbound-events",
    kinds.METRIC: "elements.md#metrics",
    kinds.COUNTER: "elements.md#counters",
    kinds.STOPWATCH: "elements.md#stopwatches",
    kinds.TRIGGER: "elements.md#triggers",
    kinds.OUTBOUND: "elements.md#outbound-events",
    rule_kinds.PROMISE: "rules.md#promises",
    rule_kinds.SUSTAINED: "rules.md#sustained-conditions",
    rule_kinds.HEARTBEAT: "rules.md#heartbeats",
    rule_kinds.REQUIRES: "rules.md#requirements",
    rule_kinds.FORBIDS: "rules.md#prohibitions",
    rule_kinds.AT_MOST: "rules.md#at-most-rules",
    kinds.EVENT_MODEL: "event-files.md#definitions",
    definition_kinds.DEFINITIONS: "elements.md#event-types",
    definition_kinds.DEFINITION: "elements.md#event-types",
    kinds.KPI_MODEL: "kpis-and-cubes.md",
    kinds.KPI_CONTEXT: "kpis-and-cubes.md#kpi-contexts",
    kinds.KPI: "kpis-and-cubes.md#kpis",
    kinds.DIMENSIONAL_MODEL: "kpis-and-cubes.md#cubes",
    kinds.DATA_MART_MODEL: "kpis-and-cubes.md#cubes",
    kinds.CUBE: "kpis-and-cubes.md#cubes",
    kinds.VISUAL_MODEL: "dashboard.md#diagrams",
    kinds.VISUALIZATION: "dashboard.md#diagrams",
    kinds.CALENDAR: "deadlines.md#calendars",
    kinds.TABLE: "history-and-lookups.md#reference-tables",
    kinds.PYTHON_AGENT: "agents.md#python-agents",
    kinds.PYTHON_FUNCTION: "agents.md#python-functions",
    kinds.SCORING_AGENT: "agents.md#scoring-agents",
    **dict.fromkeys(connectivity_kinds.ENDPOINTS, "connectivity.md#endpoints"),
    connectivity_kinds.INBOUND_BINDING: "classifiers.md",
    connectivity_kinds.OUTBOUND_BINDING: "messages.md",
}
OF_FILE_ENDING = {
    SCENARIO_SUFFIX: "scenarios.md",
    ".dashboard.yaml": "dashboard.md#gadgets",
    "logs.yaml": "from-a-log.md#the-logs-of-a-project",
    ".py": "agents.md#python-agents",
    **dict.fromkeys((".xsl", ".xslt"), "classifiers.md#stylesheets"),
    **dict.fromkeys((".xsd", ".wsdl", ".json"), "event-files.md#definitions"),
}


def of_problem(code: str) -> str:
    """Return the topic that explains a problem code."""
    return "scenarios.md#failing-tests" if code == FAILED_TEST else f"{PROBLEM_CODES}#{code.lower()}"


def of_file(file: Path) -> str | None:
    """Return the topic that explains this kind of file, or None if there is no topic for it."""
    return next((topic for ending, topic in OF_FILE_ENDING.items() if file.name.lower().endswith(ending)), None)
