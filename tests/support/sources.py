"""These helpers drive a collector as its poller does, but step by step and without a running service."""

import shutil
import subprocess
import time

import pytest

from bamstudio.project.formats.service_settings import FileSource, read_settings
from bamstudio.project.loading import load_project
from bamstudio.service.collectors.files import FileCollector
from bamstudio.service.collectors.tables import TableCollector
from bamstudio.service.typed_json import typed_text, typed_value
from tests.support import models as m
from tests.support.serving import TIMEOUT_SECONDS

LOGROTATE = shutil.which("logrotate") or shutil.which("logrotate", path="/usr/sbin")


def logrotate(log, directives, keep=20):
    """Rotate a log once with the real logrotate. The directives are separated by commas."""
    if not LOGROTATE:
        pytest.skip("needs Debian's package logrotate")
    configuration = log.with_name("logrotate.conf")
    lines = [f'"{log}" {{', f"rotate {keep}", "missingok", *directives.split(", "), "}\n"]
    configuration.write_text("\n".join(lines))
    configuration.chmod(0o644)
    command = [LOGROTATE, "--force", "--state", log.with_name("logrotate.state"), configuration]
    subprocess.run(command, check=True)


def append(path, text):
    with path.open("a", newline="") as file:
        file.write(text)


class Collecting:
    """This keeps what a collector reads, in place of a store."""

    def __init__(self, folder, source, batch_size=1000, zone=None):
        model = m.write_model(folder, m.thing(m.inbound("step")), zone=zone)
        (folder / "service.yaml").write_text(f"sources: {{s: {source}}}")
        self._project, self._batch_size = load_project(model), batch_size
        self.events, self.gaps, self.identities, self.stored, self.now = [], [], set(), "null", None
        self.restart()

    @property
    def texts(self):
        return [event.problem or event.data["text"] for event in self.events]

    def restart(self):
        source, project = read_settings(self._project).sources["s"], self._project
        if isinstance(source, FileSource):
            self._collector = FileCollector(source, project.catalog, self._batch_size, self, ())
        else:
            self._collector = TableCollector(source, "s", project, self._batch_size, self)
        return self

    def step(self):
        reading = self._collector.read(typed_value(self.stored))
        for event, identity in zip(reading.events, reading.identities, strict=True):
            if identity not in self.identities:
                self.events.append(event)
                self.identities.update([identity] if identity else ())
        self.gaps += reading.gaps
        self.stored = typed_text(reading.position)
        assert typed_value(self.stored) == reading.position
        return reading

    def drain(self):
        """Read until the collector says that there is no more, and return the texts of all events so far."""
        end = time.monotonic() + TIMEOUT_SECONDS
        while (before := self.stored) and not self.step().is_drained:
            assert time.monotonic() < end
            time.sleep(0.01 * (before == self.stored))
        return self.texts

    def known(self, identities):
        return self.identities.intersection(identities)

    def remember(self, identities):
        self.identities.update(identities)

    def events_from(self, origin):
        return [event for event in self.events if event.source == origin]

    def clock(self):
        return self.now
