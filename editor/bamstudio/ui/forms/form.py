"""The widgets of one element's form, built from its blueprint."""

from collections import defaultdict
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLayout, QMenu, QToolButton, QWidget

from bamstudio.analysis.summaries import summary
from bamstudio.editing.edit import Place
from bamstudio.editing.structure import add_child, remove
from bamstudio.editing.study import Study
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, FieldKind, Kind
from bamstudio.ui import icons, widgets
from bamstudio.ui.forms.blueprint import Blueprint, Section
from bamstudio.ui.forms.editor import Complaints, Editor
from bamstudio.ui.forms.editors import EDITORS
from bamstudio.ui.forms.links import Links
from bamstudio.ui.forms.slots import Slot
from bamstudio.ui.session import Session
from bamstudio.validation.problems import Problem

_LABEL_WIDTH = 160
_CARD_MARGIN = 10


class Form(QWidget):
    def __init__(self, session: Session, blueprint: Blueprint) -> None:
        super().__init__()
        self.blueprint = blueprint
        self.editors: dict[Slot, Editor] = {}
        self._session = session
        self._complaints = {blueprint.place: Complaints()}
        self._lists: dict[Section, Links] = {}
        self._picture, self._title = widgets.label(), widgets.label(role="title", wraps=True)
        self.summary = widgets.label(wraps=True)
        self.users = Links(session, "Used by")
        self._users_row = widgets.panel(self._labelled("Used by", self.users, is_heading=True))

        usual = [self._member(member) for member in blueprint.members if not _is_rare(member)]
        rare = [self._member(member) for member in blueprint.members if _is_rare(member)]
        self.rare = widgets.Fold("More settings", widgets.panel(widgets.column(*rare, spacing=10)))
        self._rare_slots = {slot for slot, editor in self.editors.items() if self.rare.isAncestorOf(editor)}
        self._inputs = widgets.panel(widgets.column(*usual, self.rare, spacing=10))
        self.rare.setVisible(bool(rare))
        heading = widgets.row(self._picture, self._title, widgets.label(blueprint.kind.label, "muted"), spacing=10)
        heading.setStretch(1, 1)
        top = widgets.column(heading, self.summary, self._complaints[blueprint.place], margins=(0, 0, 0, 6))
        self.setLayout(widgets.column(top, self._inputs, self._users_row, None, spacing=10, margins=(20, 14, 20, 16)))

    def refresh(self, element: Element, study: Study) -> None:
        assert study.project
        self._picture.setPixmap(icons.of_element(element).pixmap(24))
        self._title.setText(element.name)
        self.summary.setText(summary(element, study.project.causes))
        self._inputs.setEnabled(element.file not in study.broken)
        for section, links in self._lists.items():
            links.show_elements(element.of_kind(*section.group.kinds))
        users = list(dict.fromkeys(each.element.owner for each in study.project.mentions.from_outside(element)))
        self.users.show_elements(users)
        self._users_row.setVisible(bool(users))
        self._show_fields(element, study)

    def editor_at(self, element: Element, field: Field | None) -> Editor | None:
        """That of the field, or else the element's first."""
        own = [editor for slot, editor in self.editors.items() if slot.element(self._session.study) is element]
        return next((editor for editor in own if editor.slot.field is field), own[0] if own else None)

    def _show_fields(self, element: Element, study: Study) -> None:
        unplaced: dict[tuple[Element, Field | None], list[Problem]] = defaultdict(list)
        for problem in study.problems_of(element):
            assert problem.finding
            unplaced[problem.finding.element, problem.finding.field].append(problem)
        for slot, editor in self.editors.items():
            holder = slot.element(study)
            problems = unplaced.pop((holder, slot.field), []) if holder else []
            editor.refresh(holder, problems)
            if problems and slot in self._rare_slots:
                self.rare.open()
        by_place: dict[Place, list[Problem]] = defaultdict(list)
        for (holder, _), problems in unplaced.items():
            by_place[next(filter(self._complaints.__contains__, map(Place.of, holder.lineage())))] += problems
        for place, complaints in self._complaints.items():
            complaints.show_problems(by_place[place])

    def _member(self, member: Slot | Section, inset: int = 0) -> QLayout:
        if isinstance(member, Section):
            return self._section(member, inset)
        editor = self._editor(member)
        return self._labelled("" if member.field.kind is FieldKind.FLAG else member.label, editor, inset=inset)

    def _editor(self, slot: Slot) -> Editor:
        editor = self.editors[slot] = EDITORS[slot.field.kind](self._session, slot)
        return editor

    def _labelled(self, text: str, *parts: widgets.Part, inset: int = 0, is_heading: bool = False) -> QLayout:
        label = widgets.label(text, "heading" if is_heading else "", wraps=True)
        label.setFixedWidth(_LABEL_WIDTH - inset)
        label.setAlignment(Qt.AlignmentFlag.AlignTop)
        label.setContentsMargins(0, 5, 0, 0)
        layout = widgets.row(label, *parts)
        layout.setStretch(1, 1)
        return layout

    def _section(self, section: Section, inset: int) -> QLayout:
        group = section.group
        if group.kinds[0].is_listed:
            links = self._lists[section] = Links(self._session, group.label)
            return self._labelled(
                group.label, widgets.column(links, widgets.row(self._adder(section), None), spacing=0)
            )
        rows = [self._member(slot, inset) for slot in section.slots]
        rows += [self._child(child, inset) for child in section.children]
        last = widgets.row(self._adder(section), widgets.label(group.help, "help", wraps=True), spacing=10)
        last.setStretch(1, 1)
        if inset:
            return widgets.column(*rows, self._labelled("", last, inset=inset))
        heading = widgets.label(group.label, "heading")
        return widgets.column(heading, *rows, self._labelled("", last), margins=(0, 6, 0, 2))

    def _child(self, child: Blueprint, inset: int) -> QLayout:
        complaints = self._complaints[child.place] = Complaints()
        remover = widgets.icon_button("close", f"Remove this {child.kind.tag}", partial(self._remove, child.place))
        corner = widgets.column(remover, None, margins=(0, 1, 0, 0))
        slots = [member for member in child.members if isinstance(member, Slot)]
        if len(child.members) == 1 or all(slot.field.kind is FieldKind.WHOLE_NUMBER for slot in slots):
            line = widgets.column(self._on_one_line(slots), complaints, spacing=2)
            return self._labelled(child.kind.label, line, corner, inset=inset)
        rows = [self._member(member, inset + _CARD_MARGIN + 1) for member in child.members]
        card = QFrame()
        card.setProperty("role", "box")
        content = widgets.row(widgets.column(*rows, complaints), corner, margins=(_CARD_MARGIN, 8, 4, 8))
        content.setStretch(0, 1)
        card.setLayout(content)
        return widgets.column(card)

    def _on_one_line(self, slots: list[Slot]) -> QLayout:
        if len(slots) == 1:
            return widgets.row(self._editor(slots[0]))
        return widgets.row(*(part for slot in slots for part in (self._editor(slot), widgets.label(slot.label))), None)

    def _adder(self, section: Section) -> QToolButton:
        first, *others = section.group.kinds
        if not others:
            return widgets.link(
                f"Add {first.label.lower()}", icons.icon("plus"), partial(self._add, section.place, first)
            )
        button = widgets.link("Add", icons.icon("plus"))
        button.setAccessibleName(f"Add to {section.group.label}")
        menu = QMenu(button)
        for kind in section.group.kinds:
            menu.addAction(kind.label, partial(self._add, section.place, kind))
        button.setMenu(menu)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return button

    def _add(self, parent: Place, kind: Kind) -> None:
        self._session.perform(lambda study: add_child(study.require(parent), kind))

    def _remove(self, place: Place) -> None:
        self._session.perform(lambda study: remove(study.require(place)))


def _is_rare(member: Slot | Section) -> bool:
    return member.group.is_rare if isinstance(member, Section) else member.field.is_rare
