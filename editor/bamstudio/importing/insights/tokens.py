"""The words of IBM's business language, and a cursor over them."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from bamstudio.document.text import Lines
from bamstudio.errors import quoted
from bamstudio.importing.insights.report import NotCarriedError, SourceLocation

_TOKEN = re.compile(
    r"""(?P<comment>(?:--|//)[^\r\n]*|/\*(?:.*?\*/|.*))
    |(?P<text>["\u201c](?:[^"\u201c\u201d\\\r\n]|\\[^\r\n])*+["\u201d]?)
    |(?P<name>['\u2018][^'\u2018\u2019\r\n]*+['\u2019])
    |(?P<number>[0-9]++(?:\.[0-9]+)?(?!\w))
    |(?P<word>\w+(?:[-'\u2019]\w+)*)
    |(?P<sign>[<>!]=|[^\s\ufeff\u200b])""",
    re.VERBOSE | re.DOTALL,
)
LONGEST_NAME = 20
"""In words."""


class TokenKind(StrEnum):
    COMMENT = "comment"
    TEXT = "text"
    NAME = "name"
    NUMBER = "number"
    WORD = "word"
    SIGN = "sign"


class Token(NamedTuple):
    sort: TokenKind
    text: str
    place: SourceLocation
    starts_line: bool


class Name(NamedTuple):
    text: str
    place: SourceLocation

    @property
    def key(self) -> str:
        return self.text.casefold()

    def __str__(self) -> str:
        return quoted(self.text)


def tokens_in(text: str, file: Path, first_line: int = 1) -> Iterator[Token]:
    text = unicodedata.normalize("NFC", text)
    lines, previous = Lines(text), 0
    for found in _TOKEN.finditer(text):
        line = lines.position(found.start())[0] + first_line - 1
        yield Token(TokenKind(found.lastgroup or ""), found[0], SourceLocation(file, line), line != previous)
        previous = line


def wording(tokens: list[Token]) -> str:
    return " ".join(token.text for token in tokens)


class Cursor:
    def __init__(self, tokens: list[Token], place: SourceLocation) -> None:
        """`place` serves when there are no tokens."""
        self.tokens = tokens
        self.position = 0
        self._words = [token.text.casefold() for token in tokens]
        self._place = place

    @property
    def is_done(self) -> bool:
        return self.position >= len(self.tokens)

    @property
    def token(self) -> Token | None:
        return None if self.is_done else self.tokens[self.position]

    @property
    def place(self) -> SourceLocation:
        return self.tokens[min(self.position, len(self.tokens) - 1)].place if self.tokens else self._place

    def ahead(self, count: int) -> str:
        return " ".join(self._words[self.position : self.position + count])

    def at(self, *phrases: str) -> str:
        """The first of the phrases that comes next, or nothing."""
        word = self.ahead(1)
        likely = (phrase for phrase in phrases if phrase.startswith(word))
        return next((phrase for phrase in likely if self.ahead(phrase.count(" ") + 1) == phrase), "")

    def take(self, *phrases: str) -> str:
        phrase = self.at(*phrases)
        self.position += len(phrase.split())
        return phrase

    def take_sort(self, sort: TokenKind) -> str:
        token = self.token
        if token is None or token.sort is not sort:
            return ""
        self.position += 1
        return token.text

    def take_known(self, is_known: Callable[[str], bool]) -> str:
        """The longest run of words that is known, in folded case."""
        runs = (self.ahead(count) for count in range(LONGEST_NAME, 0, -1))
        return self.take(next((run for run in runs if is_known(run)), ""))

    def expect(self, *phrases: str) -> str:
        if phrase := self.take(*phrases):
            return phrase
        raise self.unexpected(quoted(phrases[0]))

    def finish(self) -> None:
        if not self.is_done:
            raise self.unexpected("nothing more")

    def until(self, *phrases: str) -> list[Token]:
        start = self.position
        while not self.is_done and not self.at(*phrases):
            self.position += 1
        return self.tokens[start : self.position]

    def name(self, *stops: str) -> Name:
        place, start = self.place, self.position
        if text := " ".join(self.take_sort(TokenKind.NAME)[1:-1].split()):
            return Name(text, place)
        while (token := self.token) and token.sort in (TokenKind.WORD, TokenKind.NUMBER) and not self.at(*stops):
            # After a forgotten full stop, the next statement must not become part of a name.
            if self.position > start and token.starts_line and self.at("a", "an"):
                break
            self.position += 1
            if self.position - start > LONGEST_NAME:
                raise NotCarriedError(place, f"A name has more than {LONGEST_NAME} words.")
        if self.position == start:
            raise self.unexpected("a name")
        return Name(wording(self.tokens[start : self.position]), place)

    def unexpected(self, wanted: str) -> NotCarriedError:
        rest = wording(self.tokens[self.position : self.position + LONGEST_NAME])
        return NotCarriedError(self.place, f"Expected {wanted}, but found {quoted(rest) if rest else 'the end'}.")
