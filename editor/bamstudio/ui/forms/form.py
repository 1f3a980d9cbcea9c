"""One element's form: what it does, its fields, and what uses it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget

from bamstudio.editing.edit import Place
from bamstudio.editing.fixes.correlation import correlation_fixes
from bamstudio.editing.refactorings.usages import users
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.sentences.elements import summary
from bamstudio.spark.partitioning import obstacle_to_partitioning, verdict
from bamstudio.ui.forms.builder import Builder, labelled
from bamstudio.ui.forms.editor import Editor
from bamstudio.ui.forms.links import Links
from bamstudio.ui.forms.notes import Notes
from bamstudio.ui.forms.spec import FormSpec, is_rare
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.kit.containers import Fold
from bamstudio.ui.session import Session
from bamstudio.validation.problems import Problem, Severity


class Form(QWidget):
    def __init__(self, session: Session, blueprint: FormSpec) -> None:
        super().__init__()
        self.blueprint = blueprint
        self._session = session
        self._picture, self._title = widgets.label(), widgets.label(role="title", wraps=True)
        self.summary = widgets.label(wraps=True)
        self.offers = Banner()
        self.users = Links(session, "Used by")
        self._users_row = widgets.panel(labelled("Used by", self.users, is_heading=True))
        self.verdict, self.obstacle = widgets.label(wraps=True), Links(session, "In the way")
        verdict_lines = widgets.panel(widgets.column(self.verdict, self.obstacle, spacing=0))
        self._verdict_row = widgets.panel(labelled("Large logs", verdict_lines, is_heading=True))

        builder = Builder(session)
        usual = [builder.member(member) for member in blueprint.members if not is_rare(member)]
        rare = [builder.member(member) for member in blueprint.members if is_rare(member)]
        self.editors, self._lists = builder.editors, builder.lists
        self._complaints = builder.complaints | {blueprint.place: Notes(session)}
        self.rare = Fold("More settings", widgets.panel(widgets.column(*rare, spacing=8)))
        self.inputs = widgets.panel(widgets.column(*usual, self.rare, spacing=8))
        self.rare.setVisible(bool(rare))
        heading = widgets.row(self._picture, self._title, widgets.label(blueprint.kind.label, "muted"), spacing=10)
        heading.setStretch(1, 1)
        top = widgets.column(
            heading, self.summary, self._complaints[blueprint.place], self.offers, margins=(0, 0, 0, 6)
        )
        self.setLayout(
            widgets.column(
                top, self.inputs, self._verdict_row, self._users_row, None, spacing=8, margins=(20, 12, 20, 16)
            )
        )

    def refresh(self, element: Element, snapshot: ProjectSnapshot) -> None:
        assert snapshot.project
        self._picture.setPixmap(icons.of_element(element).pixmap(24))
        self._title.setText(element.name)
        self.summary.setText(summary(element, snapshot.project.causes))
        self.inputs.setEnabled(element.file not in snapshot.broken)
        for section, links in self._lists.items():
            links.show_elements(snapshot.require(section.place).of_kind(*section.group.kinds))
        its_users = users(snapshot, element)
        self.users.show_elements(its_users)
        self._users_row.setVisible(bool(its_users))
        offers = {
            each.label: partial(self._session.perform, each.plan) for each in correlation_fixes(snapshot, element)
        }
        self.offers.tell("This event does not find its instance yet." if offers else "", Severity.NOTICE, offers)
        if offers:
            widgets.put_in_tab_order(*self.stops())
        self._show_verdict(element, snapshot)
        self._show_fields(element, snapshot)

    def stops(self) -> list[QWidget]:
        """What the Tab key reaches, from the top down. An offer follows the choice that brings it up."""
        found = [
            each
            for each in _in_layout_order(self)
            if each.focusPolicy() & Qt.FocusPolicy.TabFocus and not each.focusProxy()
        ]
        offers = [each for each in found if self.offers.isAncestorOf(each)]
        stops = [each for each in found if each not in offers]
        choices = [editor.control for slot, editor in self.editors.items() if slot.field is fields.EVENT_TYPE]
        position = stops.index(choices[0]) + 1 if choices else 0
        return stops[:position] + offers + stops[position:]

    def editor_at(self, element: Element, field: Field | None) -> Editor | None:
        """That of the field, or else the element's first."""
        own = [editor for slot, editor in self.editors.items() if slot.element(self._session.snapshot) is element]
        return next((editor for editor in own if editor.slot.field is field), own[0] if own else None)

    def _show_verdict(self, element: Element, snapshot: ProjectSnapshot) -> None:
        is_shown = element.kind is kinds.MONITOR and snapshot.can_run
        self._verdict_row.setVisible(is_shown)
        if is_shown and snapshot.project:
            obstacle = obstacle_to_partitioning(snapshot.project)
            self.verdict.setText(verdict(obstacle))
            self.obstacle.show_elements([obstacle.element.owner] if obstacle else [])

    def _show_fields(self, element: Element, snapshot: ProjectSnapshot) -> None:
        unplaced: dict[tuple[Element, Field | None], list[Problem]] = defaultdict(list)
        for problem in snapshot.problems_of(element):
            assert problem.finding
            unplaced[problem.finding.element, problem.finding.field].append(problem)
        for slot, editor in self.editors.items():
            holder = slot.element(snapshot)
            problems = unplaced.pop((holder, slot.field), []) if holder else []
            editor.refresh(holder, problems)
            is_set = holder and holder.get(slot.field) and slot.field not in (fields.FIXED_TYPE, fields.TIMESTAMP)
            if (problems or is_set) and self.rare.isAncestorOf(editor):
                self.rare.open()
        by_place: dict[Place, list[Problem]] = defaultdict(list)
        for (holder, _), problems in unplaced.items():
            by_place[next(filter(self._complaints.__contains__, map(Place.of, holder.lineage())))] += problems
        for place, complaints in self._complaints.items():
            complaints.show_problems(by_place[place])


def _in_layout_order(holder: QWidget | QLayout) -> Iterator[QWidget]:
    if isinstance(holder, QWidget):
        yield holder
    layout = holder.layout()
    for item in filter(None, map(layout.itemAt, range(layout.count())) if layout else ()):
        if inner := item.widget() or item.layout():
            yield from _in_layout_order(inner)
