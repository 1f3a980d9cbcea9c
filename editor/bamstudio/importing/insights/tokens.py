"""This module splits IBM's business language into tokens, and gives parsers a cursor over them."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from bamstudio.document.text import Lines
from bamstudio.errors import quoted
from bamstudio.importing.insights.report import NotImportedError, SourceLocation

_TOKEN = re.compile(
    r"""(?P<comment>(?:--|//)[^\r\n]*|/\*(?:.*?\*/|.*))
    |(?P<text>["\u201c](?:[^"\u201c\u201d\\\r\n]|\\[^\r\n])*+["\u201d]?)
    |(?P<name>['\u2018][^'\u2018\u2019\r\n]*+['\u2019])
    |(?P<number>[0-9]++(?:\.[0-9]+)?(?!\w))
    |(?P<word>\w+(?:[-'\u2019]\w+)*)
    |(?P<sign>[<>!]=|[^\s\ufeff\u200b])""",
    re.VERBOSE | re.DOTALL,
)
MAX_NAME_WORDS = 20
"""A name may have at most this many words."""


class TokenKind(StrEnum):
    COMMENT = "comment"
    TEXT = "text"
    NAME = "name"
    NUMBER = "number"
    WORD = "word"
    SIGN = "sign"


class Token(NamedTuple):
    """A token is one word, number, quoted text, sign or comment, with its location in the source."""

    kind: TokenKind
    text: str
    location: SourceLocation
    starts_line: bool


class Name(NamedTuple):
    """A name is the user's word or words for a type, an attribute or an agent, with their location in the source."""

    text: str
    location: SourceLocation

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
    """Return the text of the tokens, joined by spaces."""
    return " ".join(token.text for token in tokens)


class Cursor:
    """A cursor moves through a list of tokens, and matches phrases without regard to case."""

    def __init__(self, tokens: list[Token], location: SourceLocation) -> None:
        """Start at the first token. `location` is used in errors when there are no tokens."""
        self.tokens = tokens
        self.position = 0
        self._words = [token.text.casefold() for token in tokens]
        self._location = location

    @property
    def is_done(self) -> bool:
        return self.position >= len(self.tokens)

    @property
    def token(self) -> Token | None:
        return None if self.is_done else self.tokens[self.position]

    @property
    def location(self) -> SourceLocation:
        return self.tokens[min(self.position, len(self.tokens) - 1)].location if self.tokens else self._location

    def ahead(self, count: int) -> str:
        """Return the next `count` words in folded case, without moving."""
        return " ".join(self._words[self.position : self.position + count])

    def at(self, *phrases: str) -> str:
        """Return the first of the phrases that comes next, or an empty string, without moving."""
        word = self.ahead(1)
        likely = (phrase for phrase in phrases if phrase.startswith(word))
        return next((phrase for phrase in likely if self.ahead(phrase.count(" ") + 1) == phrase), "")

    def take(self, *phrases: str) -> str:
        """Consume and return the first of the phrases that comes next, or return an empty string."""
        phrase = self.at(*phrases)
        self.position += len(phrase.split())
        return phrase

    def take_kind(self, kind: TokenKind) -> str:
        """Consume the next token and return its text if it is of this kind, or else return an empty string."""
        token = self.token
        if token is None or token.kind is not kind:
            return ""
        self.position += 1
        return token.text

    def take_known(self, is_known: Callable[[str], bool]) -> str:
        """Consume and return the longest run of words that `is_known` accepts, in folded case."""
        runs = (self.ahead(count) for count in range(MAX_NAME_WORDS, 0, -1))
        return self.take(next((run for run in runs if is_known(run)), ""))

    def expect(self, *phrases: str) -> str:
        """Consume and return one of the phrases, or raise `NotImportedError`."""
        if phrase := self.take(*phrases):
            return phrase
        raise self.unexpected(quoted(phrases[0]))

    def finish(self) -> None:
        """Raise `NotImportedError` if any token is left."""
        if not self.is_done:
            raise self.unexpected("nothing more")

    def until(self, *phrases: str) -> list[Token]:
        """Consume and return the tokens up to one of the phrases, or up to the end."""
        start = self.position
        while not self.is_done and not self.at(*phrases):
            self.position += 1
        return self.tokens[start : self.position]

    def name(self, *stops: str) -> Name:
        """Consume and return a quoted name, or the words up to one of the `stops`."""
        location, start = self.location, self.position
        if text := " ".join(self.take_kind(TokenKind.NAME)[1:-1].split()):
            return Name(text, location)
        while (token := self.token) and token.kind in (TokenKind.WORD, TokenKind.NUMBER) and not self.at(*stops):
            # After a forgotten full stop, the next statement must not become part of a name.
            if self.position > start and token.starts_line and self.at("a", "an"):
                break
            self.position += 1
            if self.position - start > MAX_NAME_WORDS:
                raise NotImportedError(location, f"A name has more than {MAX_NAME_WORDS} words.")
        if self.position == start:
            raise self.unexpected("a name")
        return Name(wording(self.tokens[start : self.position]), location)

    def unexpected(self, wanted: str) -> NotImportedError:
        """Return the error that says what was expected here and what was found."""
        rest = wording(self.tokens[self.position : self.position + MAX_NAME_WORDS])
        return NotImportedError(self.location, f"Expected {wanted}, but found {quoted(rest) if rest else 'the end'}.")
