"""Every command of the window, in the order of its menus."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from bamstudio.editing.edit import Place
from bamstudio.model import connectivity_kinds, kinds
from bamstudio.model.metamodel import Kind
from bamstudio.ui.actions.commands import Command
from bamstudio.ui.actions.help import NOTICES
from bamstudio.ui.frame import arrangement
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.theme import theme
from bamstudio.ui.manual import topics

if TYPE_CHECKING:
    from bamstudio.ui.window import Window

_Key = QKeySequence.StandardKey
Entries = list[Command | QMenu | None]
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
ON_ELEMENT = ("Cut", "Copy", "Paste", "Duplicate", "Delete", "Rename", "Move Up", "Move Down", "Find Usages")
"""What the navigator's menu has, below Add."""


def fill(window: "Window") -> None:
    menus = {"&File": _file, "&Edit": _edit, "&Add": _add, "&Go": _go, "&View": _view, "&Simulate": _simulate}
    for title, entries in menus.items():
        window.commands.add_menu(title, entries(window))
    window.commands.add_menu("&Help", _help(window))


def _file(window: "Window") -> Entries:
    files, definitions = window.files, window.definitions
    command = partial(Command, is_possible=lambda: window.session.current)
    mode, lower = window.model_mode, window.model_mode.below

    def in_model_mode(act: Callable[[], None]) -> None:
        window.show_model_mode()
        act()

    def export_flow() -> None:
        window.show_model_mode()
        if window.session.place.file != window.session.model.path:
            window.session.select(Place(window.session.model.path))
        mode.show_tab(2)
        mode.flow.export()

    def compare_with_saved() -> None:
        lower.compare_with(window.session.model.path)

    recent = QMenu("Open &Recent", window)
    recent.aboutToShow.connect(partial(_list_recent, window, recent))
    return [
        Command("&New Model…", files.new, _Key.New, "file-plus-outline"),
        Command("New Project from an Event &Log…", window.imports.choose_log, "", "table-arrow-right"),
        Command("New Project from &Decision Server Insights…", window.imports.from_insights),
        Command("&Open…", files.choose, _Key.Open, "folder-open-outline"),
        recent,
        None,
        Command("&Save", files.save, _Key.Save, "content-save-outline", window.isWindowModified),
        command("Save a Cop&y of the Project…", files.save_copy),
        None,
        Command(
            "&Import Event Definitions…", definitions.choose_import, "", "file-import-outline", definitions.is_possible
        ),
        Command("&Export the Flow…", export_flow, "", "export-variant", definitions.is_possible),
        Command(
            "Co&mpare with…",
            partial(in_model_mode, lower.choose_comparison),
            "",
            "compare-horizontal",
            definitions.is_possible,
        ),
        Command("Compare with Sa&ved", partial(in_model_mode, compare_with_saved), is_possible=definitions.is_possible),
        None,
        command("&Close Model", files.close_model, "Ctrl+W"),
        Command("&Quit", window.close, "Ctrl+Q"),
    ]


def _list_recent(window: "Window", menu: QMenu) -> None:
    menu.clear()
    for path in window.settings.recent:
        menu.addAction(widgets.without_mnemonic(f"{path.name}  ({path.parent})"), partial(window.files.open, path))
    if menu.isEmpty():
        menu.addAction("Nothing yet").setEnabled(False)


def _edit(window: "Window") -> Entries:
    session, elements, mode = window.session, window.elements, window.model_mode
    command = partial(Command, is_possible=lambda: session.current)

    def undoable() -> str | None:
        return session.current.folder.history.undo_label if session.current else None

    def redoable() -> str | None:
        return session.current.folder.history.redo_label if session.current else None

    def is_movable() -> bool:
        return window.mode is mode and elements.is_movable()

    def moving(name: str, keys: str, step: int) -> Command:
        return Command(
            name,
            partial(elements.move, step),
            keys,
            "",
            lambda: is_movable() and elements.position_after(step) is not None,
        )

    def find() -> None:
        window.show_model_mode()
        mode.open_find()

    return [
        Command("&Undo", session.undo, _Key.Undo, "undo", undoable, detail=undoable),
        Command("&Redo", session.redo, _Key.Redo, "redo", redoable, detail=redoable),
        None,
        command("Cu&t", elements.cut, _Key.Cut, "content-cut"),
        command("&Copy", elements.copy, _Key.Copy, "content-copy"),
        command("&Paste", elements.paste, _Key.Paste, "content-paste"),
        Command("Dup&licate", elements.duplicate, "Ctrl+D", "content-duplicate", is_movable),
        Command("&Delete", elements.delete, "Del", "trash-can-outline", is_movable, only_in=mode.navigator),
        None,
        Command(
            "Re&name",
            elements.rename,
            "F2",
            is_possible=lambda: elements.selected and elements.selected.kind.identifier,
        ),
        Command("&Quick Fix", mode.show_fixes, "Ctrl+.", icons.FIX.glyph, lambda: window.mode is mode),
        moving("&Move Up", "Alt+Up", -1),
        moving("Move Do&wn", "Alt+Down", 1),
        None,
        command("&Find and Replace", find, "Ctrl+F", "magnify"),
        Command("Find Ne&xt", partial(mode.find_bar.go, 1), "F3", is_possible=mode.source.isVisible),
        Command("Find Pre&vious", partial(mode.find_bar.go, -1), "Shift+F3", is_possible=mode.source.isVisible),
    ]


def _add(window: "Window") -> Entries:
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


def _go(window: "Window") -> Entries:
    trail, mode = window.trail, window.model_mode
    command = partial(Command, is_possible=lambda: window.mode is mode)
    return [
        Command("&Command Palette", window.palette_box.open, "Ctrl+K", "magnify"),
        None,
        Command(
            "&Back", partial(trail.go, -1), "Alt+Left", "arrow-left", lambda: window.mode is mode and trail.can_go(-1)
        ),
        Command(
            "&Forward",
            partial(trail.go, 1),
            "Alt+Right",
            "arrow-right",
            lambda: window.mode is mode and trail.can_go(1),
        ),
        None,
        command("Go to &Definition", mode.go_to_definition, "F12"),
        command("Find &Usages", mode.below.show_usages, "Shift+F12"),
        command("&Navigator", mode.navigator.setFocus, "Alt+0"),
        command("Filte&r the Navigator", mode.filter.setFocus, "Ctrl+Shift+F"),
    ]


def _view(window: "Window") -> Entries:
    mode = window.model_mode
    command = partial(Command, is_possible=lambda: window.session.current)

    def show_tab(position: int) -> None:
        window.show_model_mode()
        mode.show_tab(position)

    return [
        command("&Model", window.show_model_mode, "Ctrl+1", "pencil-ruler", is_on=lambda: window.mode is mode),
        command(
            "&Simulate",
            window.show_simulate_mode,
            "Ctrl+2",
            "play-circle-outline",
            is_on=lambda: window.mode is window.simulate_mode,
        ),
        command(
            "D&ashboard",
            window.show_dashboard_mode,
            "Ctrl+3",
            "view-dashboard-outline",
            is_on=lambda: window.mode is window.dashboard_mode,
        ),
        command(
            "&Tests", window.show_tests_mode, "Ctrl+4", "flask-outline", is_on=lambda: window.mode is window.tests_mode
        ),
        command(
            "Ser&vice",
            window.show_service_mode,
            "Ctrl+5",
            "server-network",
            is_on=lambda: window.mode is window.service_mode,
        ),
        None,
        command("&Form", partial(show_tab, 0), "Alt+1"),
        command("&XML", partial(show_tab, 1), "Alt+2"),
        command("Monitoring F&low", partial(show_tab, 2), "Alt+3"),
        command("&Problems", window.show_problems, "Ctrl+Shift+M"),
        command(
            "&Bottom Pane",
            lambda: mode.open_lower_pane(not mode.is_lower_pane_open),
            "Ctrl+J",
            is_on=lambda: mode.is_lower_pane_open,
        ),
        None,
        Command("&Dark Theme", partial(arrangement.toggle_theme, window.settings), is_on=lambda: theme.name == "dark"),
        Command("&Reset Layout", partial(arrangement.reset_panes, window)),
    ]


def _simulate(window: "Window") -> Entries:
    simulation = window.simulation
    command = partial(Command, is_possible=lambda: simulation.is_ready)

    def has_begun() -> bool:
        return simulation.snapshot.position > 0

    return [
        Command("&Run", window.run_model, "F5", is_possible=lambda: window.session.current),
        command("&Play or Pause", simulation.play_or_pause, "F6", "play-pause"),
        Command("&Next", simulation.move_to_next, "F10", "skip-next", lambda: simulation.snapshot.has_next),
        Command(
            "Next T&imer",
            partial(simulation.move_to_next, True),
            "Shift+F10",
            "timer-outline",
            lambda: simulation.snapshot.has_timer,
        ),
        Command(
            "Step Through the &Event",
            lambda: window.show_simulate_mode().step_through(),
            "F11",
            "debug-step-into",
            has_begun,
        ),
        command("Re&set", simulation.reset, "Shift+F5", "restore"),
        None,
        Command(
            "Save as a &Test…",
            lambda: window.show_simulate_mode().save_test(),
            "Ctrl+T",
            "flask-plus-outline",
            has_begun,
        ),
        Command(
            "Run &All Tests",
            lambda: window.show_tests_mode().run(),
            "Ctrl+F5",
            is_possible=lambda: window.session.current,
        ),
    ]


def _help(window: "Window") -> Entries:
    manual = window.help
    notices = [Command("Third-Party &Notices", manual.show_notices)] if NOTICES.is_file() else []
    return [
        Command("&Help on This", manual.explain, "F1", "help-circle-outline"),
        Command("&Manual", manual.show_contents, "Shift+F1", "book-open-variant"),
        Command("&Tutorial", partial(manual.show, topics.TUTORIAL)),
        Command("&Keys", partial(manual.show, topics.KEYS)),
        None,
        *notices,
        Command("&About BAM Studio", manual.show_about),
    ]
