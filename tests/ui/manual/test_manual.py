from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from bamstudio.model import definition_kinds, kinds
from bamstudio.model.metamodel import Group
from bamstudio.ui.actions import help as help_commands
from bamstudio.ui.manual import pages, topics
from bamstudio.ui.menus import help as help_menu
from bamstudio.validation.validator import all_rules
from tests.support.folders import ROOT
from tests.support.manual import DOCS, PAGES


def links_of(page):
    document = pages.read_page(page)
    for block in pages.blocks(document):
        for run in block.textFormats():
            if target := run.format.anchorHref() or run.format.toImageFormat().name():
                yield target


def kinds_with_a_form():
    found, waiting = set(), [kinds.MONITOR, definition_kinds.DEFINITIONS]
    while waiting:
        if (kind := waiting.pop()) not in found:
            found.add(kind)
            waiting += [each for member in kind.members if isinstance(member, Group) for each in member.kinds]
    return {kind for kind in found if kind.is_listed}


def click_link(reader, words):
    found = reader.document().find(words)
    found.setPosition(found.selectionStart() + 1)
    reader.setTextCursor(found)
    QTest.mouseClick(reader.viewport(), Qt.MouseButton.LeftButton, pos=reader.cursorRect(found).center())
    QApplication.processEvents()


def top_line(reader):
    QApplication.processEvents()
    return reader.cursorForPosition(QPoint(30, 8)).block().text()


def test_every_link_form_and_problem_leads_somewhere(qapp):
    assert set(topics.OF_KIND) == kinds_with_a_form()
    wanted = [topics.TUTORIAL, topics.KEYS, topics.FLOW, topics.PROBLEMS, topics.EXPRESSIONS]
    wanted += [*topics.OF_KIND.values(), *topics.OF_MODE.values(), *topics.OF_FILE_ENDING.values()]
    wanted += [topics.of_problem(rule.CODE) for rule in all_rules()]
    links = [(DOCS / pages.CONTENTS, each) for each in wanted]
    links += [(page, each) for page in PAGES for each in links_of(page) if "://" not in each]
    anchors = {page: ["", *(each.anchor for each in pages.sections(pages.read_page(page)))] for page in PAGES}

    def leads_somewhere(page, link):
        name, _, anchor = link.partition("#")
        target = (page.parent / name).resolve() if name else page
        is_shipped = page.parent == ROOT or target.is_relative_to(DOCS)
        return target.is_file() and is_shipped and anchor in anchors.get(target, [""])

    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []
    assert {link.removeprefix("docs/") for _, link in links if link.endswith((".png", ".svg"))} == {
        f"images/{each.name}" for each in DOCS.glob("images/*")
    }


def test_the_contents_list_every_page_and_so_does_the_readme(qapp):
    contents = DOCS / pages.CONTENTS
    assert sorted(links_of(contents)) == sorted(each.name for each in DOCS.glob("*.md") if each != contents)
    text = contents.read_text("utf-8")
    assert text[text.index("### ") :].replace("](", "](docs/") in (ROOT / "README.md").read_text("utf-8")


def test_f1_explains_what_is_at_hand_and_leaves_the_focus_there(user, example):
    user.press("F1")
    pane = user.window.help.pane
    assert pane.topic == "contents.md"
    user.click_button("Close the manual")
    user.open(example)
    user.go_to("cash is low")
    user.enter("Condition")
    user.type(" +")
    user.settle()
    seen = []
    for _ in range(3):
        user.press("F1")
        seen.append(pane.topic)
    assert seen == ["problem-codes.md#cwmmv5006e", "elements.md#triggers", "expressions.md"]
    assert user.editor("Condition").hasFocus()
    assert user.window.top_bar.run_button.isVisible()
    user.press("Ctrl+Z", "Alt+3")
    user.settle()
    user.press("F1")
    assert pane.topic == "canvas.md"
    user.go_to("alerts")
    user.press("F1")
    assert pane.topic == "scenarios.md"
    for position, page in enumerate(("simulator", "dashboard", "scenarios", "service-mode"), 2):
        user.press(f"Ctrl+{position}", "F1")
        assert pane.topic == f"{page}.md"


def test_search_follow_links_copy_and_go_back(user, example):
    user.open(example)
    user.press("Shift+F1")
    pane = user.window.help.pane
    reader = pane.reader
    user.type("[*<b>")
    assert top_line(reader) == "Nothing found"
    user.fill(pane.query, "accumulating stopwatches")
    user.press("Return", "Return")
    assert pane.topic.endswith(".md#stopwatches")
    assert "accumulating" in [each.cursor.selectedText().lower() for each in reader.extraSelections()]

    user.click_button("Contents")
    click_link(reader, "How a model runs")
    click_link(reader, "priority")
    assert pane.topic == "agents.md#order"
    user.press("Alt+Left")
    assert pane.topic == "runtime.md"
    assert reader.viewport().rect().contains(reader.cursorRect(reader.document().find("priority")))

    pane.open("runtime.md#triggers")
    assert top_line(reader) == "Triggers"
    user.menu("View", "Dark Theme")
    assert top_line(reader) == "Triggers"
    reader.moveCursor(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
    user.press("Ctrl+C", "Esc")
    assert QApplication.clipboard().text() == "Triggers"
    assert not pane.isVisible()


def test_no_page_is_wider_than_the_pane(user):
    pane = user.window.help.pane
    for page in DOCS.glob("*.md"):
        pane.open(page.name)
        QApplication.processEvents()
        assert pane.reader.horizontalScrollBar().maximum() == 0, page.name


def test_notices_are_offered_only_where_there_are_some(open_window, tmp_path, monkeypatch):
    notices = tmp_path / "THIRD-PARTY-NOTICES.txt"
    for module in (help_menu, help_commands):
        monkeypatch.setattr(module, "NOTICES", notices)
    assert not any("Notices" in each.name for each in open_window().window.commands.actions)
    notices.write_text("# Qt <b>© its authors</b>", "utf-8")
    user = open_window()
    user.menu("Help", "Third-Party Notices")
    assert user.window.help.pane.reader.toPlainText() == "# Qt <b>© its authors</b>"


def test_the_manual_leaves_room_for_the_work_on_a_laptop(user, example):
    user.window.showNormal()
    user.window.resize(1366, 740)
    user.open(example)
    user.go_to("cash is low")
    user.set("Name", "cash is running very low")
    user.settle()
    user.press("F1")
    tabs = user.mode.tabs.tabBar()
    user.wait(lambda: user.window.help.pane.isVisible() and tabs.width() >= tabs.sizeHint().width())
    user.press("Ctrl+2")
    user.settle()
    user.send("Refilled", machine="A", cash=1)
    simulator = user.window.modes.simulate
    user.click_row(simulator.events, 0)
    user.settle()
    assert simulator.inspector.values.horizontalScrollBar().maximum() == 0
    assert simulator.advancing.line.isVisible()
    for keys, name in (("Ctrl+2", "Save as a test…"), ("Ctrl+3", "Save as a report…")):
        user.press(keys)
        assert any(each.text() == name and each.isVisible() for each in user.window.findChildren(QPushButton))
    assert user.window.width() == 1366
