"""This module keeps the mirror of the store in a process of its own, since Python runs one thread at a time."""

import multiprocessing
import os
import signal
import sys
import time
import traceback
import weakref
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from sqlalchemy.exc import SQLAlchemyError

from bamstudio import garbage_collection
from bamstudio.errors import InputError
from bamstudio.scenarios.processes import ProjectSource
from bamstudio.service.cases.questions import Answer, Progress, Question
from bamstudio.service.processor import Processor
from bamstudio.service.store.connecting import Store, cause_of
from bamstudio.service.writer import UnavailableError, Writer

_MANY_INSTANCES, _NICENESS = 20_000, 10


class MirrorProcess:
    """This is the source of all answers that need single cases. Its process runs only while they are asked for."""

    is_live = False

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._child: tuple[BaseProcess, Connection] | None = None
        self._processor: weakref.ref[Processor] | None = None

    def update(self) -> float:
        processor, progress = self._writer.read(_progress)
        if processor is not self._processor:  # Another service may have had the store in between, and rebuilt it.
            self.close()
        self._processor = processor
        if not (self._child and self._child[0].is_alive()):
            self._start()
        return self._call(progress)[1]

    def answer(self, question: Question) -> tuple[Answer[Any], float]:
        if not (self._child and self._child[0].is_alive()):
            self.update()
        return self._call(question)

    def close(self) -> None:
        if self._child:
            (process, connection), self._child = self._child, None
            connection.close()
            process.kill()
            process.join()

    def _start(self) -> None:
        self.close()
        project, store, context = self._writer.options.project, self._writer.store, multiprocessing.get_context("spawn")
        # The files may have been edited since the service read them.
        texts = {project.model.path: project.model.text, **project.catalog.texts}
        source = ProjectSource(project.model.path, texts, project.overrides, project.trusts_code)
        location = str(store.file or store.database.url.render_as_string(hide_password=False))
        own_end, other_end = context.Pipe()
        process = context.Process(target=_serve, name="cases", args=(other_end, source, location), daemon=True)
        process.start()
        other_end.close()
        self._child = process, own_end

    def _call(self, message: Progress | Question) -> tuple[Any, float]:
        assert self._child
        try:
            self._child[1].send(message)
            result, cost = self._child[1].recv()
        except (EOFError, OSError) as error:
            self.close()
            raise UnavailableError("The process that counts the cases has ended. Try again.") from error
        if isinstance(result, Exception):
            if isinstance(message, Progress) or not isinstance(result, InputError):
                self.close()  # The mirror may be half changed.
            raise result
        return result, cost


def _progress(processor: Processor) -> tuple["weakref.ref[Processor]", Progress]:
    recorder = processor.recorder
    samples = list(recorder.figure_builder.history.samples)
    return weakref.ref(processor), Progress(recorder.seal(), processor.engine.clock, samples)


def _serve(connection: Connection, source: ProjectSource, location: str) -> None:
    os.environ["POLARS_MAX_THREADS"] = "1"  # This must come before Polars is loaded.
    from bamstudio.service.cases.mirror import Mirror

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the service, which ends this process.
    sys.stdout = sys.stderr
    garbage_collection.tune(garbage_collection.SIMULATION)
    mirror, has_given_way = None, sys.platform == "win32"
    with suppress(EOFError, ConnectionError):
        while True:
            message, began = connection.recv(), time.process_time()
            result: Answer[Any] | Exception | None = None
            try:
                mirror = mirror or Mirror(source.project(), Store(location, is_only_read=True))
                if isinstance(message, Progress):
                    mirror.update(message)
                else:
                    result = mirror.answer(message)
            except InputError as error:
                result = error
            except SQLAlchemyError as error:
                result = UnavailableError(f"The store cannot be read: {cause_of(error)}. Try again.")
            except Exception:
                result = RuntimeError(traceback.format_exc())
            if mirror and mirror.size > _MANY_INSTANCES and not has_given_way:
                has_given_way = bool(os.nice(_NICENESS))  # If cores are short, events go first.
            connection.send((result, time.process_time() - began))
