"""This module runs a service as a child process of the window."""

import os
import secrets
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
from PySide6.QtCore import QObject, QProcess, QProcessEnvironment, QTimer, Signal

from bamstudio.errors import InputError
from bamstudio.service.api import Listening, Refusal
from bamstudio.service.changes.plan import Plan
from bamstudio.service.parent_watchdog import TETHER_VARIABLE
from bamstudio.service.roles import Role
from bamstudio.service.tokens import has_tokens, variable_of
from bamstudio.ui.advice import SERVICE_ADVICE
from bamstudio.workspace.settings import UserSettings

_REPORTS = msgspec.json.Decoder(Listening | Refusal | Plan)
_GRACE_MILLISECONDS = 20_000
"""A service that is told to stop may need this long to process the events that it holds, and to answer requests."""


class LaunchOptions(NamedTuple):
    """These options say which model a service is to run, on which port and clock, and with which further flags."""

    model: Path
    port: int
    clock: str
    options: tuple[str, ...] = ()


class ServiceProcess(QObject):
    """A service process starts and stops `bamstudio serve`, and reports its address or why it ended."""

    listening = Signal(str)
    """This is emitted with the service's address once it accepts requests."""
    planned = Signal(object)
    """This is emitted with the `Plan` of a dry run."""
    ended = Signal(str)
    """This is emitted when the process ends, with the reason, or with an empty string if it was told to stop."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.is_stopping = False
        self.refusal: InputError | None = None
        """This is why the last process refused to run, if it did."""
        self._last_logged = b""
        self._process = process = QProcess(self)
        environment = QProcessEnvironment.systemEnvironment()
        environment.insert("PYTHONIOENCODING", "utf-8")
        environment.insert(TETHER_VARIABLE, "1")
        self.token = secrets.token_hex(24) if has_tokens(os.environ) else ""
        """The service inherits the user's tokens, whose roles may not be enough, so the window then has its own."""
        if self.token:
            environment.insert(f"{variable_of(Role.ADMIN)}_EDITOR", self.token)
        process.setProcessEnvironment(environment)
        process.readyReadStandardOutput.connect(self._read_reports)
        process.readyReadStandardError.connect(self._read_log)
        process.finished.connect(self._finish)
        process.errorOccurred.connect(self._fail)
        self._grace = QTimer(self, singleShot=True, interval=_GRACE_MILLISECONDS)
        self._grace.timeout.connect(process.kill)  # Safe, since whatever it acknowledged is in its store.

    @property
    def is_running(self) -> bool:
        return self._process.state() != QProcess.ProcessState.NotRunning

    @property
    def id(self) -> int:
        return self._process.processId()

    def start(self, launch: LaunchOptions) -> None:
        self.is_stopping = False
        self.refusal, self._last_logged = None, b""
        module = [] if getattr(sys, "frozen", False) else ["-P", "-m", "bamstudio"]
        options = ["--report-start", "--port", str(launch.port), "--clock", launch.clock, *launch.options]
        options += ["--trust-code"] * UserSettings().trusts(launch.model)
        self._process.start(sys.executable, [*module, "serve", str(launch.model.absolute()), *options])

    def stop(self) -> None:
        """Ask the service to stop, by closing its input. On Windows, `terminate` reaches only programs with windows."""
        if self.is_running:
            self.is_stopping = True
            self._process.closeWriteChannel()
            self._grace.start()

    def kill(self) -> None:
        """End the process at once, and wait for that."""
        if self.is_running:
            self._process.kill()
            self._process.waitForFinished()

    def close(self) -> None:
        """Stop the process and wait for it to end, because the window is about to close."""
        self.stop()
        if self.is_running and not self._process.waitForFinished(_GRACE_MILLISECONDS):
            self.kill()

    def _read_reports(self) -> None:
        while self._process.canReadLine():
            with suppress(ValueError, RecursionError):  # A model's own code may print anything.
                report = _REPORTS.decode(self._process.readLine().data())
                if isinstance(report, Refusal):
                    self.refusal = InputError(report.message, report.file, report.line, code=report.code)
                elif isinstance(report, Plan):
                    self.planned.emit(report)
                elif not self.is_stopping:
                    self.listening.emit(report.address)

    def _read_log(self) -> None:
        self._last_logged = bytes(self._process.readAllStandardError().data()).strip() or self._last_logged

    def _finish(self, code: int, status: QProcess.ExitStatus) -> None:
        self._read_reports()
        self._read_log()
        self._grace.stop()
        reason = f"The service's process has ended, with the code {code}."
        if self.refusal:
            reason = str(self.refusal.advised(SERVICE_ADVICE))
        elif code and status is QProcess.ExitStatus.NormalExit and self._last_logged:
            reason += f" {self._last_logged.splitlines()[-1].decode(errors='replace')}"
        was_stopped, self.is_stopping = self.is_stopping, False
        self.ended.emit("" if was_stopped else reason)

    def _fail(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self.ended.emit(f"The service could not be started: {self._process.errorString()}.")
