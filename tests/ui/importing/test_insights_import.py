from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from bamstudio.ui.importing.omissions_dialog import OmissionsDialog


def test_a_solution_is_chosen_imported_and_opened_beside_what_was_left_out(user, tmp_path):
    model = tmp_path / "cars.bmd"
    model.write_text("a car is a car.")

    def answer():
        files = QApplication.activeModalWidget()
        if not isinstance(files, QFileDialog):
            QTimer.singleShot(20, answer)
            return
        files.findChild(QLineEdit, "fileNameEdit").setText(str(model))
        files.accept()

    def go_through(dialog):
        QTimer.singleShot(0, answer)
        user.click_button("Add files…", dialog)
        user.click_button("Import", dialog)
        user.wait(dialog.obstacle.isVisible)
        assert "cars.bmd:1: 'car' inherits from itself" in dialog.obstacle.text()
        model.write_text("a car is a business entity identified by a plate.\na jam is a business situation.")
        user.click_button("Import", dialog)
        user.wait(lambda: dialog.imported)

    user.with_dialog(lambda: user.click_button("From Decision Server Insights…", user.window.welcome), go_through)
    assert user.window.session.model.path == tmp_path / "cars monitor" / "cars_monitor.mm"
    listed = user.window.findChild(OmissionsDialog)
    assert listed.isVisible()
    assert [(each.place.line, "'jam'" in each.reason) for each in listed.table.rows] == [(1, False), (2, True)]
