"""This module pairs the elements that have names: by their former ids, by their ids, and last by their likeness."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from bamstudio.analysis.names import subject_of
from bamstudio.comparison.likeness import Likeness
from bamstudio.comparison.meanings import name_of
from bamstudio.comparison.pairs import Pairs
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind

Pair = tuple[Element, Element]


def has_name(kind: Kind) -> bool:
    return bool(kind.identifier or kind.is_listed)


def matched(old: Element, new: Element) -> Pairs:
    """Return the pairs of two models' named elements.

    Elements that were renamed together name each other, so likeness is first judged as if all the unpaired were the
    same. A guess that does not hold under the resulting pairs is ruled out, and the matching begins again.
    """
    ruled_out: set[Pair] = set()
    while True:
        matcher = _Matcher(old, new, ruled_out)
        likeness = Likeness(old, new, matcher.pairs, is_hopeful=False)
        if not (wrong := {guess for guess in matcher.guesses if not likeness.score(*guess)}):
            return matcher.pairs
        ruled_out |= wrong


class _Matcher:
    """This class makes one attempt at pairing two models."""

    def __init__(self, old: Element, new: Element, ruled_out: set[Pair]) -> None:
        self.pairs = Pairs()
        self.guesses: list[Pair] = []
        self._ruled_out = ruled_out
        self._unsettled: list[tuple[list[Element], list[Element]]] = []
        """These are siblings of one kind, of which both models have some that are not paired yet."""
        self._pair(old, new)
        while guesses := self._guessed(Likeness(old, new, self.pairs, is_hopeful=True)):
            self.guesses += guesses
            for guess in guesses:
                self._pair(*guess)
        for olds, news in list(self._unsettled):  # A diagram goes by the name of its context.
            self._pair_by(olds, news, self._names_now, _names)

    def _pair(self, old: Element, new: Element) -> None:
        self.pairs.add(old, new)
        siblings: dict[Kind, tuple[list[Element], list[Element]]] = defaultdict(lambda: ([], []))
        for side, parent in enumerate((old, new)):
            for child in parent.children:
                if has_name(child.kind):
                    siblings[kinds.DIMENSIONAL_MODEL if child.kind is kinds.DATA_MART_MODEL else child.kind][
                        side
                    ].append(child)
        for kind, (olds, news) in siblings.items():
            if any(element.former_ids for element in (*olds, *news)):
                self._pair_by_history(olds, news)
            self._pair_by(olds, news, self._names_now, _names)
            self._pair_by(olds, news, _names, lambda element: element.former_ids[::-1])
            self._pair_by(olds, news, lambda element: element.former_ids, _names)
            if kind in kinds.FIXED_IDS:
                self._pair_by(olds, news, lambda _: [""], lambda _: [""])
            if self._unpaired(olds) and self._unpaired(news):
                self._unsettled.append((olds, news))

    def _pair_by_history(self, olds: list[Element], news: list[Element]) -> None:
        """Pair elements whose lists of ids continue each other. This goes before ids, which may have changed hands."""

        def whole(element: Element) -> list[tuple[str, ...]]:
            return [(*element.former_ids, element.id)]

        def earlier(element: Element) -> list[tuple[str, ...]]:
            return [tuple(element.former_ids[:count]) for count in range(len(element.former_ids), 0, -1)]

        self._pair_by([element for element in olds if element.former_ids], news, whole, whole)
        self._pair_by(olds, news, whole, earlier)
        self._pair_by(olds, news, whole, whole)
        self._pair_by(olds, news, earlier, whole)

    def _pair_by(
        self,
        olds: list[Element],
        news: list[Element],
        old_keys: Callable[[Element], Iterable[Hashable]],
        new_keys: Callable[[Element], Iterable[Hashable]],
    ) -> None:
        """Pair each new element with the first unpaired old one that has one of its keys."""
        by_key = defaultdict(list)
        for old in self._unpaired(olds):
            for key in old_keys(old):
                by_key[key].append(old)
        for new in self._unpaired(news) if by_key else ():
            if found := self._unpaired(old for key in new_keys(new) for old in by_key.get(key, ())):
                self._pair(found[0], new)

    def _guessed(self, likeness: Likeness) -> list[Pair]:
        """Return the pairs in which each is more like the other than like any third element."""
        guesses = []
        for olds, news in self._unsettled:
            best: dict[Element, tuple[float, Element | None]] = {}
            for old, new in likeness.candidates(self._unpaired(olds), self._unpaired(news)):
                score = 0 if (old, new) in self._ruled_out else likeness.score(old, new)
                for one, other in ((old, new), (new, old)) if score else ():
                    if score >= (highest := best.get(one, (0, None))[0]):
                        best[one] = score, other if score > highest else None
            guesses += [
                (old, chosen) for old in olds if old in best and (chosen := best[old][1]) and best[chosen][1] is old
            ]
        return guesses

    def _names_now(self, old: Element) -> list[str]:
        subject = None if old.kind.identifier else subject_of(old)
        return [(self.pairs.new(subject) or subject).id if subject else name_of(old)]

    def _unpaired(self, elements: Iterable[Element]) -> list[Element]:
        return [element for element in elements if element not in self.pairs]


def _names(element: Element) -> list[str]:
    return [name_of(element)]
