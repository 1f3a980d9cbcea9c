"""This module shows, beneath a rule's sentence, what the rule gives on the project's logs."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from bamstudio.editing.edit import Place
from bamstudio.errors import counted, shortened
from bamstudio.expressions.display import readable
from bamstudio.model import rule_kinds
from bamstudio.simulator.rule_results import RuleCase, RuleResults
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.wrapping_row import WrappingRow
from bamstudio.ui.logs.actions import LogActions
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.controller import Controller

_PAUSE_MILLISECONDS = 250
_COUNT_WIDTH = 130
_WORDS = {
    rule_kinds.MET: "kept",
    rule_kinds.VIOLATED: "violated",
    rule_kinds.PENDING: "pending",
    rule_kinds.CANCELLED: "cancelled",
}
_Offer = tuple[str, Callable[[], object]]


class _VerdictRow(QWidget):
    """This row shows how many cases have one verdict, and links to a few of them."""

    def __init__(self, verdict: str, open_case: Callable[[RuleCase], None]) -> None:
        super().__init__()
        self._word, self._open_case = _WORDS[verdict], open_case
        self._shown: list[RuleCase] = []
        picture, self.count, self.cases = widgets.label(), widgets.label(), WrappingRow()
        picture.setPixmap(icons.icon(*icons.VERDICTS[verdict]).pixmap(16))
        self.count.setFixedWidth(_COUNT_WIDTH)
        self.count.setMinimumHeight(self.fontMetrics().height() + 8)
        layout = widgets.row(widgets.column(widgets.row(picture, self.count), None), self.cases)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_cases(self, count: int, cases: list[RuleCase]) -> bool:
        """Show a count and some cases, and return whether the links have changed."""
        self.count.setText(f"{count:,} {self._word}")
        if cases == self._shown:
            return False
        self._shown = cases
        self.cases.replace_items([self._link(case) for case in cases])
        return True

    def _link(self, case: RuleCase) -> QWidget:
        link = widgets.link(shortened(" ".join(case.label.split()), 24), icons.NONE, partial(self._open_case, case))
        facts = [f"{readable(case.elapsed)} counted"] if case.elapsed is not None else []
        facts += [counted(case.violations, "violation")] if case.violations else []
        link.setToolTip(widgets.tooltip("\n".join([case.label, *facts, "Click to see why in the simulator."])))
        return link


class ResultsView(QWidget):
    """While this panel is on show, the simulation follows each edit. Its figures are marked until they are right."""

    rearranged = Signal()
    """This is emitted when links have come or gone, so that the Tab order has to be set again."""

    def __init__(self, session: Session, simulation: Controller, logs: LogActions, place: Place) -> None:
        super().__init__()
        self._session, self._simulation, self._logs, self._place = session, simulation, logs, place
        self.results: RuleResults | None = None
        self.is_stale = True
        self.title, self.share = widgets.label(role="heading"), widgets.label(wraps=True)
        self.status = widgets.label(role="muted", wraps=True)
        self._offers, self._offered = WrappingRow(), list[str]()
        self.rows = {verdict: _VerdictRow(verdict, self._open_case) for verdict in _WORDS}
        self._figures = widgets.panel(widgets.column(self.share, *self.rows.values(), spacing=2))
        heading = widgets.row(self.title, self.status, spacing=10)
        heading.setStretch(1, 1)
        self.setLayout(widgets.column(heading, self._figures, self._offers, spacing=4, margins=(0, 4, 0, 8)))
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._replay)
        for signal in (session.edited, session.analysed, session.trusted):
            signal.connect(self._follow_edit)
        simulation.updated.connect(self._show)
        simulation.changed.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_edit()

    def hideEvent(self, event: QHideEvent) -> None:
        self._pause.stop()
        self._simulation.watch(rule="")

    def _follow_edit(self) -> None:
        if self.isVisible():
            self._pause.start()
            self._show()

    def _replay(self) -> None:
        """Run the model as it is now. This waits for the analysis in the background, so typing is never held up."""
        session = self._session
        rule = session.snapshot.element(self._place) if session.current else None
        if rule and not session.model.is_stale and (session.snapshot.log_list.logs or self._simulation.is_ready):
            self._simulation.watch(rule=rule.id)
            self._simulation.update_model()
        self._show()

    def _play_sample(self) -> None:
        self._simulation.update_model()
        self._simulation.set_speed(None)
        self._simulation.run()
        self._replay()

    def _open_case(self, case: RuleCase) -> None:
        if self.results:
            self._session.case_wanted.emit(case, f"{self.results.rule}/verdict")

    def _show(self) -> None:
        session, simulation = self._session, self._simulation
        rule = session.snapshot.element(self._place) if session.current and self.isVisible() else None
        if rule is None:
            return
        run, found = simulation.snapshot, simulation.snapshot.rule_results
        is_working = session.model.is_stale or simulation.is_out_of_date or simulation.is_playing or run.is_busy
        is_answered = found is not None and found.rule == rule.id
        self.is_stale = is_working or not is_answered or not simulation.is_idle
        if not self.is_stale:
            self.results = found if run.event_count else None
        self.title.setText("In the simulation" if run.event_count and not simulation.shows_logs else "On the logs")
        status, offers = self._status()
        self.status.setText(status)
        has_new_links = self._show_offers(offers)
        self._figures.setVisible(self.results is not None)
        self._figures.setEnabled(not self.is_stale)
        for verdict, row in self.rows.items() if self.results else ():
            assert self.results
            row.setVisible(rule.kind is rule_kinds.PROMISE or verdict in (rule_kinds.MET, rule_kinds.VIOLATED))
            has_new_links |= row.show_cases(self.results.counts[verdict], self.results.cases[verdict])
            self.share.setText(_share_text(self.results))
        if has_new_links:
            self.rearranged.emit()

    def _status(self) -> tuple[str, list[_Offer]]:
        """Return why the figures are missing, stale or partial, and what the user can do about that."""
        snapshot, simulation, run = self._session.snapshot, self._simulation, self._simulation.snapshot
        stale = "Out of date. " if self.results else ""
        has_logs = bool(snapshot.log_list.logs)
        all_logs: list[_Offer] = [("Show the project's logs", self._show_logs)] if has_logs else []
        if snapshot.log_errors:
            return f"{stale}{snapshot.log_errors[0]}", []
        if not (has_logs or run.event_count or simulation.is_playing):
            offers: list[_Offer] = [("Add an event log…", self._logs.choose)]
            samples = snapshot.sample_files[:1] if snapshot.can_run and not self._session.needs_trust else []
            offers += ((f"Try it on {sample.name}", self._play_sample) for sample in samples)
            return "The project has no log. Add one to see which cases keep this rule.", offers
        if not snapshot.can_run:
            is_own = any(problem in snapshot.errors for problem in snapshot.problems_of(snapshot.require(self._place)))
            return stale + ("Complete the rule to see what it gives." if is_own else "The model has errors."), []
        if self._session.needs_trust:
            return "The model has Python code, which runs only if you allow it.", [
                ("Trust this folder", self._session.trust)
            ]
        if simulation.model_run.error_message or simulation.model_run.lost_inputs is not None:
            return stale + (simulation.model_run.error_message or "The simulation has stopped."), all_logs
        if self.is_stale:
            return f"{stale}Working it out…", []
        if run.waiting_count or run.position < run.moment_count:
            return f"Only the events up to {readable(run.clock)} have been played.", all_logs
        failed = f", {run.failure_count:,} failed" if run.failure_count else ""
        return counted(run.event_count, "event") + failed, [] if simulation.shows_logs else all_logs

    def _show_logs(self) -> None:
        self._simulation.reset()
        self._simulation.want_logs()
        self._replay()

    def _show_offers(self, offers: list[_Offer]) -> bool:
        if (names := [name for name, _ in offers]) == self._offered:
            return False
        self._offered = names
        self._offers.replace_items([widgets.button(widgets.without_mnemonic(name), act) for name, act in offers])
        return True


def _share_text(results: RuleResults) -> str:
    kept, decided = results.counts[rule_kinds.MET], results.counts[rule_kinds.MET] + results.counts[rule_kinds.VIOLATED]
    untouched = results.instance_count - sum(results.counts.values())
    rest = f" In {counted(untouched, 'other case')} it never began." if untouched else ""
    if not decided:
        return f"No case has kept or violated it yet.{rest}"
    # Rounding must not say that all or none were kept when some were not.
    percent = min(max(100 * kept / decided, 0.1), 99.9) if 0 < kept < decided else 100 * kept / decided
    return f"{percent:.1f}% kept: {kept:,} of {counted(decided, 'case')}.{rest}".replace(".0%", "%")
