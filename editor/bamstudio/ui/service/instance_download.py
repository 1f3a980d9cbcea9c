"""This module downloads the events of one instance from a service, for the simulator to replay."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from bamstudio import limits
from bamstudio.events.writers.json_text import json_text
from bamstudio.replay.inputs import End, Feed
from bamstudio.runtime.agenda import END_OF_TIME
from bamstudio.service.api import Events, InstanceHistory, reader
from bamstudio.simulator.inputs import MoveTo, SimulatorInput
from bamstudio.ui.service.client import Client, Request

_PURPOSE = "pull"


class DownloadedInstance(NamedTuple):
    """A downloaded instance holds the simulator inputs that replay one of the service's instances."""

    history: InstanceHistory
    """This is the instance's history, cut down to its last step."""
    event_count: int
    inputs: list[SimulatorInput]


class InstanceDownload:
    """An instance download fetches an instance's events into files, and builds the inputs that replay them."""

    def __init__(
        self,
        client: Client,
        number: int,
        folder: Path,
        on_result: Callable[[DownloadedInstance], None],
        on_error: Callable[[str], None],
    ) -> None:
        self._client = client
        self._path = f"/instances/{number}"
        self._stem = folder / f"instance-{number}"
        self._files: dict[Path, list[str]] = {}
        self._on_result = on_result
        self._on_error = on_error

    def start(self) -> None:
        self._client.cancel(_PURPOSE)
        self._request_page(0)

    def _request_page(self, after: int) -> None:
        request = Request(f"{self._path}/events", {"limit": limits.PAGE_ROWS, "after": after})
        self._client.ask(_PURPOSE, request, reader(Events), self._receive_page, self._on_error)

    def _receive_page(self, page: Events) -> None:
        for event in page.items:
            self._keep(event)
        if page.next is not None:
            self._request_page(page.next)
        elif self._files:
            request = Request(f"{self._path}/history", {"limit": 1, "order": "newest"})
            self._client.ask(_PURPOSE, request, reader(InstanceHistory), self._finish, self._on_error)
        else:
            self._on_error("The events of this instance have been purged from the store.")

    def _keep(self, event: dict[str, Any]) -> None:
        """Add an event to the lines of its file. An XML event stays XML, since a model may read any part of it."""
        suffix, text = (".xml", str(event["xml"])) if event.get("xml") else (".jsonl", json_text(event))
        self._files.setdefault(self._stem.with_suffix(suffix), []).append(f"{text}\n")

    def _finish(self, history: InstanceHistory) -> None:
        try:
            for file, events in self._files.items():
                file.write_text("".join(events), "utf-8")
        except OSError as error:
            self._on_error(f"The events cannot be written to a temporary file: {error.strerror}.")
            return
        inputs: list[SimulatorInput] = [
            *(Feed((file,)) for file in self._files),
            MoveTo(END_OF_TIME, stops_with_feed=True),
        ]
        for last in history.items:
            if last.event is None:  # The last step came from a timer or a person, not from an event.
                inputs.append(MoveTo(last.time))
            if last.is_by_hand:
                inputs.append(End(history.instance.context, history.instance.key))
        self._on_result(DownloadedInstance(history, sum(map(len, self._files.values())), inputs))
