"""Fetches the events of one instance into files, and works out how the simulator is to replay them."""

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


class Pulled(NamedTuple):
    history: InstanceHistory
    """With only the last step."""
    event_count: int
    inputs: list[SimulatorInput]


class Pull:
    def __init__(
        self, client: Client, number: int, folder: Path, take: Callable[[Pulled], None], refused: Callable[[str], None]
    ) -> None:
        self._client = client
        self._path = f"/instances/{number}"
        self._stem = folder / f"instance-{number}"
        self._files: dict[Path, list[str]] = {}
        self._take = take
        self._refused = refused

    def start(self) -> None:
        self._client.cancel(_PURPOSE)
        self._ask_for_page(0)

    def _ask_for_page(self, after: int) -> None:
        request = Request(f"{self._path}/events", {"limit": limits.PAGE_ROWS, "after": after})
        self._client.ask(_PURPOSE, request, reader(Events), self._take_page, self._refused)

    def _take_page(self, page: Events) -> None:
        for event in page.items:
            self._keep(event)
        if page.next is not None:
            self._ask_for_page(page.next)
        elif self._files:
            request = Request(f"{self._path}/history", {"limit": 1, "order": "newest"})
            self._client.ask(_PURPOSE, request, reader(InstanceHistory), self._finish, self._refused)
        else:
            self._refused("The events of this instance have been purged from the store.")

    def _keep(self, event: dict[str, Any]) -> None:
        """An XML event is replayed as XML, since a model may read any part of it."""
        suffix, text = (".xml", str(event["xml"])) if event.get("xml") else (".jsonl", json_text(event))
        self._files.setdefault(self._stem.with_suffix(suffix), []).append(f"{text}\n")

    def _finish(self, history: InstanceHistory) -> None:
        try:
            for file, events in self._files.items():
                file.write_text("".join(events), "utf-8")
        except OSError as error:
            self._refused(f"The events cannot be written to a temporary file: {error.strerror}.")
            return
        inputs: list[SimulatorInput] = [*map(Feed, self._files), MoveTo(END_OF_TIME, stops_with_feed=True)]
        for last in history.items:
            if last.event is None:  # A timer or a person had the last word.
                inputs.append(MoveTo(last.time))
            if last.is_by_hand:
                inputs.append(End(history.instance.context, history.instance.key))
        self._take(Pulled(history, sum(map(len, self._files.values())), inputs))
