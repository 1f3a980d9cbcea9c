"""This module maps each kind of field to its editor."""

from collections.abc import Callable

from bamstudio.model.metamodel import FieldKind
from bamstudio.ui.forms.accessors import FieldAccessor
from bamstudio.ui.forms.choice_editors import ChoiceEditor, FlagEditor, WeekdaysEditor
from bamstudio.ui.forms.drawing_editors import ColourEditor, DrawingEditor, ShapesEditor
from bamstudio.ui.forms.editor import Editor
from bamstudio.ui.forms.expression_editor import ExpressionEditor
from bamstudio.ui.forms.file_editor import FileEditor
from bamstudio.ui.forms.place_editors import PlaceEditor
from bamstudio.ui.forms.text_editors import IdentifierEditor, ProseEditor, TextEditor, WholeNumberEditor, ZoneEditor
from bamstudio.ui.session import Session

EDITORS: dict[FieldKind, Callable[[Session, FieldAccessor], Editor]] = {
    FieldKind.TEXT: TextEditor,
    FieldKind.IDENTIFIER: IdentifierEditor,
    FieldKind.PROSE: ProseEditor,
    FieldKind.FLAG: FlagEditor,
    FieldKind.WHOLE_NUMBER: WholeNumberEditor,
    FieldKind.CHOICE: ChoiceEditor,
    FieldKind.VALUE_TYPE: ChoiceEditor,
    FieldKind.EVENT_TYPE: ChoiceEditor,
    FieldKind.SCHEMA_TYPE: ChoiceEditor,
    FieldKind.REFERENCE: ChoiceEditor,
    FieldKind.EXPRESSION: ExpressionEditor,
    FieldKind.COLOUR: ColourEditor,
    FieldKind.DRAWING: DrawingEditor,
    FieldKind.SHAPES: ShapesEditor,
    FieldKind.WEEKDAYS: WeekdaysEditor,
    FieldKind.TIME_ZONE: ZoneEditor,
    FieldKind.COUNTRY: PlaceEditor,
    FieldKind.REGION: PlaceEditor,
    FieldKind.FILE: FileEditor,
    FieldKind.PYTHON_NAME: ChoiceEditor,
}
