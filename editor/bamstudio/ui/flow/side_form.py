"""This module defines the form that stands beside the canvas."""

from PySide6.QtWidgets import QWidget

from bamstudio.ui.forms.view import FormView
from bamstudio.ui.kit import widgets


class SideForm(FormView):
    """This form is too narrow for help beside its fields, so it has that help in their tooltips."""

    def put(self, content: QWidget) -> None:
        for editor in self.form.editors.values() if self.form else ():
            if editor.help.text():
                editor.help.hide()
                editor.control.setToolTip(editor.control.toolTip() or widgets.tooltip(editor.help.text()))
        super().put(content)
