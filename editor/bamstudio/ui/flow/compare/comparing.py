"""This module keeps the marks of a comparison on the canvas, and offers to take each change back."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtWidgets import QBoxLayout

from bamstudio.comparison.changes import Change
from bamstudio.errors import shortened
from bamstudio.model.elements import Element
from bamstudio.ui.actions.commands import Command
from bamstudio.ui.flow.compare.flow_changes import FlowChanges
from bamstudio.ui.flow.items import Hit
from bamstudio.ui.flow.marks import Ghosts
from bamstudio.ui.flow.view import FlowView
from bamstudio.ui.kit import widgets
from bamstudio.ui.panes.changes import GLYPHS
from bamstudio.ui.panes.lower_pane import LowerPane
from bamstudio.ui.quick_fix_menu import show_choices

_LAYER = "comparison"
_MOST_OFFERS = 12


class Comparing(QObject):
    """This extension of the canvas follows the Changes tab, so that both always show the same comparison."""

    def __init__(self, pane: LowerPane, bar: QBoxLayout, view: FlowView) -> None:
        super().__init__(view)
        self._pane, self._changes, self._view = pane, pane.changes, view
        self._sorted: FlowChanges | None = None
        self.button = widgets.icon_button("compare-horizontal", "Compare", self._open_menu)
        bar.addWidget(self.button)
        view.node_commands.append(self._commands)
        view.ghost_chosen.connect(self._offer_return)
        view.redrawn.connect(self._show)
        self._changes.compared.connect(self._show)

    def _show(self) -> None:
        view, other = self._view, self._changes.other
        if other and not view.is_current:
            return
        comparison, project = self._changes.comparison, view.snapshot.project if view.snapshot else None
        if not (comparison and other and project):
            self._sorted = None
        elif not self._sorted or self._sorted.comparison is not comparison:
            self._sorted = FlowChanges(comparison, other.flow, project.flow)
        view.set_ghosts(self._sorted.ghosts if self._sorted else Ghosts())
        view.flow_scene.set_layer(_LAYER, self._sorted.layer if self._sorted else None)
        counts = Counter(change.how for change in comparison.changes) if comparison else Counter()
        self.button.setText(", ".join(f"{counts[how]:,} {how}" for how in GLYPHS if counts[how]) or "No changes")
        styles = Qt.ToolButtonStyle
        self.button.setToolButtonStyle(styles.ToolButtonTextBesideIcon if comparison else styles.ToolButtonIconOnly)

    def _open_menu(self) -> None:
        pane, changes = self._pane, self._changes
        choices: dict[str, Callable[[], object]] = {
            "Compare with Saved": lambda: pane.compare_with(self._view.session.model.path),
            "Compare with…": pane.choose_comparison,
        }
        if changes.other:
            choices = {"List the Changes": partial(pane.show_view, changes), "Stop Comparing": changes.stop, **choices}
        show_choices(choices, self.button, self.button.mapToGlobal(self.button.rect().bottomLeft()))

    def _commands(self, node: Element) -> list[Command]:
        return [
            Command(
                widgets.without_mnemonic(_offer(change)), partial(self._changes.take_back, change), "", "undo-variant"
            )
            for change in self._changes_at(node)[:_MOST_OFFERS]
        ]

    def _changes_at(self, element: Element) -> list[Change]:
        """Return the changes of a node, or of all that a folded node stands for."""
        node = self._view.flow_scene.node_of(element)
        if not (self._sorted and node):
            return []
        found = (self._sorted.by_node.get(member, ()) for member in node.members or [element])
        return list(dict.fromkeys(change for changes in found for change in changes))

    def _offer_return(self, hit: Hit, on_screen: QPoint) -> None:
        if hit.node:
            changes = self._changes_at(hit.node.element)
        else:
            link = hit.edge.link if hit.edge else None
            changes = self._sorted.of_lost_edge((link.source, link.target)) if self._sorted and link else []
        if changes:
            offers = {_offer(change): partial(self._changes.take_back, change) for change in changes[:_MOST_OFFERS]}
            show_choices(offers, self._view, on_screen)


def _offer(change: Change) -> str:
    return f"Take Back: {shortened(str(change), 90)}"
