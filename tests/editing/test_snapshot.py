import gc
import weakref

import pytest

from bamstudio.editing.snapshot import ProjectSnapshot
from tests.support.folders import ROOT


@pytest.fixture
def no_cycle_collector():
    gc.disable()
    yield
    gc.enable()


@pytest.mark.parametrize("model", sorted(ROOT.glob("models/*/*.mm")), ids=lambda model: model.stem)
def test_a_dropped_snapshot_is_freed_at_once(model, no_cycle_collector):
    """Typing drops one at each pause, and collecting many of them freezes the window for seconds."""
    snapshot = ProjectSnapshot(model, {})
    parts = list(map(weakref.ref, [snapshot, snapshot.project, snapshot.project.analysis, snapshot.project.model]))
    del snapshot
    assert [part() for part in parts] == [None] * 4
