"""All that is known about one state of a model and the files around it."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from bamstudio.document.encoding import read_xml
from bamstudio.editing.edit import Place
from bamstudio.errors import InputError
from bamstudio.events.catalog import Catalog
from bamstudio.model.elements import Element, Outline
from bamstudio.model.monitor import Model
from bamstudio.project.folders import definition_files
from bamstudio.project.loading import Project
from bamstudio.validation.problems import UNREADABLE_MODEL, Problem, errors_among
from bamstudio.validation.validator import validate


class Study:
    """It does not change once made, so it can be made on another thread."""

    def __init__(self, path: Path, open_texts: Mapping[Path, str], earlier: "Study | None" = None) -> None:
        self.path = path
        self.texts = {path: open_texts[path]}
        """Of each file that was read."""
        self.outlines: dict[Path, Outline] = {}
        """For a file that is broken, its last good state, if it had one."""
        self.broken: dict[Path, InputError] = {}
        self.project: Project | None = None
        self._open_texts = open_texts
        self._catalog_texts: dict[Path, str | None] = {}
        model = earlier.project.model if earlier and earlier.project else None
        try:
            model = model if model and model.text == self.texts[path] else Model(self.texts[path], path)
        except InputError as error:
            self.broken[path] = error
        self.problems = [Problem.from_error(UNREADABLE_MODEL, error) for error in self.broken.values()]
        if model:
            self.outlines[path] = model
            self.project = Project(model, self._catalog(model, earlier))
            self.problems = self.problems or validate(self.project)

    @property
    def can_run(self) -> bool:
        return self.project is not None and not errors_among(self.problems)

    def element(self, place: Place) -> Element | None:
        outline = self.outlines.get(place.file)
        return outline.find(place.address) if outline else None

    def require(self, place: Place) -> Element:
        if element := self.element(place):
            return element
        raise InputError("That element is no longer there.")

    def nearest(self, place: Place) -> Element | None:
        outline = self.outlines.get(place.file)
        return outline.nearest(place.address) if outline else None

    def problems_of(self, owner: Element) -> list[Problem]:
        """Those that the element's form shows."""
        return self._problems_by_owner.get(owner, [])

    @cached_property
    def _problems_by_owner(self) -> dict[Element, list[Problem]]:
        by_owner = defaultdict(list)
        for problem in self.problems:
            if problem.finding:
                by_owner[problem.finding.element.owner].append(problem)
        return by_owner

    def _catalog(self, model: Model, earlier: "Study | None") -> Catalog:
        """Schemas are slow to load, so the earlier catalog serves for as long as its files are the same."""
        self._catalog_texts = {file: self._text_if_readable(file) for file in definition_files(model)}
        if earlier and earlier.project and earlier._catalog_texts == self._catalog_texts:
            return earlier.project.catalog
        return Catalog(self._catalog_texts, lambda file: self._catalog_texts[file] or self._text(file))

    def _text(self, file: Path) -> str:
        text = self.texts[file] = self._open_texts[file] if file in self._open_texts else read_xml(file)
        return text

    def _text_if_readable(self, file: Path) -> str | None:
        try:
            return self._text(file)
        except InputError:
            return None  # The catalog meets the same error, and reports it.
