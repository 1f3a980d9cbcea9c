"""This module finds out what a start would do to the store, before the window starts or restarts a service."""

from PySide6.QtCore import QObject, Signal

from bamstudio.errors import ErrorCode
from bamstudio.service.changes.plan import Plan
from bamstudio.ui.service.connection import ServiceConnection
from bamstudio.ui.service.process import LaunchOptions, ServiceProcess

FIXES = {
    ErrorCode.MODEL_DOES_NOT_FIT_STORE: ("Plan a rebuild", "--rebuild"),
    ErrorCode.EVENTS_PURGED: ("Plan a rebuild from the rest", "--accept-loss"),
    ErrorCode.VALUES_DROPPED: ("Plan a start without those values", "--accept-loss"),
}
"""For each refusal that another option overcomes, this gives the button's text and that option."""


class Planner(QObject):
    """A planner makes a dry run of a start. It starts the service at once if there is nothing to decide."""

    changed = Signal()

    def __init__(self, connection: ServiceConnection) -> None:
        super().__init__(connection)
        self._connection = connection
        self._process = ServiceProcess(self)
        self.launch: LaunchOptions | None = None
        """These are the options of the start that is being planned or awaits a decision, if there is one."""
        self.plan: Plan | None = None
        self.refusal = ""
        self._process.planned.connect(self._take_plan)
        self._process.ended.connect(self._finish)

    @property
    def is_busy(self) -> bool:
        return self._process.is_running

    @property
    def has_page(self) -> bool:
        """Return whether the plan page is to be shown. The start page stays while its own start is being planned."""
        is_first_try = self.is_busy and self.launch and not (self.launch.options or self._connection.is_active)
        return self.launch is not None and not is_first_try

    @property
    def refusal_code(self) -> ErrorCode | None:
        return self._process.refusal.code if self._process.refusal else None

    def begin(self, launch: LaunchOptions) -> None:
        self.launch, self.plan, self.refusal = launch, None, ""
        if not self._connection.is_active:
            self._connection.drop("")
        self._process.start(launch._replace(options=(*launch.options, "--dry-run")))
        self.changed.emit()

    def plan_again(self, *options: str) -> None:
        """Plan the same start with further options."""
        assert self.launch
        self.begin(self.launch._replace(options=(*self.launch.options, *options)))

    def accept(self) -> None:
        launch, self.launch = self.launch, None
        assert launch
        self._connection.start(launch)
        self.changed.emit()

    def cancel(self) -> None:
        self.launch = None
        self._process.kill()
        self.changed.emit()

    def _take_plan(self, plan: Plan) -> None:
        self.plan = plan

    def _finish(self, reason: str) -> None:
        if self.launch is None:
            return
        self.refusal = "" if self.plan else reason
        if self.plan and not self.plan.is_change:
            self.accept()
        elif self.refusal and self.refusal_code not in FIXES and not self._connection.process.is_running:
            self.launch = None
            self._connection.drop(self.refusal)
        self.changed.emit()
