"""This module loads a model together with its event definitions, and analyses it."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.cascades import Cascades
from bamstudio.analysis.causes import Causes
from bamstudio.analysis.cubes import Cube, cubes_of
from bamstudio.analysis.mentions import Mentions
from bamstudio.document.encoding import read_xml
from bamstudio.events.catalog import Catalog
from bamstudio.events.definitions import EventDefinition, FieldDefinition
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.monitor import Model
from bamstudio.project.folders import definition_files, find_model, named_files
from bamstudio.suggestion_budget import suggestion_budget

if TYPE_CHECKING:
    from bamstudio.flow.graph import Flow


class Project:
    """A project is a model with its event definitions and its analysis, from which validation and runs start."""

    def __init__(
        self,
        model: Model,
        catalog: Catalog | None = None,
        overrides: Mapping[str, object] | None = None,
        read: Callable[[Path], str] = read_xml,
        trusts_code: bool = False,
    ) -> None:
        """Analyse the model, with `overrides` as the values of its parameters.

        `read` returns the text of a code file, which may be unsaved.
        """
        self.read = read
        self.trusts_code = trusts_code
        self.model = model
        self.overrides = overrides or {}
        with suggestion_budget():
            self.catalog = catalog or project_catalog(definition_files(model))
            self.analysis = Analysis(model, self.catalog, overrides)
        self.causes = Causes(self.analysis)

    def with_parameters(self, overrides: Mapping[str, object]) -> "Project":
        return Project(self.model, self.catalog, {**self.overrides, **overrides}, self.read, self.trusts_code)

    @cached_property
    def cascades(self) -> Cascades:
        return Cascades(self.causes)

    @cached_property
    def cubes(self) -> dict[str, Cube]:
        return cubes_of(self.analysis)

    @cached_property
    def visualizations(self) -> dict[str, Element]:
        """Return the model's diagrams, by the id of their context."""
        drawn = self.model.of_kind(kinds.VISUALIZATION)
        return {
            context.id: visualization for visualization in drawn if (context := self.analysis.target(visualization))
        }

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.model)

    @cached_property
    def flow(self) -> "Flow":
        from bamstudio.flow.graph import Flow  # networkx is slow to import

        return Flow(self.causes)


def load_project(path: Path, overrides: Mapping[str, object] | None = None, trusts_code: bool = False) -> Project:
    """Load and analyse the model at a path.

    Raises `InputError` when the file cannot be read as a model at all. Other mistakes are left to validation.
    """
    return Project(load_model(path), None, overrides, trusts_code=trusts_code)


def project_of_texts(
    path: Path, texts: Mapping[Path, str], overrides: Mapping[str, object], trusts_code: bool
) -> Project:
    """Build a project from the `sources` of a `ProjectSnapshot`, as another process must."""
    model = Model(texts[path], path)
    others = {path, *named_files(model)}
    definitions = [file for file in texts if file not in others and file.suffix != ".py"]
    catalog = project_catalog(definitions, texts.__getitem__)
    return Project(
        model, catalog, overrides, lambda file: texts[file] if file in texts else read_xml(file), trusts_code
    )


def load_model(path: Path) -> Model:
    file = find_model(path)
    return Model(read_xml(file), file)


def project_catalog(files: Iterable[Path], read: Callable[[Path], str] = read_xml) -> Catalog:
    """Return the catalog of a project with these files. It also knows the alerts of rules."""
    alert_fields = {name: FieldDefinition(name, "string") for name in rule_kinds.ALERT_FIELDS}
    return Catalog(files, read, (EventDefinition(name, fields=alert_fields) for name in rule_kinds.ALERT_TYPES))
