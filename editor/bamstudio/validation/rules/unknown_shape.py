"""A diagram's shape set names a shape that is not in the drawing, or one of the diagram's actions has no shape set to
change. Correct the shape's id, or add a shape set to the action.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.document.text import Span
from bamstudio.errors import did_you_mean, nearest_name, quoted
from bamstudio.model import fields, kinds
from bamstudio.project.formats.svg_drawing import drawing_of, shape_names
from bamstudio.project.loading import Project
from bamstudio.suggestion_budget import within_budget

CODE = "CWMMV5050W"


def check(project: Project) -> Iterator[Finding]:
    for shape_set in project.model.of_kind(kinds.SHAPE_SET):
        shapes = drawing_of(shape_set.owner).shapes
        if missing := next((name for name in shape_names(shape_set) if name not in shapes), None):
            start = shape_set.get(fields.SHAPES).index(missing)
            nearest = nearest_name(missing, within_budget(shapes))
            message = f"The drawing has no shape {quoted(missing)}.{did_you_mean(nearest)}"
            yield Finding(message, shape_set, fields.SHAPES, Span(start, start + len(missing)), nearest=nearest)
    for action in project.model.of_kind(*kinds.ACTIONS):
        if not action.children:
            yield Finding("This action changes no shapes. Add a shape set to it.", action)
