"""This module assembles the Service mode."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QDesktopServices, QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTabWidget

from bamstudio.errors import counted
from bamstudio.project.digest import digest_of
from bamstudio.project.loading import Project
from bamstudio.service.alerts.api import AlertState
from bamstudio.service.api import InstanceRecord
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.service import wording
from bamstudio.ui.service.connection import ServiceConnection
from bamstudio.ui.service.dashboard_tab import DashboardTab
from bamstudio.ui.service.failed_tab import FailedTab
from bamstudio.ui.service.inbox_tab import InboxTab
from bamstudio.ui.service.instance_download import DownloadedInstance, InstanceDownload
from bamstudio.ui.service.instances_tab import InstancesTab
from bamstudio.ui.service.plan_page import PlanPage
from bamstudio.ui.service.planner import Planner
from bamstudio.ui.service.start_page import StartPage
from bamstudio.ui.service.status_tab import StatusTab
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.trust import TrustBanner
from bamstudio.validation.problems import Severity


class ServiceMode(QStackedWidget):
    """The Service mode shows a start page, and then the service's dashboard, inbox, instances, failures and status."""

    described = Signal(str)
    """This is emitted with a short description of the data on show, which is empty when the mode is hidden."""
    simulated = Signal()
    """This is emitted when the simulator has been given an instance's events."""

    def __init__(
        self, session: Session, simulation: Controller, save: Callable[[], object], show_problems: Callable[[], None]
    ) -> None:
        super().__init__()
        self._session = session
        self._simulation = simulation
        self._save = save
        self._download_folder: TemporaryDirectory[str] | None = None
        self.link = connection = ServiceConnection(self)
        self.planner = Planner(connection)
        self.start_page = StartPage(session, connection, self.planner, save, show_problems)
        self.plan_page = PlanPage(self.planner, connection)
        self.dashboard = DashboardTab(connection, self._served_project)
        self.inbox = InboxTab(connection, self._open_case)
        self.instances = InstancesTab(connection, self._simulate)
        self.failed = FailedTab(connection)
        self.status = StatusTab(connection)
        self.tabs = QTabWidget()
        for title, tab in (
            ("Dashboard", self.dashboard),
            ("Inbox", self.inbox),
            ("Instances", self.instances),
            ("Failed", self.failed),
            ("Status", self.status),
        ):
            self.tabs.addTab(tab, title)
        self.notice, self._dot, self.heading = Banner(), widgets.label(), ElidedLabel("heading")
        self.leave_button = widgets.button("Stop", connection.leave)
        browse = widgets.button(
            "Open in a browser", lambda: QDesktopServices.openUrl(QUrl(f"{connection.client.address}/"))
        )
        head = widgets.row(self._dot, self.heading, browse, self.leave_button, margins=(12, 6, 8, 2))
        head.setStretch(1, 1)
        self._live = widgets.panel(widgets.column(self.notice, head, self.tabs, spacing=0))
        self.trust = TrustBanner(session)
        self._before = widgets.panel(widgets.column(self.trust, self.start_page, spacing=0))
        self.addWidget(self._before)
        self.addWidget(self._live)
        self.addWidget(self.plan_page)
        connection.changed.connect(self._show)
        self._planned_files: object = None
        self.planner.changed.connect(self._note_planned_files)
        self.planner.changed.connect(self._show)
        session.edited.connect(self._withdraw_plan)
        session.analysed.connect(self._show)
        session.closing.connect(self._close)

    def showEvent(self, event: QShowEvent) -> None:
        self.link.watch(True)
        self._show()

    def hideEvent(self, event: QHideEvent) -> None:
        self.link.watch(False)
        self.described.emit("")

    def _served_project(self) -> Project | None:
        """Return the open project if the service runs some version of its model, or else None."""
        project, outline = self._session.snapshot.project if self._session.current else None, self.link.outline
        return project if project and outline and project.model.root.id == outline.id else None

    def _show(self) -> None:
        connection = self.link
        if not self.isVisible():
            return
        usual_page = self._live if connection.status else self._before
        self.setCurrentWidget(self.plan_page if self.planner.has_page else usual_page)
        if not (connection.status and connection.outline):
            self.described.emit("No service")
            return
        state = (
            "stopping"
            if connection.process.is_stopping
            else "not answering"
            if connection.error_message
            else connection.status.state
        )
        self._dot.setPixmap(icons.icon("circle", icons.GOOD if connection.is_ready else icons.BAD).pixmap(12))
        place = f" at {connection.client.address}" if connection.client.address else ""
        self.heading.setText(f"{connection.outline.name}{place}: {state}")
        self.leave_button.setText("Stop" if connection.process.is_running else "Detach")
        self._live.setEnabled(not connection.process.is_stopping)
        failures = connection.status.open_failures
        self.tabs.setTabText(self.tabs.indexOf(self.failed), widgets.tab_title("Failed", failures))
        open_alerts = connection.status.alerts_by_state.get(AlertState.OPEN, 0)
        self.tabs.setTabText(self.tabs.indexOf(self.inbox), widgets.tab_title("Inbox", open_alerts))
        text, severity = self._notice_text()
        if text != self.notice.text:
            can_restart = severity is Severity.NOTICE and connection.process.is_running and self._served_project()
            self.notice.show_message(text, severity, {"Save and restart…": self._restart} if can_restart else {})
        counts = (
            f"{counted(sum(connection.status.events.values()), 'event')}, {counted(connection.status.alerts, 'alert')}"
        )
        self.described.emit(f"Live: {counts}" if connection.is_ready else f"Live: {counts} (out of date)")

    def _notice_text(self) -> tuple[str, Severity]:
        connection, project = self.link, self._served_project()
        assert connection.status
        assert connection.outline
        if connection.error_message:
            return f"{connection.error_message} What you see is out of date. Trying again…", Severity.ERROR
        if connection.status.problem:
            return f"The service is not ready: {connection.status.problem}.", Severity.WARNING
        if connection.status.clock_problem:
            return connection.status.clock_problem, Severity.WARNING
        if problem := next(wording.delivery_problems(connection.status), None):
            return f"{problem} See the Status tab.", Severity.WARNING
        if project is None:
            return f"This service runs {connection.outline.name}, which is not the open model.", Severity.NOTICE
        if digest_of(project) != connection.outline.digest:
            return "This service runs another version of the open model, or other parameters.", Severity.NOTICE
        if stale := connection.status.stale_values:
            return f"These values are stale in older instances, until a rebuild: {', '.join(stale)}.", Severity.WARNING
        return "", Severity.NOTICE

    def _restart(self) -> None:
        self._save()
        if self.link.launch and not self._session.model.folder.modified:
            self.planner.begin(self.link.launch._replace(options=()))

    def _withdraw_plan(self) -> None:
        """Drop the plan on show when a file is edited or saved, since it is about the files as they were."""
        # The files of the store come and go in the model's folder, which also counts as an edit of the project.
        if self.planner.launch and self.planner.has_page and self._files() != self._planned_files:
            self.planner.cancel()

    def _note_planned_files(self) -> None:
        if self.planner.is_busy:
            self._planned_files = self._files()

    def _files(self) -> object:
        """Return a value that changes when a file of the open model is edited or saved."""
        model = self._session.current
        return model and (model.path, dict(model.folder.texts), len(model.folder.modified))

    def _open_case(self, instance: InstanceRecord) -> None:
        self.instances.reveal(instance)
        self.tabs.setCurrentWidget(self.instances)

    def _simulate(self, instance: InstanceRecord, on_error: Callable[[str], None]) -> None:
        self._simulation.update_model()
        if self._served_project() is None:
            on_error("To replay this instance, open the model that the service runs.")
        elif not self._simulation.is_ready:
            on_error("The open model has errors, so the simulator cannot run it.")
        else:
            # The simulator reads the files again whenever the model is edited, so they stay until the window closes.
            self._download_folder = self._download_folder or TemporaryDirectory(
                prefix="bamstudio-", ignore_cleanup_errors=True
            )
            folder = Path(mkdtemp(dir=self._download_folder.name))
            InstanceDownload(self.link.client, instance.id, folder, self._replay, on_error).start()

    def _replay(self, downloaded: DownloadedInstance) -> None:
        simulation, instance = self._simulation, downloaded.history.instance
        if not (simulation.is_ready and self._served_project()):  # Another model was opened meanwhile.
            return
        simulation.restart(
            replace(simulation.model_run.options, start=instance.created, parameters={}), downloaded.inputs
        )
        title = wording.title_of(instance, self.link.outline)
        simulation.show_notice(f"This run is of {title}: {counted(downloaded.event_count, 'event')} from the service.")
        self.simulated.emit()

    def _close(self) -> None:
        self.planner.cancel()
        self.link.close()
        if self._download_folder:
            self._download_folder.cleanup()
