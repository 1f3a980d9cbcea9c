"""This module defines the widget that displays the manual's pages."""

from typing import NamedTuple

from PySide6.QtCore import QPoint, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QResizeEvent, QTextCursor, QTextDocument, QTextOption
from PySide6.QtWidgets import QFrame, QTextBrowser, QTextEdit

from bamstudio.ui.kit.theme import code_font, theme
from bamstudio.ui.manual import pages, styling
from bamstudio.ui.manual.search import results_page

_MAX_MARKS = 500


class Visit(NamedTuple):
    """A visit is one entry in the reader's history: a section of a page, or the results of a search."""

    page: str = ""
    """This names a file of the manual, or is the full path of another. If blank, the query's results are shown."""
    anchor: str = ""
    query: str = ""
    """This is the search text, whose words are highlighted on the page."""
    scroll_position: int | None = None
    """This is how far the page was scrolled when the user left it."""


class Reader(QTextBrowser):
    """The reader shows one page of the manual at a time, follows its links, and keeps a history of visits."""

    moved = Signal()

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # The wheel must leave the focus in the form.
        self.setAccessibleName("Page of the manual")
        self._visits: list[Visit] = []
        self._at = -1
        self._page = QTextDocument()
        self._top = 0
        """This is the text position to keep at the top of the view while the page is laid out again."""
        self._refit = QTimer(self, singleShot=True, interval=0)
        self._refit.timeout.connect(self._fit)
        self.verticalScrollBar().valueChanged.connect(self._note_top)
        self.anchorClicked.connect(self._follow)
        theme.changed.connect(self._load_again)

    @property
    def visit(self) -> Visit:
        return self._visits[self._at] if self._visits else Visit()

    def go_to(self, visit: Visit, replaces: bool = False) -> None:
        """Show a visit and add it to the history, in place of the current one if `replaces` is set."""
        if self._visits and (replaces or visit == self.visit._replace(scroll_position=None)):
            self._at -= 1
        elif self._visits:
            self._save_scroll_position()
        self._at += 1
        self._visits[self._at :] = [visit]
        self._load()

    def can_go(self, step: int) -> bool:
        return 0 <= self._at + step < len(self._visits)

    def go(self, step: int) -> None:
        if self.can_go(step):
            self._save_scroll_position()
            self._at += step
            self._load()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._refit.start()
        super().resizeEvent(event)

    def _follow(self, link: QUrl) -> None:
        if link.isRelative():
            query = "" if self.visit.page else self.visit.query
            self.go_to(Visit(link.path() or self.visit.page, link.fragment(), query))
        else:
            QDesktopServices.openUrl(link)

    def _note_top(self) -> None:
        if not self._refit.isActive():
            self._top = self.cursorForPosition(QPoint(0, 0)).position() if self.verticalScrollBar().value() else 0

    def _save_scroll_position(self) -> None:
        self._visits[self._at] = self.visit._replace(scroll_position=self.verticalScrollBar().value())

    def _load_again(self) -> None:
        if self._visits:
            self._save_scroll_position()
            self._load()

    def _load(self) -> None:
        visit = self.visit
        page = _document_for(visit)
        self.setDocument(page)
        self._page = page  # Qt does not own it.
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        start = next((section.position for section in pages.sections(page) if section.anchor == visit.anchor), 0)
        self.setTextCursor(QTextCursor(page.findBlock(start)))
        self._top = start
        self._mark(visit.query.split(), start if visit.anchor else None)
        self._fit()
        if visit.scroll_position is not None:
            self.verticalScrollBar().setValue(visit.scroll_position)
        self.moved.emit()

    def _fit(self) -> None:
        block = self._page.findBlock(self._top)
        styling.fit_pictures(self._page, self.viewport().width(), self.devicePixelRatioF())
        layout = self._page.documentLayout()
        layout.documentSize()  # A long page is otherwise laid out bit by bit, and cannot yet scroll that far.
        top = layout.blockBoundingRect(block).top() if block.position() else 0
        self.verticalScrollBar().setValue(int(top))

    def _mark(self, words: list[str], heading: int | None) -> None:
        """Highlight the words, and the heading too, since a section near the end cannot be scrolled to the top."""
        found: list[QTextCursor] = []
        if heading:
            found.append(line := QTextCursor(self._page.findBlock(heading)))
            line.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
        for word in words:
            match = self._page.find(word)
            while not match.isNull() and len(found) < _MAX_MARKS:
                found.append(match)
                match = self._page.find(word, match)
        self.setExtraSelections([_marked(cursor) for cursor in found])


def _document_for(visit: Visit) -> QTextDocument:
    if visit.page.endswith(".txt"):
        document = QTextDocument((pages.FOLDER / visit.page).read_text("utf-8"))
        document.setDefaultFont(code_font())
        return document
    document = pages.read_page(pages.FOLDER / visit.page) if visit.page else pages.parsed(results_page(visit.query))
    styling.style(document)
    return document


def _marked(text: QTextCursor) -> QTextEdit.ExtraSelection:
    mark = QTextEdit.ExtraSelection()
    mark.cursor = text
    mark.format.setBackground(theme.colour("found"))
    return mark
