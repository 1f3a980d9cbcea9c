"""A diagram has no drawing, or its drawing cannot be read. Choose an SVG file for the diagram, or put the SVG inside
its `svgDocument` element.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.errors import InputError
from bamstudio.model import fields, kinds
from bamstudio.project.formats.svg_drawing import drawing_of
from bamstudio.project.loading import Project

CODE = "CWMMV5049E"


def check(project: Project) -> Iterator[Finding]:
    for visualization in project.model.of_kind(kinds.VISUALIZATION):
        try:
            drawing_of(visualization)
        except InputError as error:
            place = f" (line {error.line} of the drawing)" if error.line else ""
            yield Finding(error.message + place, visualization, fields.DRAWING)
