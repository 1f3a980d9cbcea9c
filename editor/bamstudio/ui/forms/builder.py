"""This module turns the members of a form spec into widgets."""

from collections.abc import Iterator, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLayout, QMenu, QSizePolicy, QToolButton, QWidget

from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.structure import add_child, move, remove
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model import fields
from bamstudio.model.metamodel import FieldKind, Kind
from bamstudio.ui.forms.accessors import FieldAccessor
from bamstudio.ui.forms.editor import DEFAULT_WIDTH, Editor
from bamstudio.ui.forms.editor_by_kind import EDITORS
from bamstudio.ui.forms.links import ElementLinks
from bamstudio.ui.forms.notes import ProblemNotes
from bamstudio.ui.forms.spec import FormSection, FormSpec
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.session import Session

FIELD_LABEL, CONTROL_ROW = "field-label", "control-row"
_LABEL_WIDTH = 150
_CARD_MARGIN = 10
_INDENT = 22
_BUTTONS_WIDTH = 80


def labelled(text: str, *parts: widgets.Part, inset: int = 0, is_heading: bool = False) -> QLayout:
    """Return a row of a form, with a label of fixed width followed by the given parts."""
    label = widgets.label(text, "heading" if is_heading else "", wraps=True)
    label.setFixedWidth(_LABEL_WIDTH - inset)
    label.setObjectName(FIELD_LABEL)
    label.setAlignment(Qt.AlignmentFlag.AlignTop)
    label.setContentsMargins(0, 5, 0, 0)
    if len(text) > 20:
        label.setToolTip(widgets.tooltip(text))
    layout = widgets.row(label, *parts)
    layout.setStretch(1, 1)
    return layout


class FormBuilder:
    """A form builder makes the widgets of one form, and records those that the form must refresh later."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.editors: dict[FieldAccessor, Editor] = {}
        self.lists: dict[FormSection, ElementLinks] = {}
        self.notes: dict[Place, ProblemNotes] = {}
        """This maps each nested element's place to the notes for its problems that belong to none of its fields."""

    def member(self, member: FieldAccessor | FormSection, inset: int = 0) -> QLayout:
        """Build the layout of one field or section. `inset` is how many pixels it is indented by."""
        if isinstance(member, FormSection):
            return self._section(member, inset)
        return labelled("" if member.field.kind is FieldKind.FLAG else member.label, self._editor(member), inset=inset)

    def _editor(self, accessor: FieldAccessor) -> Editor:
        editor = self.editors[accessor] = EDITORS[accessor.field.kind](self._session, accessor)
        return editor

    def _section(self, section: FormSection, inset: int) -> QLayout:
        group = section.group
        if group.kinds[0].is_listed:
            links = self.lists[section] = ElementLinks(self._session, group.label)
            return labelled(group.label, widgets.column(links, widgets.row(self._add_button(section), None), spacing=0))
        if group.is_single:
            return self._alternatives(section, inset)
        rows = [self.member(accessor, inset) for accessor in section.accessors]
        rows += (
            self._table(section)
            if group.is_table
            else [self._child(child, inset, len(group.kinds) > 1) for child in section.children]
        )
        last = widgets.row(self._add_button(section), widgets.label(group.help, "help", wraps=True), spacing=10)
        last.setStretch(1, 1)
        rows.append(last if group.is_table else labelled("", last, inset=inset))
        if inset:
            return widgets.column(*rows)
        return widgets.column(widgets.label(group.label, "heading"), *rows, margins=(0, 6, 0, 2))

    def _alternatives(self, section: FormSection, inset: int) -> QLayout:
        by_tag, present = {kind.tag: kind for kind in section.group.kinds}, [child.kind for child in section.children]
        picker = Picker(section.group.label)
        picker.setPlaceholderText("Choose…")
        picker.setMaximumWidth(DEFAULT_WIDTH)
        picker.offer({tag: kind.label for tag, kind in by_tag.items()}, present[0].tag if present else "")

        def choose() -> None:
            if [chosen := by_tag[picker.currentData()]] != present:
                self._add(section.place, chosen)

        picker.activated.connect(choose)
        line = widgets.row(picker, None)
        line.setStretch(0, 1)
        line.setStretch(1, 0)  # The space beside the picker gets only what is left over.
        rows: list[widgets.Part] = [labelled(section.group.label, line, inset=inset)]
        for child in section.children:
            self.notes[child.place] = ProblemNotes(self._session)
            rows += (*(self.member(member, inset) for member in child.members), self.notes[child.place])
        return widgets.column(*rows, spacing=8)

    def _child(self, child: FormSpec, inset: int, is_one_of_several_kinds: bool) -> QLayout:
        notes = self.notes[child.place] = ProblemNotes(self._session)
        accessors = child.accessors
        if len(child.members) == 1 or all(accessor.field.kind is FieldKind.WHOLE_NUMBER for accessor in accessors):
            line = widgets.column(self._on_one_line(accessors), notes, spacing=2)
            return labelled(child.kind.label, line, self._buttons(child, is_ordered=False), inset=inset)
        if fields.CONTROL_IF in child.kind.fields:
            source, condition = map(self._cell, accessors)
            line = widgets.column(_control_row(source, condition), notes, spacing=2)
            return labelled(child.kind.label, line, self._buttons(child, is_ordered=False), inset=inset)
        rows = [self.member(member, inset + _CARD_MARGIN + 1) for member in child.members]
        if is_one_of_several_kinds:
            rows.insert(0, widgets.row(widgets.label(child.kind.label, "muted")))
        buttons = widgets.column(*self._tools(child, is_ordered=True), None, spacing=0)
        content = widgets.row(widgets.column(*rows, notes), buttons, margins=(_CARD_MARGIN, 8, 4, 8))
        content.setStretch(0, 1)
        card = QFrame()
        card.setProperty("role", "box")
        card.setLayout(content)
        return widgets.column(card)

    def _on_one_line(self, accessors: list[FieldAccessor]) -> QLayout:
        if len(accessors) == 1:
            return widgets.row(self._editor(accessors[0]))
        return widgets.row(
            *(part for accessor in accessors for part in (self._cell(accessor), widgets.label(accessor.label))), None
        )

    def _cell(self, accessor: FieldAccessor) -> Editor:
        editor = self._editor(accessor)
        editor.put_help_in_tooltip()
        return editor

    def _table(self, section: FormSection) -> list[QLayout]:
        if not section.children:
            return []
        titles = [widgets.label(field.label, "help") for field in section.group.kinds[0].fields]
        return [_table_row(titles, widgets.row()), *self._table_rows(section, depth=0)]

    def _table_rows(self, section: FormSection, depth: int) -> Iterator[QLayout]:
        for child in section.children:
            cells = [self._cell(accessor) for accessor in child.accessors]
            cells[0].setContentsMargins(_INDENT * depth, 0, 0, 0)
            notes = self.notes[child.place] = ProblemNotes(self._session)
            yield widgets.column(_table_row(cells, self._buttons(child, is_ordered=True)), notes, spacing=2)
            for inner in child.sections:
                yield from self._table_rows(inner, depth + 1)

    def _buttons(self, child: FormSpec, is_ordered: bool) -> QLayout:
        tools = list(self._tools(child, is_ordered))[::-1]
        stretch = [None] if is_ordered else []
        return widgets.column(widgets.row(*stretch, *tools, spacing=0), None, margins=(0, 1, 0, 0))

    def _tools(self, child: FormSpec, is_ordered: bool) -> Iterator[QToolButton]:
        place, position = child.place, child.place.address[-1][1]
        yield widgets.icon_button(
            "close", "Remove", lambda: self._session.perform(lambda snapshot: remove(snapshot.require(place)))
        )
        if child.kind in child.kind.child_kinds:
            yield widgets.icon_button(
                "subdirectory-arrow-right", "Add a field inside", partial(self._add, place, child.kind)
            )
        if is_ordered and position:
            plan = partial(_move_to, place, position - 1)
            yield widgets.icon_button("arrow-up", "Move up", partial(self._session.perform, plan))

    def _add_button(self, section: FormSection) -> QToolButton:
        first, *others = section.group.kinds
        if not others:
            return widgets.link(f"Add {first.noun}", icons.icon("plus"), partial(self._add, section.place, first))
        button = widgets.link("Add", icons.icon("plus"))
        button.setAccessibleName(f"Add to {section.group.label}")
        menu = QMenu(button)
        for kind in section.group.kinds:
            menu.addAction(kind.label, partial(self._add, section.place, kind))
        button.setMenu(menu)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return button

    def _add(self, parent: Place, kind: Kind) -> None:
        self._session.perform(lambda snapshot: add_child(snapshot.require(parent), kind))


def _move_to(place: Place, position: int, snapshot: ProjectSnapshot) -> Edit:
    return move(snapshot.require(place), position)


def _control_row(source: Editor, condition: Editor) -> QLayout:
    word = widgets.label("only if", "muted")
    word.setContentsMargins(0, 5, 0, 0)
    only_if = widgets.row(widgets.column(word, None), condition)
    only_if.setStretch(1, 1)
    row = widgets.row(source, only_if)
    row.setObjectName(CONTROL_ROW)
    for position, cell, share in ((0, source, 1), (1, condition, 2)):
        cell.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        cell.line.setStretch(0, 1000)
        row.setStretch(position, share)
    return row


def _table_row(cells: Sequence[QWidget], buttons: QLayout) -> QLayout:
    end = widgets.panel(buttons)
    end.setFixedWidth(_BUTTONS_WIDTH)
    row = widgets.row(*cells, end)
    for position, (cell, share) in enumerate(zip(cells, (5, 4, 3, 5), strict=False)):
        cell.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        row.setStretch(position, share)
    return row
