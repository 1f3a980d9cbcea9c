"""This module records which elements act and which links they pass, for the counts and the lit path on the canvas."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from bamstudio.model.elements import Element
from bamstudio.runtime.instances import Instance


class Passage(NamedTuple):
    """A passage says that a source had an effect on a target or, with no source, that the target itself acted.

    To act is to be delivered, updated or emitted, to fire or run, or for a rule to be violated.
    """

    source: Element | None
    target: Element


class ActivityLog:
    """An activity log lists what generated code has done. An engine without one has no code for it.

    Passages that always happen together share one *site*, so that a usual event adds only an entry or two.
    """

    def __init__(self) -> None:
        self.sites: list[tuple[Passage, ...]] = []
        self.entries: list[int] = []
        """Each entry takes two places: the number of a site, and the number of the instance at which it was passed."""
        self.committed = 0
        """This is the length that `entries` had before the present transaction."""
        self._numbers: dict[tuple[Passage, ...], int] = {}

    def site(self, passages: Iterable[Passage]) -> int:
        """Return the number of the site for these passages."""
        if (key := tuple(dict.fromkeys(passages))) not in self._numbers:
            self._numbers[key] = len(self.sites)
            self.sites.append(key)
        return self._numbers[key]

    def note_if_updated(self, sites: Mapping[Element, int], instance: Instance) -> None:
        """Note the sites of those elements that the present transaction has reached."""
        reached = {passage.target for site in self.entries[self.committed :: 2] for passage in self.sites[site]}
        for element, site in sites.items():
            if element in reached:
                self.entries += site, instance.number

    def roll_back(self) -> None:
        del self.entries[self.committed :]
