"""This module drafts tests for the facts that a search has found: one for each notable fact, and a few for the rest."""

from collections.abc import Container
from datetime import timedelta
from itertools import takewhile

from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.scenarios.coverage import MATCHES, CoverageItem
from bamstudio.scenarios.generation.drafts import Draft
from bamstudio.scenarios.generation.names import Names
from bamstudio.scenarios.search.explorer import Explorer
from bamstudio.scenarios.search.facts import Fact, FactKind, Trial, Wanted
from bamstudio.scenarios.search.moves import SECOND, tidied
from bamstudio.scenarios.search.observations import Observer

_MOST_DRAFTS, _STEPS = 100, 250_000
_LONGEST_TOUR = 14
_TRIES_FOR_A_TOUR = 150


class Drafter:
    """A drafter turns the trials of an explorer into short, named drafts."""

    def __init__(self, explorer: Explorer, observer: Observer) -> None:
        self._explorer, self._observer = explorer, observer
        self.names = Names(explorer.project)
        self.is_cut_short = False

    def for_all_facts(self, covered: Container[CoverageItem]) -> list[Draft]:
        """Return drafts that together have all facts worth a test, the most notable first.

        In a large model the budget ends before that, and elements with outcomes that are not `covered` go first.
        """
        best = self._explorer.best
        worthy = {fact: trial.facts[fact] for fact, trial in best.items() if _is_worth_a_test(fact, trial)}
        unmatched = [fact for fact in worthy if _is_ignored_for_no_match(fact)]
        notable = sorted((fact for fact in worthy if _rank(fact) and fact not in unmatched), key=_rank)
        if len(notable) > _MOST_DRAFTS:
            outcomes = self._explorer.trials.outcomes
            untested = {element.owner for item, element in outcomes.items() if item not in covered}
            notable.sort(key=lambda fact: fact.element.owner not in untested)
        drafts: list[Draft] = []
        end = self._explorer.trials.work + _STEPS
        for fact in takewhile(lambda _: self._has_room(drafts, end), notable):
            is_own = fact.kind in (FactKind.NEAR_LIMIT, FactKind.RUNS_OUT) or fact.element.kind in rule_kinds.RULES
            if is_own or not _hand_over({fact: worthy[fact]}, drafts):
                drafts.append(self.for_fact(fact))
        drafts += self._for_no_match(unmatched)
        rest = {fact: distance for fact, distance in worthy.items() if not _hand_over({fact: distance}, drafts)}
        while rest and self._has_room(drafts, end):
            drafts.append(tour := self._tour(rest))
            rest = {fact: distance for fact, distance in rest.items() if fact not in tour.wanted}
        return drafts

    def _has_room(self, drafts: list[Draft], end: float) -> bool:
        self.is_cut_short = len(drafts) >= _MOST_DRAFTS or self._explorer.trials.work > end
        return not self.is_cut_short

    def for_fact(self, fact: Fact) -> Draft:
        explorer = self._explorer
        wanted = {fact: explorer.best[fact].facts[fact]}
        trial = explorer.simplest(explorer.best[fact], wanted)
        if fact.kind is not FactKind.NEAR_LIMIT:
            trial = self._up_to_the_second(trial, wanted)
        name = self.names.of_fact(fact, trial, self._observer.observed(trial.moves))
        is_of_limit = fact.kind in (FactKind.NEAR_LIMIT, FactKind.RUNS_OUT)
        return Draft(name, trial, [fact.element.owner], wanted, is_of_limit=is_of_limit)

    def _up_to_the_second(self, trial: Trial, wanted: Wanted) -> Trial:
        """If a last wait brings the facts about, stop it a second before they happen, and then add that second."""
        *first, last = trial.moves or (None,)
        if not isinstance(last, timedelta):
            return trial
        before, too_short, enough = trial.moves[: len(first)], 0, -(-last // SECOND)
        while enough - too_short > 1:
            middle = (too_short + enough) // 2
            has = self._explorer.trials.run((*before, middle * SECOND)).has(wanted)
            too_short, enough = (too_short, middle) if has else (middle, enough)
        split = self._explorer.trials.run((*tidied((*before, too_short * SECOND)), SECOND))
        return split if split.has(wanted) else trial

    def _for_no_match(self, facts: list[Fact]) -> list[Draft]:
        """Return one draft for the events that find no instance. It then creates one, which shows no trace of them."""
        explorer, wanted = self._explorer, dict.fromkeys(facts, 0.0)
        alone = [explorer.simplest(explorer.best[fact], {fact: 0}).moves for fact in facts]
        moves = tuple(dict.fromkeys(move for own in alone if len(own) == 1 for move in own))
        roots = [
            event for event in explorer.messages.inbound if event.context and event in event.context.creating_events
        ]
        created = (Fact(FactKind.HAPPENS, event) for event in roots[:1])
        openings = [
            explorer.simplest(explorer.best[fact], {fact: 0}).moves for fact in created if fact in explorer.best
        ]
        trial = explorer.run((*moves, *(move for opening in openings for move in opening)))
        wanted = {fact: 0 for fact in wanted if fact in trial.facts}
        if not wanted or trial.undone:
            return []
        subjects = [fact.element for fact in wanted]
        return [Draft("an event that matches no instance is ignored", trial, subjects, wanted, is_of_limit=True)]

    def _tour(self, missing: Wanted) -> Draft:
        """Return a draft with as many of the missing facts as fit into a test that is still easy to follow."""
        explorer, random = self._explorer, self._explorer.random

        def gained(trial: Trial) -> Wanted:
            return {
                fact: distance for fact, distance in missing.items() if trial.facts.get(fact, distance + 1) <= distance
            }

        sources = list(dict.fromkeys(explorer.best[fact] for fact in missing))
        tour = max(sources, key=lambda trial: (not trial.undone, len(trial.moves) <= _LONGEST_TOUR, len(gained(trial))))
        tour = explorer.simplest(tour, gained(tour))
        for _ in range(_TRIES_FOR_A_TOUR):
            has = gained(tour)
            if len(has) == len(missing) or len(tour.moves) >= _LONGEST_TOUR:
                break
            other = explorer.best[random.choice([fact for fact in missing if fact not in has])]
            joined = tidied((*tour.moves, *other.moves[random.randrange(len(other.moves) or 1) :]))
            trial = explorer.run(joined if random.random() < 0.6 else explorer.variations.varied(tour, other))
            if len(gained(trial)) > len(has) and trial.undone <= tour.undone and len(trial.moves) <= _LONGEST_TOUR + 4:
                tour = trial
        tour = explorer.simplest(tour, gained(tour))
        return Draft(self.names.of_tour(gained(tour), self._observer.observed(tour.moves)), tour, [], gained(tour))


def _hand_over(wanted: Wanted, drafts: list[Draft]) -> bool:
    """Make the first draft that has some facts answer for them, and tell whether there is one."""
    draft = next((draft for draft in drafts if draft.trial.has(wanted)), None)
    if draft:
        draft.wanted.update(wanted)
    return draft is not None


def _is_worth_a_test(fact: Fact, trial: Trial) -> bool:
    """Tell whether to test a fact. Only coverage is worth a test that expects a transaction to fail."""
    if fact.kind is FactKind.NEAR_LIMIT and fact.detail[0].is_divisor:
        return False
    return fact.kind is FactKind.OUTCOME or (fact.kind is not FactKind.FAILS and not trial.undone)


def _is_ignored_for_no_match(fact: Fact) -> bool:
    is_no_match = fact.kind is FactKind.OUTCOME and fact.detail == MATCHES[fields.NO_MATCH]
    return is_no_match and fact.element.choice(fields.NO_MATCH) == "ignore"


def _rank(fact: Fact) -> tuple[int, ...]:
    """Return the place of a fact's own test in the file, or nothing if the fact needs no test of its own."""
    element = fact.element
    if fact.kind is FactKind.NEAR_LIMIT:
        limit, side = fact.detail
        return (1, element.node.start, 0, side) if side in limit.sides else ()
    if fact.kind is FactKind.RUNS_OUT or (fact.kind is FactKind.OUTCOME and element.kind in rule_kinds.RULES):
        return 1, element.node.start, -1 if fact.kind is FactKind.RUNS_OUT else 1
    if fact.kind is FactKind.HAPPENS and element.kind is kinds.OUTBOUND:
        return 2, element.node.start
    if fact.kind is FactKind.HAPPENS and element.flag(fields.TERMINATES):
        return 3, element.node.start
    policies = (policy for policy, words in MATCHES.items() if fact.kind is FactKind.OUTCOME and fact.detail == words)
    is_unusual = any(element.choice(policy) not in ("createNewContext", "deliverEvent") for policy in policies)
    return (4, element.node.start) if is_unusual else ()
