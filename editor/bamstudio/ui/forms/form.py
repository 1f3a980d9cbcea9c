"""This module defines the form of one element."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget

from bamstudio.editing.edit import Place
from bamstudio.editing.fixes.correlation import correlation_fixes
from bamstudio.editing.refactorings.usages import users
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model import connectivity_kinds, fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.sentences.elements import summary
from bamstudio.spark.partitioning import obstacle_to_partitioning, verdict
from bamstudio.ui.forms.builder import FormBuilder, labelled
from bamstudio.ui.forms.editor import Editor
from bamstudio.ui.forms.links import ElementLinks
from bamstudio.ui.forms.notes import ProblemNotes
from bamstudio.ui.forms.rules.results_view import ResultsView
from bamstudio.ui.forms.rules.sentence_view import SentenceView
from bamstudio.ui.forms.rules.sources import LogSources
from bamstudio.ui.forms.spec import FormSpec, is_rare
from bamstudio.ui.forms.trial_panel import TrialPanel
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.kit.containers import Fold
from bamstudio.ui.kit.wrapping_row import WrappingRow
from bamstudio.ui.session import Session
from bamstudio.ui.testing.search_pane import HAPPENINGS
from bamstudio.validation.problems import Problem, Severity


class Form(QWidget):
    """A form shows what an element does, the editors of its fields, and the elements that use it."""

    def __init__(self, session: Session, spec: FormSpec, logs: LogSources) -> None:
        super().__init__()
        self.spec = spec
        self._session = session
        self._picture, self._title = widgets.label(), widgets.label(role="title", wraps=True)
        self.summary = widgets.label(wraps=True)
        self.fix_banner = Banner()
        self.users = ElementLinks(session, "Used by")
        self._users_row = widgets.panel(labelled("Used by", self.users, is_heading=True))
        self.verdict, self.obstacle = widgets.label(wraps=True), ElementLinks(session, "In the way")
        verdict_lines = widgets.panel(widgets.column(self.verdict, self.obstacle, spacing=0))
        self._verdict_row = widgets.panel(labelled("Large logs", verdict_lines, is_heading=True))

        builder = FormBuilder(session)
        usual: list[widgets.Part] = [builder.member(member) for member in spec.members if not is_rare(member)]
        rare = [builder.member(member) for member in spec.members if is_rare(member)]
        self.sentence: SentenceView | None = None
        self.results: ResultsView | None = None
        if spec.kind in rule_kinds.RULES:
            self.sentence = SentenceView(session, logs.counts, spec.place)
            self.results = ResultsView(session, logs.simulation, logs.actions, spec.place)
            usual[1:1] = self.sentence, self.results  # They follow the name, which is where a new rule has the focus.
            for part in (self.sentence, self.results):
                part.rearranged.connect(self._order_tabs)
        self.trial = TrialPanel(session, spec.place) if spec.kind is connectivity_kinds.OUTBOUND_BINDING else None
        usual += [self.trial] if self.trial else []
        self.editors, self._lists = builder.editors, builder.lists
        self._notes = builder.notes | {spec.place: ProblemNotes(session)}
        self.rare = Fold("More settings", widgets.panel(widgets.column(*rare, spacing=8)))
        self.inputs = widgets.panel(widgets.column(*usual, self.rare, spacing=8))
        self.rare.setVisible(bool(rare))
        heading = widgets.row(self._picture, self._title, widgets.label(spec.kind.label, "muted"), spacing=10)
        heading.setStretch(1, 1)
        if spec.kind in HAPPENINGS:
            heading.addWidget(widgets.icon_button("map-marker-path", "Show me how this can happen", self._show_how))
        top = widgets.column(heading, self.summary, self._notes[spec.place], self.fix_banner, margins=(0, 0, 0, 6))
        self.setLayout(
            widgets.column(
                top, self.inputs, self._verdict_row, self._users_row, None, spacing=8, margins=(20, 12, 20, 16)
            )
        )

    def refresh(self, element: Element, snapshot: ProjectSnapshot) -> None:
        assert snapshot.project
        self._picture.setPixmap(icons.of_element(element).pixmap(24))
        self._title.setText(element.name)
        self.summary.setText(element.kind.help if self.sentence else summary(element, snapshot.project.causes))
        self.inputs.setEnabled(element.file not in snapshot.broken)
        for section, links in self._lists.items():
            links.show_elements(snapshot.require(section.place).of_kind(*section.group.kinds))
        its_users = users(snapshot, element)
        self.users.show_elements(its_users)
        self._users_row.setVisible(bool(its_users))
        fixes = {fix.label: partial(self._session.perform, fix.plan) for fix in correlation_fixes(snapshot, element)}
        self.fix_banner.show_message(
            "This event does not find its instance yet." if fixes else "", Severity.NOTICE, fixes
        )
        if fixes:
            self._order_tabs()
        if self.trial:
            self.trial.refresh(element, snapshot)
        self._show_verdict(element, snapshot)
        self._show_fields(element, snapshot)

    def tab_stops(self) -> list[QWidget]:
        """Return the widgets in Tab order: top down, except that fixes follow the event type that prompts them."""
        found = [
            widget
            for widget in _in_layout_order(self)
            if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy()
        ]
        fix_buttons = [widget for widget in found if self.fix_banner.isAncestorOf(widget)]
        stops = [widget for widget in found if widget not in fix_buttons]
        choices = [editor.control for accessor, editor in self.editors.items() if accessor.field is fields.EVENT_TYPE]
        position = stops.index(choices[0]) + 1 if choices else 0
        return stops[:position] + fix_buttons + stops[position:]

    def editor_at(self, element: Element, field: Field | None) -> Editor | None:
        """Return the editor of an element's field, or else the element's first editor, or None."""
        own = [
            editor for accessor, editor in self.editors.items() if accessor.element(self._session.snapshot) is element
        ]
        return next((editor for editor in own if editor.slot.field is field), own[0] if own else None)

    def widget_at(self, element: Element, field: Field | None) -> QWidget | None:
        """Return the blank of a rule's sentence that shows a field, or else what `editor_at` does."""
        return (self.sentence and self.sentence.widget_at(element, field)) or self.editor_at(element, field)

    def _show_how(self) -> None:
        self._session.catch_up()
        if element := self._session.snapshot.element(self.spec.place):
            self._session.example_wanted.emit(element)

    def _order_tabs(self) -> None:
        widgets.put_in_tab_order(*self.tab_stops())

    def _show_verdict(self, element: Element, snapshot: ProjectSnapshot) -> None:
        """Say, on the model's own form, whether its logs can be partitioned, and link to what prevents that."""
        is_shown = element.kind is kinds.MONITOR and snapshot.can_run
        self._verdict_row.setVisible(is_shown)
        if is_shown and snapshot.project:
            blocker = obstacle_to_partitioning(snapshot.project)
            self.verdict.setText(verdict(blocker))
            self.obstacle.show_elements([blocker.element.owner] if blocker else [])

    def _show_fields(self, element: Element, snapshot: ProjectSnapshot) -> None:
        """Refresh every editor, and show each problem at its field or else at the nearest enclosing element."""
        unplaced: dict[tuple[Element, Field | None], list[Problem]] = defaultdict(list)
        for problem in snapshot.problems_of(element):
            assert problem.finding
            unplaced[problem.finding.element, problem.finding.field].append(problem)
        for accessor, editor in self.editors.items():
            holder = accessor.element(snapshot)
            problems = unplaced.pop((holder, accessor.field), []) if holder else []
            editor.refresh(holder, problems)
            is_set = (
                holder and holder.get(accessor.field) and accessor.field not in (fields.FIXED_TYPE, fields.TIMESTAMP)
            )
            if (problems or is_set) and self.rare.isAncestorOf(editor):
                self.rare.open()
        if self.sentence:
            self.sentence.refresh([problem for problems in unplaced.values() for problem in problems])
            return
        by_place: dict[Place, list[Problem]] = defaultdict(list)
        for (holder, _), problems in unplaced.items():
            by_place[next(filter(self._notes.__contains__, map(Place.of, holder.lineage())))] += problems
        for place, notes in self._notes.items():
            notes.show_problems(by_place[place])


def _in_layout_order(container: QWidget | QLayout) -> Iterator[QWidget]:
    if isinstance(container, QWidget):
        yield container
    yield from container.items if isinstance(container, WrappingRow) else ()
    layout = container.layout()
    for item in filter(None, map(layout.itemAt, range(layout.count())) if layout else ()):
        if inner := item.widget() or item.layout():
            yield from _in_layout_order(inner)
