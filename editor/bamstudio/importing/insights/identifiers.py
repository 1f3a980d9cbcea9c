"""Gives the names of one scope their ids."""

from collections import Counter
from collections.abc import Iterable

from bamstudio.editing.identifiers import id_from
from bamstudio.events.definitions import loose_name
from bamstudio.importing.insights.report import ImportReport
from bamstudio.importing.insights.tokens import Name

_LONGEST = 100
_KEYWORDS = ("if", "then", "else", "and", "or", "div", "idiv", "mod", "eq", "ne", "lt", "le", "gt", "ge")


class Identifiers:
    """Ids differ in more than case and underscores, which the readers of events ignore in a field's name."""

    def __init__(self, ledger: ImportReport, taken: Iterable[str] = ()) -> None:
        self._ledger = ledger
        self._taken = {*_KEYWORDS, *map(loose_name, taken)}
        self._clashes: Counter[str] = Counter()

    def make(self, text: str) -> str:
        id_ = wanted = _wanted(text)
        while loose_name(id_) in self._taken:
            self._clashes[loose_name(wanted)] += 1
            id_ = f"{wanted}_{self._clashes[loose_name(wanted)] + 1}"
        self._taken.add(loose_name(id_))
        return id_

    def of(self, name: Name) -> str:
        """For a name of the user's, who is told when it cannot have the id that they would expect."""
        id_ = self.make(name.text)
        if id_ != _wanted(name.text):
            self._ledger.note(name.place, f"{name} becomes {id_}, because the id {_wanted(name.text)} is taken.")
        return id_


def _wanted(text: str) -> str:
    return id_from(text)[:_LONGEST] or "value"
