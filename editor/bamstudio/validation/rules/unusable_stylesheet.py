"""A stylesheet of an inbound binding cannot be used. Its file is missing, is not valid XSLT 1.0, tries to read or write
other files, or produces an event type or a field that is not defined. Correct the file name or the stylesheet as the
message says.
"""

from collections.abc import Iterator
from pathlib import Path

from bamstudio.analysis.binding_links import known_types
from bamstudio.analysis.findings import Finding
from bamstudio.connectivity.classifiers.stylesheets import compiled_stylesheet
from bamstudio.connectivity.classifiers.xml_view import ANY_FIELD
from bamstudio.document.wellformed import parse_xml
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.readers.messages import key_like
from bamstudio.model import connectivity_kinds as declared
from bamstudio.project.folders import located_file
from bamstudio.project.loading import Project
from bamstudio.suggestion_budget import within_budget

CODE = "CWMMV5064E"


def check(project: Project) -> Iterator[Finding | InputError]:
    files: dict[Path, None] = {}
    for element in project.model.of_kind(declared.INBOUND_BINDING, declared.CLASSIFIER):
        field = declared.TRANSFORMATION if element.kind is declared.CLASSIFIER else declared.DEFAULT_TRANSFORMATION
        if not (location := element.get(field).strip()):
            continue
        file = located_file(element, field)
        if file.suffix.lower() not in field.suffixes:
            yield Finding(f"The name of a stylesheet ends in {' or '.join(field.suffixes)}.", element, field)
        elif not file.is_file():
            yield Finding(
                f"There is no file {quoted(location)}. The path counts from the model's folder.", element, field
            )
        else:
            files[file] = None
    for file in files:
        try:
            compiled_stylesheet(project.read(file), file)
        except InputError as error:
            yield error
        else:
            yield from () if project.catalog.has_unreadable_file else _unknown_names(file, project)


def _unknown_names(file: Path, project: Project) -> Iterator[InputError]:
    """Yield an error for each unknown event type or field written literally. Computed names are checked at run time."""
    known = known_types(project.analysis)
    for event in parse_xml(project.read(file), file).iter("event"):
        name = event.get("type", "").strip()
        if name and "{" not in name and name not in known:
            message = f"The event type {quoted(name)} is not found.{suggestion(name, within_budget(known))}"
            yield InputError(message, file, event.sourceline)
        elif (definition := project.catalog.find(name)) and definition.fields:
            for child in event.iterchildren("{}*"):
                tag = str(child.tag)
                if tag != ANY_FIELD and key_like(definition.fields, tag) is None:
                    message = f"{name} has no field {quoted(tag)}.{suggestion(tag, within_budget(definition.fields))}"
                    yield InputError(message, file, child.sourceline)
