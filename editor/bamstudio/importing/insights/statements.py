"""This module parses the definitions and statements of a business model."""

from itertools import groupby

from bamstudio.errors import quoted
from bamstudio.importing.insights.descriptors import bulleted, read_binding
from bamstudio.importing.insights.report import ImportReport, NotImportedError
from bamstudio.importing.insights.solution import (
    Attribute,
    Declaration,
    Derivation,
    EventRoute,
    Initialization,
    Solution,
)
from bamstudio.importing.insights.tokens import Cursor, Name, Token, TokenKind, wording

ENUMERATION = "enumeration"
_ONE, _MANY = ("a", "an"), ("some", "several different", "several")
_ARTICLES = _ONE + _MANY
_VERBS = ("is", "has", "can be")
_STAMPED = ("time-stamped by", "time stamped by", "timestamped by")
_CLAUSES = ("identified by", *_STAMPED, "related to")
_NAME_ENDS = (
    *_VERBS,
    *_CLAUSES,
    *(f"{conjunction} {after}" for conjunction in ("with", "and") for after in _ARTICLES),
    *(f"and {after}" for after in (*_VERBS, *_CLAUSES, "with")),
    *("named", "that is", "that are", "used as"),
)
_UNCHECKED_FACETS = ("mandatory", "required", "unique", "read-only", "read only")


def read_statements(tokens: list[Token], solution: Solution, report: ImportReport) -> None:
    """Parse the statements of a business model, and add what they declare to the solution."""
    for is_full_stop, run in groupby(tokens, lambda token: token.text == "."):
        if not is_full_stop:
            words = list(run)
            report.count(words[0].location)
            last = words[-1].location.line
            with report.attempt(f"The rest of the statement, which ends on line {last}, is left out."):
                _Statement(Cursor(words, words[0].location), solution, report).read()


class _Statement:
    """This parser reads one statement, up to its full stop, into the solution."""

    def __init__(self, cursor: Cursor, solution: Solution, report: ImportReport) -> None:
        self._cursor = cursor
        self._solution = solution
        self._report = report

    def read(self) -> None:
        cursor = self._cursor
        if cursor.expect(*_ONE, "the") == "the":
            self._derivation()
            return
        subject = cursor.name(*_VERBS)
        if cursor.take("is initialized from", "is initialised from"):
            self._initialization(subject)
        elif cursor.take("is enriched"):
            self._report.note(
                subject.location, f"The enrichment of {subject} is left out. A reference table can do it."
            )
        elif cursor.take("can be one of"):
            self._enumeration(subject)
        elif cursor.take("is a", "is an"):
            parent = cursor.name(*_NAME_ENDS)
            self._solution.declarations.append(Declaration(subject, parent))
            if parent.key != "data provider":
                self._clauses(subject)
        elif cursor.is_done:
            raise cursor.unexpected("'is', 'has' or 'can be'")
        else:
            self._clauses(subject)

    def _clauses(self, owner: Name) -> None:
        cursor = self._cursor
        while not cursor.is_done:
            cursor.take(", and", ",", "and")
            cursor.take("is")
            if cursor.take("identified by"):
                self._attribute(owner).is_identifier = True
            elif cursor.take(*_STAMPED):
                self._attribute(owner).is_timestamp = True
            elif cursor.take("related to"):
                for attribute in self._attributes(owner):
                    attribute.is_relationship = True
            elif cursor.take("with", "has"):
                cursor.take(":")
                self._attributes(owner)
            elif cursor.take("can be"):
                self._adjectives(owner)
            else:
                raise cursor.unexpected("'has', 'with', 'related to' or a full stop")

    def _attributes(self, owner: Name) -> list[Attribute]:
        cursor, attributes = self._cursor, [self._attribute(owner)]
        while conjunction := cursor.take(", and", ",", "and"):
            if not cursor.at(*_ARTICLES):
                cursor.position -= len(conjunction.split())
                break
            attributes.append(self._attribute(owner))
        return attributes

    def _attribute(self, owner: Name) -> Attribute:
        cursor = self._cursor
        article = cursor.expect(*_ARTICLES, "the")
        attribute = Attribute(cursor.name(*_NAME_ENDS), repeats=article in _MANY)
        while self._qualify(attribute):
            pass
        self._solution.attributes.append((owner, attribute))
        return attribute

    def _qualify(self, attribute: Attribute) -> bool:
        cursor = self._cursor
        if cursor.take("named", ", named"):
            cursor.take("the", *_ARTICLES)
            attribute.type, attribute.name = attribute.type or attribute.name, cursor.name(*_NAME_ENDS)
        elif cursor.take("that is", "that are"):
            cursor.take(*_ARTICLES)
            location = cursor.location
            attribute.type = Name(cursor.take("date & time") or cursor.name(*_NAME_ENDS).text, location)
        elif cursor.take("used as", ", used as"):
            use = cursor.name(*_NAME_ENDS)
            self._report.note(use.location, f"The use of {attribute.name} as {use.text} is left out.")
        elif opening := cursor.take("(", "["):
            closing = ")" if opening == "(" else "]"
            while True:
                self._facet(attribute, cursor.until(",", closing), may_be_type=opening == "(")
                if cursor.expect(closing, ",") == closing:
                    break
        else:
            return False
        return True

    def _facet(self, attribute: Attribute, words: list[Token], may_be_type: bool) -> None:
        facet, text = Cursor(words, self._cursor.location), wording(words).casefold()
        if text in ("", "optional"):
            return
        if text.endswith(" by default"):
            sign_and_value = words[:-2]
            is_text = sign_and_value[0].kind is TokenKind.TEXT
            written = wording(sign_and_value)
            attribute.default = written[1:-1] if is_text else written.replace("- ", "-")
        elif text in _UNCHECKED_FACETS or not may_be_type or attribute.type:
            self._report.note(facet.location, f"The facet {quoted(text)} of {attribute.name} is not enforced.")
        else:
            attribute.repeats |= facet.take(*_ARTICLES) in _MANY
            attribute.type = Name(wording(words[facet.position :]), facet.location)

    def _adjectives(self, owner: Name) -> None:
        cursor = self._cursor
        while True:
            cursor.take(*_ONE)
            name = cursor.name(*_NAME_ENDS, "and", "or")
            attribute = Attribute(name, Name("boolean", name.location))
            while self._qualify(attribute):
                pass
            self._solution.attributes.append((owner, attribute))
            if cursor.at(*(f"{conjunction} {verb}" for conjunction in (",", "and") for verb in _VERBS)):
                return
            if not cursor.take(", and", ",", "and", "or"):
                return

    def _enumeration(self, name: Name) -> None:
        cursor, declaration = self._cursor, Declaration(name, Name(ENUMERATION, name.location))
        self._solution.declarations.append(declaration)
        cursor.take(":")
        while not cursor.is_done:
            declaration.values.append(cursor.take_kind(TokenKind.TEXT)[1:-1] or cursor.name().text)
            if not cursor.is_done:
                cursor.expect(",")

    def _initialization(self, entity: Name) -> None:
        cursor = self._cursor
        cursor.expect(*_ONE)
        route = EventRoute(cursor.name("where"))
        cursor.take(",")
        cursor.expect("where")
        read_binding(Cursor(cursor.until(":"), cursor.location), route)
        cursor.take(":")
        actions = bulleted(cursor.until())
        self._solution.initializations.append(Initialization(entity, route, actions))

    def _derivation(self) -> None:
        cursor = self._cursor
        attribute = cursor.name("of a", "of an")
        cursor.expect("of a", "of an")
        entity = cursor.name("is")
        if cursor.take("is aggregated"):
            raise NotImportedError(
                attribute.location, f"{attribute} is an aggregate: bs:recent-* functions can give it."
            )
        cursor.expect("is")
        self._solution.derivations.append(Derivation(attribute, entity, cursor.until()))
