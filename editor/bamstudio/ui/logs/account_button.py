"""This module shows the account of a run's rows, as a button in the status bar that opens the reasons."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QToolButton, QWidget

from bamstudio.dashboard.account import Account
from bamstudio.errors import counted
from bamstudio.events.notices import Outcome
from bamstudio.simulator.snapshot import RunSnapshot
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.containers import ScrollPage
from bamstudio.validation.problems import Severity

_WIDTH, _MAX_HEIGHT = 640, 420
_SEVERITIES = {Outcome.FAILED: Severity.ERROR, Outcome.UNUSED: Severity.WARNING}
_ALL_USED = "Every row that was read has reached the model."
_FAR_TIMES = "Some rows fail because their times lie over ten years from all the others."


class AccountButton(QToolButton):
    """The account button counts the rows by what became of them. It is coloured unless all is well."""

    def __init__(self, accept_far_times: Callable[[], None]) -> None:
        super().__init__(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setAccessibleName("Account of the data")
        self.setToolTip("Show what became of the rows, and why")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.details = AccountDetails(self, accept_far_times)
        self._snapshot = RunSnapshot()
        self.clicked.connect(self._open)
        self.hide()

    def show_run(self, snapshot: RunSnapshot) -> None:
        old, self._snapshot, account = self._snapshot, snapshot, snapshot.account
        self.setVisible(bool(account.read))
        waiting = snapshot.waiting_count
        self.setText(_wording(account) + (f"; {waiting:,} still to come" if waiting else ""))
        is_complete = account.is_clean and not waiting
        severity = next((level for outcome, level in _SEVERITIES.items() if getattr(account, outcome)), Severity.NOTICE)
        self.setIcon(icons.icon("check-circle", icons.GOOD) if is_complete else icons.of_severity(severity))
        widgets.set_role(self, "status" if is_complete else f"{severity}-status")
        if self.details.isVisible() and account != old.account:
            self._open()

    def _open(self) -> None:
        self.details.show_run(self._snapshot)
        corner = self.mapToGlobal(self.rect().topRight())
        self.details.move(corner - QPoint(self.details.width(), self.details.height() + 2))
        self.details.show()


class AccountDetails(QFrame):
    """This popup has the lines of the account, as `bamstudio run` prints them."""

    def __init__(self, parent: QWidget, accept_far_times: Callable[[], None]) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setProperty("role", "popup")
        self._accept_far_times = accept_far_times
        self._page = ScrollPage()
        self.setLayout(widgets.column(self._page, margins=(2, 2, 2, 2)))

    def show_run(self, snapshot: RunSnapshot) -> None:
        account = snapshot.account
        lines = widgets.column(widgets.label(account.summary, "heading"), spacing=8, margins=(12, 10, 12, 10))
        if account.is_clean:
            lines.addWidget(widgets.label(_ALL_USED, "muted"))
        for notice in account.notices:
            symbol, text = widgets.label(), widgets.label(str(notice), wraps=True)
            symbol.setPixmap(icons.of_severity(_SEVERITIES.get(notice.outcome, Severity.NOTICE)).pixmap(16))
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            line = widgets.row(symbol, text, spacing=8)
            line.setAlignment(symbol, Qt.AlignmentFlag.AlignTop)
            line.setStretch(1, 1)
            lines.addLayout(line)
        if snapshot.waiting_count:
            lines.addWidget(widgets.label(f"Not played yet: {counted(snapshot.waiting_count, 'event')}.", "muted"))
        if snapshot.has_far_times:
            accept = widgets.button("Accept the far times", self._accept)
            lines.addLayout(far := widgets.row(widgets.label(_FAR_TIMES, wraps=True), accept, spacing=8))
            far.setStretch(0, 1)
        self._page.put(content := widgets.panel(lines))
        height = content.heightForWidth(_WIDTH - 8) if content.hasHeightForWidth() else content.sizeHint().height()
        self.setFixedSize(_WIDTH, min(height + 8, _MAX_HEIGHT))

    def _accept(self) -> None:
        self.hide()
        self._accept_far_times()


def _wording(account: Account) -> str:
    read = f"{counted(account.read, 'row')} read"
    if account.read == account.used:
        return f"{read}, all used" + (f"; {counted(len(account.notices), 'note')}" if account.notices else "")
    counts = (f"{getattr(account, outcome):,} {outcome}" for outcome in Outcome if getattr(account, outcome))
    return f"{read}: {', '.join(counts)}"
