"""The Add menu."""

from functools import partial
from typing import TYPE_CHECKING

from bamstudio.model import connectivity_kinds, kinds
from bamstudio.model.metamodel import Kind
from bamstudio.ui.actions.commands import Command, Entries
from bamstudio.ui.kit import icons

if TYPE_CHECKING:
    from bamstudio.ui.window import MainWindow

_ADDABLE = {
    kinds.INBOUND: "&Inbound Event",
    kinds.METRIC: "&Metric",
    kinds.COUNTER: "&Counter",
    kinds.STOPWATCH: "&Stopwatch",
    kinds.TRIGGER: "&Trigger",
    kinds.OUTBOUND: "&Outbound Event",
    kinds.CONTEXT: "&Nested Context",
}
_CONNECTIVITY = {
    connectivity_kinds.HTTP_ENDPOINT: "&HTTP Endpoint",
    connectivity_kinds.JMS_ENDPOINT: "&JMS Endpoint",
    connectivity_kinds.MAIL_ENDPOINT: "&Mail Endpoint",
    connectivity_kinds.INBOUND_BINDING: "&Inbound Binding",
    connectivity_kinds.OUTBOUND_BINDING: "&Outbound Binding",
}


def entries(window: "MainWindow") -> Entries:
    elements, definitions, submenu = window.elements, window.definitions, window.commands.submenu

    def adding(kind: Kind, name: str, is_outermost: bool = False) -> Command:
        act, home = (partial(each, kind, is_outermost) for each in (elements.add, elements.home_for))
        return Command(name, act, "", icons.LOOKS[kind].glyph, home, colour=icons.LOOKS[kind].colour, verb="Add")

    command = partial(Command, is_possible=definitions.is_possible, verb="Add")
    return [
        *(adding(kind, name) for kind, name in _ADDABLE.items()),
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
        adding(kinds.TABLE, "&Reference Table"),
        adding(kinds.PYTHON_FUNCTION, "Python &Function"),
        submenu("Connecti&vity", [adding(kind, name) for kind, name in _CONNECTIVITY.items()]),
        None,
        command("&Event Type", definitions.add, "", "email-outline"),
        command("Event Type from a S&ample…", definitions.add_from_sample, "", "text-box-search-outline"),
    ]
