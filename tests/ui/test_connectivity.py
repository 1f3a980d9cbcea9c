import pytest
from PySide6.QtWidgets import QApplication

from bamstudio.workspace.new_files import copy_project
from tests.support.messages import classifier, connected, http, receiving, sending, stylesheet
from tests.support.models import definitions


@pytest.fixture
def project(user, tmp_path):
    def open_with(*elements):
        (tmp_path / "events.cbe").write_text(definitions())
        (tmp_path / "open.xsl").write_text(stylesheet())
        (tmp_path / "M.mm").write_text(connected(*elements))
        user.open(tmp_path / "M.mm")
        return tmp_path

    return open_with


def add(user, group, name):
    user.submenu("Add", group, name)
    assert user.session.element.kind.label.casefold() == name.casefold()


def test_a_binding_is_built_in_forms_and_tried_on_a_message(user, project):
    folder = project()
    add(user, "Connectivity", "HTTP Endpoint")
    user.type("Shop")
    assert user.problems == ["CWMMV5067W"]
    add(user, "Connectivity", "Inbound Binding")
    user.type("Orders")
    user.select("Endpoint", "Shop")
    user.click_button("Add classifier")
    user.set("If", "/pay:payment")
    user.click_button("New", user.editor("Transform with"))
    assert (user.mode.tabs.tabText(1), user.session.place.file) == ("XSLT", folder / "orders.xsl")
    assert user.problems == []

    user.press("Ctrl+2")
    mode = user.window.modes.simulate
    user.settle()
    user.click_tab(mode.sources, "Message")
    panel = mode.messages
    for message, words in (("<other/>", "discarded"), ("<other>", "could not be read")):
        user.fill(panel.message, message)
        user.wait(lambda: panel.reading)
        assert words in panel.how.text()
        assert not panel.button.isEnabled()
    user.press("Ctrl+A")
    QApplication.clipboard().setText('<payment xmlns="urn:pay"><id>007</id></payment>')
    user.press("Ctrl+V", "Ctrl+Return")
    user.wait(lambda: mode.alerts.rows)
    assert panel.how.text() == "Classifier 1, '/pay:payment', matched, so orders.xsl ran."
    assert panel.result.toPlainText().startswith("Open, at the clock\n  id: 007\n")
    assert mode.alerts.rows[0].type == "Alert"


def test_bindings_follow_renaming_and_can_be_duplicated_and_deleted(user, project):
    project(http(url="https://example.org"), sending("Alert"))
    for old, label, new in (("Shop", "Id", "Desk"), ("Alert", "Name", "Warning")):
        user.go_to(old)
        user.set(label, new)
    assert user.problems == []
    assert all(each in user.text for each in ('endpoint="Desk"', '<bs:sends eventType="Warning"'))
    user.go_to("Out")
    user.menu("Edit", "Duplicate")
    assert (user.text.count("<bs:sends"), user.problems) == (2, [])
    user.go_to("Desk")
    user.press("Delete")
    assert len(user.problems) == 2


def test_a_stylesheet_is_checked_as_typed_and_follows_the_disk(user, project, tmp_path_factory):
    folder = project(http(), receiving(classifier(transformation="later.xsl")))
    user.go_to("In")
    user.with_file(lambda: user.click_button("Choose…", user.editor("Transform with")), folder / "open.xsl")
    user.click_button("Open", user.editor("Transform with"))
    user.place_cursor('match="/">')
    user.type("<xsl:nothing/>")
    assert user.problems == ["CWMMV5064E"]
    user.go_to("In")
    user.press("Alt+1")
    assert user.editor("Transform with").error_notes.text() == "Line 3: XSLT 1.0 has no <xsl:nothing>."
    user.press("Ctrl+Z")
    assert user.problems == []
    copy = copy_project(user.session.snapshot, user.session.model.folder, tmp_path_factory.mktemp("copy"))
    assert copy.with_name("open.xsl").read_text() == stylesheet()
    (folder / "open.xsl").write_text(stylesheet('<event type="Gone"/>'))
    user.wait(lambda: user.problems == ["CWMMV5064E"])


def test_python_is_started_indented_and_saved(user, project):
    folder = project()
    user.menu("Add", "Python Function")
    user.type("fee")
    user.click_button("New", user.editor("Python file"))
    source = user.mode.source
    user.click(source)
    user.press("Ctrl+End")
    user.type("def small(a):")
    user.press("Return")
    user.type("if a <")
    assert not source.assist.texts
    user.type("1:")
    user.press("Return")
    user.type("return 1")
    user.press("Return", "Tab", "Backspace")
    user.type("return 0")
    user.press("Ctrl+S")
    assert (folder / "fee.py").read_text().endswith("def small(a):\n    if a <1:\n        return 1\n    return 0")
    user.press("Ctrl+Z")
    assert not source.text.endswith("return 0")
    user.settle()
    assert not [each for each in user.session.snapshot.problems if each.file.suffix == ".py"]
