"""This module has the base class for the threads of bindings, which retry for as long as the service runs."""

import logging
import threading
from datetime import datetime

from bamstudio.network import reason_of
from bamstudio.service.status import BindingState, State
from bamstudio.service.transports.addresses import Address
from bamstudio.service.writer import UnavailableError, Writer

TIMEOUT_SECONDS = 30
POLL_SECONDS = 0.05
_FIRST_PAUSE, _MAX_PAUSE, _MAX_REQUESTED_PAUSE = 0.25, 30, 3_600
log = logging.getLogger(__package__)


class BackOffError(OSError):
    """This error means that an endpoint failed for now. `seconds` is the pause that it asked for, if any."""

    def __init__(self, problem: str, seconds: int) -> None:
        super().__init__(problem)
        self.seconds = seconds


class BindingWorker(threading.Thread):
    """A binding worker is the thread of one binding. After a failure it retries, with growing pauses."""

    def __init__(self, writer: Writer, binding: str, address: Address) -> None:
        super().__init__(name=binding, daemon=True)
        self.writer, self.address = writer, address
        self.status = writer.status.bindings[binding]
        self.stopping = threading.Event()
        self._wakeup = writer.wakeups[binding]
        self._pause = _FIRST_PAUSE

    def work(self) -> None:
        """Send or receive messages for as long as `may_work` is true."""
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError

    @property
    def may_work(self) -> bool:
        return self.writer.status.state is State.READY and not self.stopping.is_set()

    def run(self) -> None:
        while not self.stopping.is_set():
            self._wakeup.wait(self._attempt() if self.may_work else POLL_SECONDS)
            self._wakeup.clear()

    def stop(self) -> None:
        self.stopping.set()
        self._wakeup.set()

    def record_success(self) -> None:
        """Mark the binding as ready, and reset the pause between attempts."""
        if self.status.state is BindingState.RETRYING:
            log.info("The binding %s works again.", self.name)
        self.status.state, self._pause = BindingState.READY, _FIRST_PAUSE

    def _attempt(self) -> float:
        """Call `work` once, and return the seconds to wait before the next attempt."""
        try:
            self.work()
        except UnavailableError:
            pass
        except OSError as error:
            requested = min(error.seconds, _MAX_REQUESTED_PAUSE) if isinstance(error, BackOffError) else 0
            return max(self._fail(self.address.redact(reason_of(error))), requested)
        except Exception:
            log.exception("The binding %s met an internal error.", self.name)
            return self._fail("an internal error, which is in the log")
        finally:
            self.close()
        return POLL_SECONDS

    def _fail(self, problem: str) -> float:
        if (self.status.state, self.status.problem) != (BindingState.RETRYING, problem):
            log.warning("The binding %s will try again: %s", self.name, problem)
        if self.status.state is not BindingState.RETRYING:
            self.status.down_since = datetime.now().astimezone()
        self.status.state = BindingState.RETRYING
        self.status.note(problem)
        pause, self._pause = self._pause, min(2 * self._pause, _MAX_PAUSE)
        return pause
