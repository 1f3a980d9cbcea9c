"""A service that the editor has started, in a process of its own."""

import re
import sys
from collections import deque
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QProcess, QProcessEnvironment, QTimer, Signal

from bamstudio.service.parent_watchdog import TETHER_VARIABLE
from bamstudio.workspace.settings import UserSettings

_LISTENING = re.compile(r"Listening on (http://[^/\s]+)")
_LOGGED = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d ")
_LINES_KEPT = 8
_GRACE_MILLISECONDS = 5_000


class Launch(NamedTuple):
    model: Path
    port: int
    clock: str
    options: tuple[str, ...] = ()


class ServiceProcess(QObject):
    listening = Signal(str)
    """Carries the address."""
    ended = Signal(str)
    """Carries why, unless it was told to stop."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.is_stopping = False
        self._said: deque[str] = deque(maxlen=_LINES_KEPT)
        self._process = process = QProcess(self)
        environment = QProcessEnvironment.systemEnvironment()
        environment.insert("PYTHONIOENCODING", "utf-8")
        if sys.platform != "win32":  # There, a thread that waits for input can block the loading of libraries.
            environment.insert(TETHER_VARIABLE, "1")
        process.setProcessEnvironment(environment)
        process.setStandardOutputFile(QProcess.nullDevice())
        process.setReadChannel(QProcess.ProcessChannel.StandardError)
        process.readyReadStandardError.connect(self._read)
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

    def start(self, launch: Launch) -> None:
        self.is_stopping = False
        self._said.clear()
        module = [] if getattr(sys, "frozen", False) else ["-P", "-m", "bamstudio"]
        options = ["--port", str(launch.port), "--clock", launch.clock, *launch.options]
        options += ["--trust-code"] * UserSettings().trusts(launch.model)
        self._process.start(sys.executable, [*module, "serve", str(launch.model.absolute()), *options])

    def stop(self) -> None:
        if self.is_running:
            self.is_stopping = True
            self._process.terminate()
            self._grace.start()

    def close(self) -> None:
        """Waits, because the window is about to go."""
        self.stop()
        if self.is_running and not self._process.waitForFinished(_GRACE_MILLISECONDS):
            self._process.kill()
            self._process.waitForFinished()

    def _read(self) -> None:
        while self._process.canReadLine():
            line = bytes(self._process.readLine().data()).decode(errors="replace").rstrip()
            if _LOGGED.match(line):
                self._said.clear()  # Only what follows the log tells why it ended.
                if (found := _LISTENING.search(line)) and not self.is_stopping:
                    self.listening.emit(found[1])
            elif line:
                self._said.append(line)

    def _finish(self, code: int) -> None:
        self._read()
        self._grace.stop()
        reason = "\n".join(self._said) or f"The service's process has ended, with the code {code}."
        was_told, self.is_stopping = self.is_stopping, False
        self.ended.emit("" if was_told else reason)

    def _fail(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self.ended.emit(f"The service could not be started: {self._process.errorString()}.")
