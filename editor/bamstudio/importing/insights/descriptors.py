"""This module parses agent descriptors (.adsc files)."""

import re

from bamstudio.importing.insights.report import ImportReport, NotImportedError, SourceLocation
from bamstudio.importing.insights.solution import AgentDescriptor, EventRoute, Solution
from bamstudio.importing.insights.tokens import Cursor, Token, TokenKind, wording

PRIORITIES = {"low": 1, "medium": 5, "high": 10}
_HORIZON = ("with a horizon of", "with an horizon of", "with a time horizon of", "whose horizon is")
_CLAUSES = ("when", "where", *_HORIZON)
_CLAUSE_STARTS = (*_CLAUSES, *(f", {clause}" for clause in _CLAUSES))
_OPERAND_STARTS = ("the", "this", "it", "not", "all", "any", "none")


def read_descriptor(tokens: list[Token], start: SourceLocation, solution: Solution, report: ImportReport) -> None:
    """Parse one agent descriptor, and add its agent to the solution."""
    with report.attempt("The agent is left out."):
        cursor = Cursor(_trimmed(tokens), start)
        agent, horizon = _heading(cursor, report)
        solution.agents.append(agent)
        report.note(agent.name.location, f"The rules or Java code of the agent {agent.name} are not imported.")
        for words in bulleted(cursor.until()):
            with report.attempt("The subscription is left out."):
                agent.routes.append(_route(Cursor(words, start), horizon))


def read_binding(cursor: Cursor, route: EventRoute) -> None:
    """Parse the clause after `where`, and store its entity and key in the route."""
    cursor.take("this", "the")
    route.entity = cursor.name("comes from")
    cursor.expect("comes from")
    route.key = _trimmed(cursor.until())


def bulleted(tokens: list[Token]) -> list[list[Token]]:
    """Split tokens into the items of a dashed list. A dash may also be a minus, so the word after it decides."""
    items: list[list[Token]] = [[]]
    for position, token in enumerate(tokens):
        if token.text == "-" and any(map(_starts_item, tokens[position + 1 : position + 2])):
            items.append([])
        else:
            items[-1].append(token)
    return list(filter(None, map(_trimmed, items)))


def _starts_item(word: Token) -> bool:
    return word.kind is TokenKind.WORD and word.text.casefold() not in _OPERAND_STARTS


def _trimmed(tokens: list[Token]) -> list[Token]:
    end = len(tokens)
    while end and tokens[end - 1].text in (",", ".", ";"):
        end -= 1
    return tokens[:end]


def _heading(cursor: Cursor, report: ImportReport) -> tuple[AgentDescriptor, list[Token]]:
    agent, horizon = AgentDescriptor(cursor.name("is an agent"), None, PRIORITIES["medium"]), []
    cursor.expect("is an agent")
    while True:
        cursor.take(", and", ",", "and")
        if cursor.take("related to a", "related to an"):
            agent.entity = cursor.name("whose", "processing", *_HORIZON)
        elif cursor.take("whose priority is"):
            with report.attempt("The priority is taken to be medium."):
                _read_priority(cursor.location, cursor.until(",", "processing", *_HORIZON), agent)
        elif cursor.take(*_HORIZON):
            horizon = cursor.until(",", "processing", "whose")
        else:
            cursor.expect("processing events", "processing event")
            cursor.take(":")
            return agent, horizon


def _read_priority(location: SourceLocation, words: list[Token], agent: AgentDescriptor) -> None:
    written = wording(words).casefold().replace(" ", "")
    if written in PRIORITIES:
        agent.priority = PRIORITIES[written]
    elif re.fullmatch(r"[-+]?[0-9]{1,9}", written):
        agent.priority, agent.numbered_at = int(written), location
    else:
        raise NotImportedError(location, "A priority is high, medium, low or a whole number of up to nine digits.")


def _route(cursor: Cursor, horizon: list[Token]) -> EventRoute:
    cursor.take("a", "an")
    route = EventRoute(cursor.name(*_CLAUSES), horizon=horizon)
    remaining = list(_CLAUSES)
    while not cursor.is_done:
        cursor.take(",")
        if not (clause := cursor.take(*remaining)):
            raise cursor.unexpected("one each of 'when', 'where' and 'with a horizon of'")
        remaining.remove(clause)
        location, words = cursor.location, cursor.until(*_CLAUSE_STARTS)
        if clause == "when":
            route.condition = words
        elif clause == "where":
            read_binding(Cursor(words, location), route)
        else:
            route.horizon = words
    return route
