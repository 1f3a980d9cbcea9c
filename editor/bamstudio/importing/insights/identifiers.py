"""This module gives unique ids to the names of one scope."""

from collections import Counter
from collections.abc import Iterable

from bamstudio.editing.identifiers import id_from
from bamstudio.events.definitions import loose_name
from bamstudio.importing.insights.report import ImportReport
from bamstudio.importing.insights.tokens import Name

_MAX_ID_LENGTH = 100
_KEYWORDS = ("if", "then", "else", "and", "or", "div", "idiv", "mod", "eq", "ne", "lt", "le", "gt", "ge")


class Identifiers:
    """This class hands out the ids of one scope.

    They differ in more than case and underscores, because event readers ignore those in a field's name.
    """

    def __init__(self, report: ImportReport, taken: Iterable[str] = ()) -> None:
        self._report = report
        self._taken = {*_KEYWORDS, *map(loose_name, taken)}
        self._clashes: Counter[str] = Counter()

    def make(self, text: str) -> str:
        """Return a free id made from the text, and mark it as taken."""
        id_ = wanted = _wanted(text)
        while loose_name(id_) in self._taken:
            self._clashes[loose_name(wanted)] += 1
            id_ = f"{wanted}_{self._clashes[loose_name(wanted)] + 1}"
        self._taken.add(loose_name(id_))
        return id_

    def of(self, name: Name) -> str:
        """Return a free id for one of the user's names, and note in the report if it is not the expected one."""
        id_ = self.make(name.text)
        if id_ != _wanted(name.text):
            self._report.note(name.location, f"{name} becomes {id_}, because the id {_wanted(name.text)} is taken.")
        return id_


def _wanted(text: str) -> str:
    return id_from(text)[:_MAX_ID_LENGTH] or "value"
