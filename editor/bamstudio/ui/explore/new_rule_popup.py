"""This module holds the popup that previews a drafted rule, adds it, and leads on to its results."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from bamstudio.editing.rules.drafted_rules import add_drafted_rule
from bamstudio.errors import InputError, counted, shortened
from bamstudio.explore.filters import HasValue
from bamstudio.explore.rule_drafts import Demand, Forecast, Rounds, RuleDraft, RuleTally, Tally
from bamstudio.model.rule_kinds import VIOLATED
from bamstudio.ui.explore.explorer import Explorer
from bamstudio.ui.explore.new_rule_limit import LimitChooser
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.error_label import ErrorLabel
from bamstudio.ui.session import Session

_WIDTH = 600
_MAX_NAME_LENGTH = 80
_OF_ALL = "The above is of all cases, since the rule will hold for all."


class NewRulePopup(QFrame):
    """This popup shows what a rule would give on all cases. Once it is added, it shows what the engine has found."""

    def __init__(self, parent: QWidget | None, session: Session, explorer: Explorer, draft: RuleDraft) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self._session, self._explorer, self._draft = session, explorer, draft
        self._forecast: Forecast | None = None
        self._added: RuleTally | None = None
        self.heading = widgets.label(_sentence(draft), "heading", wraps=True)
        self.limit = LimitChooser(explorer.project, draft.then) if draft.demand is Demand.WITHIN else None
        self.share, self.counts = widgets.label(role="title"), widgets.label(role="muted", wraps=True)
        self.filtered, self.message = widgets.label(role="muted", wraps=True), ErrorLabel()
        self.add = widgets.button("Add the rule", self._add, "primary")
        self.causes = widgets.button("What goes with violations?", self._show_causes, "primary")
        self.violations = widgets.button("Violated cases", self._show_violations)
        self.test = widgets.button("Save as a test", self._save_test)
        self.test.setToolTip(widgets.tooltip("Writes a scenario with the events of one kept and one violated case."))
        self._close = widgets.button("Cancel", self.close)
        buttons = widgets.row(self.add, self.causes, self.violations, self.test, None, self._close)
        parts = [self.heading, *filter(None, [self.limit]), self.share, self.counts, self.filtered, self.message]
        layout = widgets.column(*parts, buttons, margins=(14, 12, 14, 12))
        for label in (self.heading, self.counts, self.filtered, self.message):
            label.setFixedWidth(_WIDTH)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self.setProperty("role", "popup")
        self.setAccessibleName("New rule")
        self.filtered.setVisible(bool(explorer.filter.conditions))
        for button in (self.causes, self.violations, self.test):
            button.hide()
        if self.limit:
            self.limit.changed.connect(self._show_forecast)
        (self.limit.field if self.limit else self).setFocus()
        explorer.answered.connect(self._follow)
        explorer.ask(NewRulePopup, draft)
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self._explorer.answered.disconnect(self._follow)
        self._explorer.ask(NewRulePopup)
        self.deleteLater()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.move(self.x(), min(self.y(), self.screen().availableGeometry().bottom() - self.height()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
            return
        focused = (button for button in (self.violations, self.test, self._close) if button.hasFocus())
        next(focused, self.causes if self._added else self.add).click()

    def _follow(self) -> None:
        if self._added:
            if tally := self._explorer.answer(self._added):
                self._show_result(tally)
            return
        forecast = self._explorer.answer(self._draft)
        if forecast and forecast != self._forecast and self.limit and isinstance(forecast.whole, Rounds):
            self.limit.show_rounds(forecast.whole, forecast.filtered if isinstance(forecast.filtered, Rounds) else None)
        self._forecast = forecast
        self._show_forecast()

    def _show_forecast(self) -> None:
        forecast, limit = self._forecast, self.limit
        whole, filtered = (limit.tallies if limit else forecast[:2]) if forecast else (None, None)
        self.add.setEnabled(whole is not None)
        self.message.show_message(limit.error if limit else "")
        if not isinstance(whole, Tally):
            self.share.setText("No limit yet" if forecast else "Counting the cases…")
            self.counts.setText(" ")
            return
        self.share.setText(whole.in_words)
        self.counts.setText(_counts(whole, self._draft))
        if isinstance(filtered, Tally):
            self.filtered.setText(f"{_OF_ALL}\nUnder your filter: {filtered.in_words}")

    def _add(self) -> None:
        assert self._forecast
        session, context = self._session, self._explorer.filter.context
        limit, varies = self.limit.field.text() if self.limit else "", self._forecast.completions_vary
        plan = partial(add_drafted_rule, context_id=context, draft=self._draft, limit=limit, completions_vary=varies)
        session.edits_due.emit()
        try:
            [place] = session.begin(plan, session.place).added
        except InputError as error:
            self.message.show_message(error.message)
            return
        session.refresh(place)
        rule = session.snapshot.require(place)
        self._added = RuleTally(rule.id)
        self.heading.setText(f"Added “{rule.name}”{f', within {limit.strip()}' if limit else ''}")
        for part in filter(None, (self.limit, self.filtered, self.add)):
            part.hide()
        for button in (self.causes, self.violations, self.test):
            button.show()
        self._close.setText("Close")
        self.causes.setFocus()
        self._explorer.simulation.update_model()
        self._explorer.ask(NewRulePopup, self._added)
        self._show_result(None)

    def _show_result(self, tally: Tally | None) -> None:
        self.share.setText(tally.in_words if tally else "Running it on all cases…")
        counts = f"{_counts(tally, self._draft)}. " if tally else ""
        self.counts.setText(f"{counts}It is on the dashboard, and Undo takes it back.")
        self.test.setEnabled(bool(tally and tally.met + tally.violated))
        for button in (self.causes, self.violations):
            button.setEnabled(tally is None or tally.violated > 0)

    def _show_causes(self) -> None:
        assert self._added
        self.close()
        self._explorer.causes_wanted.emit(self._added.rule)

    def _show_violations(self) -> None:
        assert self._added
        self.close()
        self._explorer.show_cases(HasValue(f"{self._added.rule}/verdict", (VIOLATED,)))

    def _save_test(self) -> None:
        assert self._added
        self._explorer.simulation.write_tests(self._added.rule)
        self.causes.setFocus()


def _quoted(activity: str) -> str:
    return f"“{shortened(' '.join(activity.split()), _MAX_NAME_LENGTH)}”"


def _sentence(draft: RuleDraft) -> str:
    then, first = _quoted(draft.then), draft.first and _quoted(draft.first)
    if draft.demand is Demand.WITHIN:
        return f"From the first {first} to the next {then}" if first else f"From the start to the first {then}"
    if draft.demand is Demand.ONLY_AFTER:
        return f"{then} may happen only after {first}"
    return f"{then} must never happen" + (f" after {first}" if first else "")


def _counts(tally: Tally, draft: RuleDraft) -> str:
    """Describe the cases that the share does not show."""
    parts = [f"{tally.violated:,} violated"]
    if tally.missing:
        parts[0] += f" ({tally.violated - tally.missing:,} late, {tally.missing:,} never came)"
    if tally.pending:
        parts.append(f"{tally.pending:,} pending")
    if tally.unconcerned and draft.first is not None:
        cases = counted(tally.unconcerned, "case")
        is_promise = draft.demand is Demand.WITHIN
        without = f"{cases} without {_quoted(draft.first if is_promise else draft.then)}"
        parts[-1] += f"\n{'Left out' if is_promise else 'Counted as kept'}: {without}"
    return " \N{MIDDLE DOT} ".join(parts)
