"""This module records the places that have been selected, for the Back and Forward commands."""

from bamstudio.editing.edit import Place
from bamstudio.ui.session import Session

_MAX_PLACES = 200


class NavigationHistory:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._places: list[Place] = []
        self._position = -1
        session.switched.connect(self._forget)
        session.selected.connect(self._note)

    def can_go(self, step: int) -> bool:
        return self._position + step in range(len(self._places))

    def go(self, step: int) -> None:
        self._position += step
        self._session.select(self._places[self._position])

    def _forget(self) -> None:
        self._places, self._position = [], -1

    def _note(self) -> None:
        element = self._session.element
        place = Place.of(element.owner) if element else Place(self._session.place.file)
        if self._places[self._position : self._position + 1] != [place]:
            self._places = [*self._places[: self._position + 1][-_MAX_PLACES:], place]
            self._position = len(self._places) - 1
