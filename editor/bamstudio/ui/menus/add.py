"""This module declares the commands of the Add menu."""

from functools import partial

from bamstudio.model import connectivity_kinds, kinds, rule_kinds
from bamstudio.model.metamodel import Kind
from bamstudio.ui.actions.commands import Command, Commands, Entries
from bamstudio.ui.actions.definitions import Definitions
from bamstudio.ui.actions.elements import Elements
from bamstudio.ui.kit import icons
from bamstudio.ui.logs.actions import LogActions

_ADDABLE = {
    kinds.INBOUND: "&Inbound Event",
    kinds.METRIC: "&Metric",
    kinds.COUNTER: "&Counter",
    kinds.STOPWATCH: "&Stopwatch",
    kinds.TRIGGER: "&Trigger",
    kinds.OUTBOUND: "&Outbound Event",
    kinds.CONTEXT: "&Nested Context",
}
_RULES = {
    rule_kinds.PROMISE: "&Promise (within a time)",
    rule_kinds.SUSTAINED: "&Sustained Condition (for longer than)",
    rule_kinds.HEARTBEAT: "&Heartbeat (at least every)",
    rule_kinds.REQUIRES: "&Requirement (only after)",
    rule_kinds.FORBIDS: "Prohibition (&never)",
    rule_kinds.AT_MOST: "&At-Most Rule (so many times)",
}
_CONNECTIVITY = {
    **{kind: f"&{kind.label.removesuffix(' endpoint')} Endpoint" for kind in connectivity_kinds.ENDPOINTS},
    connectivity_kinds.INBOUND_BINDING: "&Inbound Binding",
    connectivity_kinds.OUTBOUND_BINDING: "&Outbound Binding",
}


def entries(commands: Commands, elements: Elements, definitions: Definitions, logs: LogActions) -> Entries:
    submenu = commands.submenu

    def adding(kind: Kind, name: str, is_outermost: bool = False) -> Command:
        add, parent = (partial(method, kind, is_outermost) for method in (elements.add, elements.parent_for))
        return Command(
            name, add, "", icons.ICON_STYLES[kind].glyph, parent, colour=icons.ICON_STYLES[kind].colour, verb="Add"
        )

    command = partial(Command, is_possible=definitions.is_possible, verb="Add")
    return [
        *(adding(kind, name) for kind, name in _ADDABLE.items()),
        submenu("&Rule", [adding(kind, name) for kind, name in _RULES.items()]),
        None,
        adding(kinds.KPI, "&KPI"),
        adding(kinds.CUBE, "C&ube"),
        adding(kinds.VISUALIZATION, "&Diagram"),
        None,
        adding(kinds.KPI_CONTEXT, "KPI Context"),
        adding(kinds.CONTEXT, "Conte&xt", is_outermost=True),
        adding(kinds.PARAMETER, "&Parameter"),
        adding(kinds.CALENDAR, "Ca&lendar"),
        None,
        submenu("A&gent", [adding(kinds.PYTHON_AGENT, "&Python Agent"), adding(kinds.SCORING_AGENT, "&Scoring Agent")]),
        adding(kinds.TABLE, "Reference Ta&ble"),
        adding(kinds.PYTHON_FUNCTION, "Python &Function"),
        submenu("Connecti&vity", [adding(kind, name) for kind, name in _CONNECTIVITY.items()]),
        None,
        command("&Event Type", definitions.add, "", "email-outline"),
        command("Event Type from a S&ample…", definitions.add_from_sample, "", "text-box-search-outline"),
        None,
        Command("Event Log…", logs.choose, "Ctrl+L", icons.LOG.glyph, logs.is_possible, verb="Add"),
        Command("Folder of Logs…", logs.choose_folder, "", "folder-table-outline", logs.is_possible, verb="Add"),
    ]
