from datetime import UTC, datetime, timedelta

import pytest

import bamstudio
from tests.support.models import write_model

START = datetime(2026, 1, 5, 9, tzinfo=UTC)


class Trial:
    """A model under the public API, with times in minutes from the start."""

    def __init__(self, monitor):
        self.monitor = monitor
        monitor.advance(START)

    def send(self, type, id="a", minute=None, **data):
        self.monitor.send(type, {"id": id, **data}, None if minute is None else START + timedelta(minutes=minute))
        return self

    def wait(self, **length):
        self.monitor.advance(timedelta(**length))
        return self

    def column(self, name):
        instances = self.monitor.state()["instances"]
        return [
            each[name] if name in each else each["values"][name] for each in instances if name in each | each["values"]
        ]

    def __getitem__(self, name):
        [value] = self.column(name)
        return value

    @property
    def alerts(self):
        return [
            ((each["time"] - START) / timedelta(minutes=1), *each["data"].values())
            for each in self.monitor.state()["outbound"]
        ]

    @property
    def failures(self):
        return [each["reason"] for each in self.monitor.state()["failed"]]


@pytest.fixture
def trial(tmp_path):
    def start(*contexts, reorder_delay=None, more=""):
        return Trial(
            bamstudio.load(write_model(tmp_path, *contexts, more=more), reorder_delay=reorder_delay, trust_code=True)
        )

    return start
