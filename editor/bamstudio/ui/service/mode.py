"""The Service mode: first the way to a service, and then its dashboard, instances, failures and status."""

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
from bamstudio.service.api import InstanceRecord
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.service import wording
from bamstudio.ui.service.board_tab import BoardTab
from bamstudio.ui.service.connection import ServiceConnection
from bamstudio.ui.service.failed_tab import FailedTab
from bamstudio.ui.service.instances_tab import InstancesTab
from bamstudio.ui.service.pulling import Pull, Pulled
from bamstudio.ui.service.start_page import StartPage
from bamstudio.ui.service.status_tab import StatusTab
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.trust import TrustBanner
from bamstudio.validation.problems import Severity


class ServiceMode(QStackedWidget):
    described = Signal(str)
    """Carries what the data on show is. It is blank when the mode is hidden."""
    simulated = Signal()
    """The simulator has been given an instance's events."""

    def __init__(
        self, session: Session, simulation: Controller, save: Callable[[], object], show_problems: Callable[[], None]
    ) -> None:
        super().__init__()
        self._session = session
        self._simulation = simulation
        self._pulled: TemporaryDirectory[str] | None = None
        self.link = link = ServiceConnection(self)
        self.start_page = StartPage(session, link, save, show_problems)
        self.dashboard = BoardTab(link, self._served_project)
        self.instances = InstancesTab(link, self._simulate)
        self.failed = FailedTab(link)
        self.status = StatusTab(link)
        self.tabs = QTabWidget()
        for title, tab in (
            ("Dashboard", self.dashboard),
            ("Instances", self.instances),
            ("Failed", self.failed),
            ("Status", self.status),
        ):
            self.tabs.addTab(tab, title)
        self.notice, self._dot, self.heading = Banner(), widgets.label(), ElidedLabel("heading")
        self.leave_button = widgets.button("Stop", link.leave)
        browse = widgets.button("Open in a browser", lambda: QDesktopServices.openUrl(QUrl(f"{link.client.address}/")))
        head = widgets.row(self._dot, self.heading, browse, self.leave_button, margins=(12, 6, 8, 2))
        head.setStretch(1, 1)
        self._live = widgets.panel(widgets.column(self.notice, head, self.tabs, spacing=0))
        self.trust = TrustBanner(session)
        self._before = widgets.panel(widgets.column(self.trust, self.start_page, spacing=0))
        self.addWidget(self._before)
        self.addWidget(self._live)
        link.changed.connect(self._show)
        session.analysed.connect(self._show)
        session.closing.connect(self._close)

    def showEvent(self, event: QShowEvent) -> None:
        self.link.watch(True)
        self._show()

    def hideEvent(self, event: QHideEvent) -> None:
        self.link.watch(False)
        self.described.emit("")

    def _served_project(self) -> Project | None:
        """The open model, if the service runs some version of it."""
        project, outline = self._session.snapshot.project if self._session.current else None, self.link.outline
        return project if project and outline and project.model.root.id == outline.id else None

    def _show(self) -> None:
        link = self.link
        if not self.isVisible():
            return
        self.setCurrentWidget(self._live if link.status else self._before)
        if not (link.status and link.outline):
            self.described.emit("No service")
            return
        state = "stopping" if link.process.is_stopping else "not answering" if link.trouble else link.status.state
        self._dot.setPixmap(icons.icon("circle", icons.GOOD if link.is_ready else icons.BAD).pixmap(12))
        place = f" at {link.client.address}" if link.client.address else ""
        self.heading.setText(f"{link.outline.name}{place}: {state}")
        self.leave_button.setText("Stop" if link.process.is_running else "Detach")
        self._live.setEnabled(not link.process.is_stopping)
        failures = link.status.open_failures
        self.tabs.setTabText(self.tabs.indexOf(self.failed), widgets.tab_title("Failed", failures))
        text, severity = self._remark()
        if text != self.notice.text:
            self.notice.tell(text, severity)
        counts = f"{counted(sum(link.status.events.values()), 'event')}, {counted(link.status.alerts, 'alert')}"
        self.described.emit(f"Live: {counts}" if link.is_ready else f"Live: {counts} (out of date)")

    def _remark(self) -> tuple[str, Severity]:
        link, project = self.link, self._served_project()
        assert link.status
        assert link.outline
        if link.trouble:
            return f"{link.trouble} What you see is out of date. Trying again…", Severity.ERROR
        if link.status.problem:
            return f"The service is not ready: {link.status.problem}.", Severity.WARNING
        if hold_up := next(wording.hold_ups(link.status), None):
            return f"{hold_up} See the Status tab.", Severity.WARNING
        if project is None:
            return f"This service runs {link.outline.name}, which is not the open model.", Severity.NOTICE
        if digest_of(project) != link.outline.digest:
            advice = " To run your edits, save, stop and start." if link.process.is_running else ""
            return f"This service runs another version of the open model, or other parameters.{advice}", Severity.NOTICE
        return "", Severity.NOTICE

    def _simulate(self, instance: InstanceRecord, refused: Callable[[str], None]) -> None:
        self._simulation.update_model()
        if self._served_project() is None:
            refused("To replay this instance, open the model that the service runs.")
        elif not self._simulation.is_ready:
            refused("The open model has errors, so the simulator cannot run it.")
        else:
            # The simulator reads the files again whenever the model is edited, so they stay until the window closes.
            self._pulled = self._pulled or TemporaryDirectory(prefix="bamstudio-", ignore_cleanup_errors=True)
            folder = Path(mkdtemp(dir=self._pulled.name))
            Pull(self.link.client, instance.id, folder, self._replay, refused).start()

    def _replay(self, pulled: Pulled) -> None:
        simulation, instance = self._simulation, pulled.history.instance
        if not (simulation.is_ready and self._served_project()):  # Another model was opened meanwhile.
            return
        simulation.start_anew(replace(simulation.setup, start=instance.created, parameters={}), pulled.inputs)
        title = wording.title_of(instance, self.link.outline)
        simulation.notice = f"This run is of {title}: {counted(pulled.event_count, 'event')} from the service."
        self.simulated.emit()

    def _close(self) -> None:
        self.link.close()
        if self._pulled:
            self._pulled.cleanup()
