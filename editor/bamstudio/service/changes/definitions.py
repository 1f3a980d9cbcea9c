"""This module hashes how values and rules are defined, so that a store can tell when one has changed."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from hashlib import sha256

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.mentions import mentions_in
from bamstudio.expressions import lexical
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, FieldKind

_WITHOUT_EFFECT = (fields.ID, fields.FORMER_IDS, fields.NAME, fields.DESCRIPTION, fields.SILENCED, fields.IS_HIDDEN)


class Definitions:
    """This class gives what an entry has as the `definition` of an element. No rename changes that."""

    def __init__(self, analysis: Analysis, numbers: Mapping[Element, int]) -> None:
        self._analysis, self._numbers = analysis, numbers
        self._watched: dict[Element, str] = {}

    def of(self, element: Element) -> str:
        if element.kind is kinds.PARAMETER:
            return lexical.to_output(self._analysis.parameters[element])
        if element.kind in rule_kinds.RULES:
            return self._as_watched(element)
        if element.kind not in kinds.VALUES:
            return ""
        return _digest(word for part in element.walk() for word in self._words(part, part.texts, self._numbered))

    def _as_watched(self, element: Element) -> str:
        """Hash what makes a rule, a trigger or an inbound event take notice of something. Limits are left out."""
        if element not in self._watched:
            self._watched[element] = ""  # An inbound event's filter names that event.
            deciding = (rule_kinds.CONDITION, fields.CONDITION, fields.EVENT_TYPE, fields.FILTER)
            own = self._words(element, [field for field in deciding if field in element.texts], self._by_meaning)
            sources = element.of_kind(*rule_kinds.ROLES, *kinds.SOURCES, *kinds.TIMERS)
            of_sources = {_digest(self._words(source, source.texts, self._by_meaning)) for source in sources}
            self._watched[element] = _digest([*own, *sorted(of_sources)])
        return self._watched[element]

    def _numbered(self, element: Element) -> str:
        return f"#{self._numbers[element]}"

    def _by_meaning(self, element: Element) -> str:
        """Name an element by what it is. An event or a trigger that is removed and returns gets a new number."""
        if element.kind in (kinds.INBOUND, kinds.TRIGGER, *rule_kinds.RULES):
            return self._as_watched(element)
        return self.of(element) if element.kind is kinds.PARAMETER else self._numbered(element)

    def _words(self, part: Element, its_fields: Iterable[Field], name_of: Callable[[Element], str]) -> Iterator[str]:
        yield part.kind.tag
        for field in its_fields:
            if field in _WITHOUT_EFFECT or field.kind is FieldKind.VALUE_TYPE:
                continue
            is_naming, written = field.kind in (FieldKind.REFERENCE, FieldKind.EXPRESSION), part.get(field)
            for mention in sorted(mentions_in(part, field) if is_naming else (), key=lambda one: -one.part[0]):
                if isinstance(mention.subject, Element) and mention.subject in self._numbers:
                    start, end = mention.part
                    written = f"{written[:start]}{name_of(mention.subject)}{written[end:]}"
            yield from written.split()


def _digest(words: Iterable[str]) -> str:
    return sha256(ascii(list(words)).encode()).hexdigest()[:12]
