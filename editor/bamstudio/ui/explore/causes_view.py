"""This module assembles the Causes tab, which lists what goes with the violations of a rule or with slow cases."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from bamstudio.explore.causes.query import Cause, CauseList, CausesQuery, HadFactor
from bamstudio.explore.columns import DURATION
from bamstudio.explore.filters import Condition
from bamstudio.model import rule_kinds
from bamstudio.ui.explore.explorer import Explorer
from bamstudio.ui.explore.groups_view import DrawnCells, GroupsView, draw_bar
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.kit.table import Column
from bamstudio.ui.kit.theme import theme

_SLOW = _ANY_FIELD = ""
_SHARES, _BAR_WIDTH = 2, 90
_HELP = (
    "Click a row to see its cases. Only what was known before the outcome counts, and only if it differs by more than "
    "chance. What goes with an outcome need not be the reason for it."
)


class CausesView(GroupsView[Cause]):
    """This tab has a picker of the outcome, and ranks what goes with it among the cases that the filter leaves."""

    def __init__(self, explorer: Explorer) -> None:
        super().__init__(explorer, "What goes with it", ())
        self._rules: list[str] = []
        self._wanted: str | None = None
        """This is the outcome that was last chosen. A new rule may be chosen before the run has it."""
        self._listed: str | None = None
        self._field = _ANY_FIELD
        self.picker, self.field_picker = Picker("Outcome", 28), Picker("Look only at", 20)
        self.field_picker.setToolTip(widgets.tooltip("Rank the values of one column, such as the teams"))
        self._offer_fields(())
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 14)
        self.table.setItemDelegateForColumn(_SHARES, DrawnCells(self.table, _draw_shares))
        title = widgets.label("What goes with", "heading")
        bar = widgets.row(title, self.picker, self.field_picker, self.summary, spacing=8, margins=(8, 4, 8, 4))
        bar.setStretchFactor(self.summary, 1)
        foot = widgets.row(widgets.label(_HELP, "help", wraps=True), margins=(8, 4, 8, 4))
        self.setLayout(widgets.column(bar, self.table, foot, spacing=0))
        self.picker.activated.connect(lambda: self.choose(self.picker.currentData()))
        self.field_picker.activated.connect(self._choose_field)
        explorer.session.switched.connect(self._forget_field)

    def choose(self, rule: str) -> None:
        """Show what goes with the violations of the rule with this id or, for "", with slow cases."""
        self._wanted = rule
        self.refresh()

    def query(self) -> CausesQuery:
        return CausesQuery(self._listed or _SLOW, self._field)

    def refresh(self) -> None:
        if self.isVisible():
            self._offer_outcomes()
        super().refresh()

    def show_answer(self, answer: CauseList) -> None:
        self.summary.setText(answer.summary())
        self.table.when_empty = answer.reason_for_no_rows()
        self.table.set_rows(answer.rows)
        self._offer_fields(answer.fields)

    def show_cases(self, condition: Condition) -> None:
        self.explorer.show_cases(condition, greatest_first=f"{self._listed}/verdict" if self._listed else DURATION)

    def condition_of(self, row: Cause) -> HadFactor:
        return HadFactor(self.query().rule, row.factor)

    def fill_menu(self, row: Cause) -> None:
        super().fill_menu(row)
        only_violated = HadFactor(self.query().rule, row.factor, only_violated=True)
        text = "Show &Only Those That Violated It" if self._listed else "Show &Only the Slow Ones"
        self.menu.addAction(text, lambda: self.show_cases(only_violated))

    def _choose_field(self) -> None:
        self._field = self.field_picker.currentData()
        self.refresh()

    def _forget_field(self) -> None:
        self._field = _ANY_FIELD
        self._offer_fields(())

    def _offer_fields(self, fields: Sequence[str]) -> None:
        labels = {field: f"by {field}" for field in (*fields, self._field) if field}
        self.field_picker.offer({_ANY_FIELD: "by any value or step"} | labels, self._field)

    def _offer_outcomes(self) -> None:
        context = self.explorer.context
        if context is None:
            return
        rules = {rule.id: rule for rule in context.of_kind(*rule_kinds.RULES)}
        if new := [rule for rule in rules if rule not in self._rules and self._listed is not None]:
            self._wanted = self._wanted if self._wanted in new else new[-1]
        self._rules = list(rules)
        labels = {id_: f"violations of “{rule.name}”" for id_, rule in rules.items()} | {_SLOW: "slow cases"}
        chosen = self._wanted if self._wanted in labels else next(reversed(rules), _SLOW)
        self.picker.offer(labels, chosen, {id_: icons.of_element(rule) for id_, rule in rules.items()})
        if chosen != self._listed:
            self._listed = chosen
            self._forget_field()
            self.table.set_columns(_columns("Violated" if chosen else "Slow"))
            self.clear("")


def _columns(outcome: str) -> list[Column[Cause]]:
    return [
        Column("Value or step", lambda cause: cause.factor.in_words(), 330),
        Column(outcome, lambda cause: f"{cause.violated:,} of {cause.cases:,}", 120, is_number=True),
        Column("Against the other cases", _shares, 260, tip=Cause.counts_in_words),
        Column(
            "Beyond the usual",
            lambda cause: round(cause.excess),
            is_number=True,
            tip=lambda cause: f"At the usual rate, it would be {cause.violated - cause.excess:,.0f} of these cases.",
        ),
        Column("Much the same cases", Cause.alike_in_words),
    ]


def _shares(cause: Cause) -> str:
    return f"{cause.share:.0%}, against {cause.other_share:.0%}"


def _draw_shares(painter: QPainter, area: QRectF, cause: Cause) -> None:
    """Draw the share of a row's cases above that of the others, with both in words beside them."""
    track = QRectF(area.x() + 8, area.center().y() - 7, _BAR_WIDTH, 8)
    draw_bar(painter, track, cause.share, theme.colour("error"))
    draw_bar(painter, track.adjusted(0, 10, 0, 6), cause.other_share, theme.colour("disabled"))
    painter.setPen(theme.colour("text"))
    painter.drawText(area.adjusted(_BAR_WIDTH + 16, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, _shares(cause))
