"""Shows one page at a time, follows its links and remembers the way back."""

from typing import NamedTuple

from PySide6.QtCore import QPoint, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QResizeEvent, QTextCursor, QTextDocument, QTextOption
from PySide6.QtWidgets import QFrame, QTextBrowser, QTextEdit

from bamstudio.ui.kit.theme import code_font, theme
from bamstudio.ui.manual import pages, styling
from bamstudio.ui.manual.search import results_page

_MOST_MARKS = 500


class Visit(NamedTuple):
    page: str = ""
    """A file of the manual, or the whole path of another. Without one, the results of the query are shown."""
    anchor: str = ""
    query: str = ""
    """Its words are marked."""
    left_at: int | None = None
    """How far it was scrolled when the reader went elsewhere."""


class Reader(QTextBrowser):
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
        """The position to keep at the top while the text is laid out anew."""
        self._refit = QTimer(self, singleShot=True, interval=0)
        self._refit.timeout.connect(self._fit)
        self.verticalScrollBar().valueChanged.connect(self._note_top)
        self.anchorClicked.connect(self._follow)
        theme.changed.connect(self._load_again)

    @property
    def visit(self) -> Visit:
        return self._visits[self._at] if self._visits else Visit()

    def go_to(self, visit: Visit, replaces: bool = False) -> None:
        if self._visits and (replaces or visit == self.visit._replace(left_at=None)):
            self._at -= 1
        elif self._visits:
            self._keep_place()
        self._at += 1
        self._visits[self._at :] = [visit]
        self._load()

    def can_go(self, step: int) -> bool:
        return 0 <= self._at + step < len(self._visits)

    def go(self, step: int) -> None:
        if self.can_go(step):
            self._keep_place()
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

    def _keep_place(self) -> None:
        self._visits[self._at] = self.visit._replace(left_at=self.verticalScrollBar().value())

    def _load_again(self) -> None:
        if self._visits:
            self._keep_place()
            self._load()

    def _load(self) -> None:
        visit = self.visit
        page = _document_for(visit)
        self.setDocument(page)
        self._page = page  # Qt does not own it.
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        start = next((each.position for each in pages.sections(page) if each.anchor == visit.anchor), 0)
        self.setTextCursor(QTextCursor(page.findBlock(start)))
        self._top = start
        self._mark(visit.query.split(), start if visit.anchor else None)
        self._fit()
        if visit.left_at is not None:
            self.verticalScrollBar().setValue(visit.left_at)
        self.moved.emit()

    def _fit(self) -> None:
        block = self._page.findBlock(self._top)
        styling.fit_pictures(self._page, self.viewport().width(), self.devicePixelRatioF())
        layout = self._page.documentLayout()
        layout.documentSize()  # A long page is otherwise laid out bit by bit, and cannot yet scroll that far.
        top = layout.blockBoundingRect(block).top() if block.position() else 0
        self.verticalScrollBar().setValue(int(top))

    def _mark(self, words: list[str], heading: int | None) -> None:
        """The heading too, since a section near the end of its page cannot be scrolled to the top."""
        found: list[QTextCursor] = []
        if heading:
            found.append(line := QTextCursor(self._page.findBlock(heading)))
            line.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
        for word in words:
            match = self._page.find(word)
            while not match.isNull() and len(found) < _MOST_MARKS:
                found.append(match)
                match = self._page.find(word, match)
        self.setExtraSelections([_marked(each) for each in found])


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
