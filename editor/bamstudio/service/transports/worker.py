"""The thread of one binding, which tries again for as long as the service runs."""

import logging
import threading

from bamstudio.network import reason_of
from bamstudio.service.status import BindingState, State
from bamstudio.service.transports.addresses import Address
from bamstudio.service.writer import UnavailableError, Writer

PATIENCE_SECONDS = 30
GLANCE_SECONDS = 0.05
_FIRST_PAUSE, _LONGEST_PAUSE, _LONGEST_ASKED_PAUSE = 0.25, 30, 600
log = logging.getLogger(__package__)


class BackOffError(OSError):
    def __init__(self, problem: str, seconds: int) -> None:
        super().__init__(problem)
        self.seconds = seconds


class BindingWorker(threading.Thread):
    def __init__(self, writer: Writer, binding: str, address: Address) -> None:
        super().__init__(name=binding, daemon=True)
        self.writer, self.address = writer, address
        self.status = writer.status.bindings[binding]
        self.stopping = threading.Event()
        self._wakeup = writer.wakeups[binding]
        self._pause = _FIRST_PAUSE

    def work(self) -> None:
        """For as long as it `may_work`."""
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError

    @property
    def may_work(self) -> bool:
        return self.writer.status.state is State.READY and not self.stopping.is_set()

    def run(self) -> None:
        while not self.stopping.is_set():
            self._wakeup.wait(self._attempt() if self.may_work else GLANCE_SECONDS)
            self._wakeup.clear()

    def stop(self) -> None:
        self.stopping.set()
        self._wakeup.set()

    def succeed(self) -> None:
        if self.status.state is BindingState.RETRYING:
            log.info("The binding %s works again.", self.name)
        self.status.state, self._pause = BindingState.READY, _FIRST_PAUSE

    def _attempt(self) -> float:
        """Gives the pause before the next."""
        try:
            self.work()
        except UnavailableError:
            pass
        except OSError as error:
            asked = min(error.seconds, _LONGEST_ASKED_PAUSE) if isinstance(error, BackOffError) else 0
            return max(self._fail(self.address.fit_to_show(reason_of(error))), asked)
        except Exception:
            log.exception("The binding %s met an internal error.", self.name)
            return self._fail("an internal error, which is in the log")
        finally:
            self.close()
        return GLANCE_SECONDS

    def _fail(self, problem: str) -> float:
        if (self.status.state, self.status.problem) != (BindingState.RETRYING, problem):
            log.warning("The binding %s will try again: %s", self.name, problem)
        self.status.state = BindingState.RETRYING
        self.status.note(problem)
        pause, self._pause = self._pause, min(2 * self._pause, _LONGEST_PAUSE)
        return pause
