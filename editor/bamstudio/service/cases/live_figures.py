"""This module gets the figures of all cases from the service's own engine, on the writer's thread."""

import time
from collections.abc import Sequence
from functools import partial

from bamstudio.dashboard.figure_builder import as_incomplete
from bamstudio.dashboard.figures import Figure
from bamstudio.dashboard.html_page import subtitle_of
from bamstudio.explore.columns import context_named
from bamstudio.expressions.local_times import localized
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.service import long_reads
from bamstudio.service.cases.questions import Answer, Board, Question
from bamstudio.service.processor import Processor
from bamstudio.service.store.sql_gadgets import query_figure
from bamstudio.service.writer import Writer

_SLICE_SECONDS = 0.1


class LiveFigures:
    """This is the source of the figures that have no filter. Only these still count cases that have been erased."""

    is_live = True

    def __init__(self, writer: Writer) -> None:
        self._writer = writer

    def update(self) -> float:
        return 0

    def answer(self, question: Question) -> tuple[Answer[Board], float]:
        writer, gadgets = self._writer, question.wanted
        assert isinstance(gadgets, tuple)
        if any(gadget.query for gadget in gadgets):
            long_reads.publish(writer)
        answer, cost = writer.read(partial(_slice, gadgets, question.case_filter.context))
        assert answer.value
        for position, gadget in enumerate(gadgets):
            if gadget.query:
                answer.value.figures[position] = _of_query(writer, gadget)
        return answer, cost

    def close(self) -> None:
        """Do nothing, since the engine frees its own totals when nobody reads them."""


def _of_query(writer: Writer, gadget: Gadget) -> Figure:
    figure, may_lack = query_figure(writer.store, gadget), writer.status.statistics["incomplete_figures"]
    is_incomplete = may_lack and writer.read(lambda processor: processor.losses.affect(gadget))
    return as_incomplete(figure) if is_incomplete else figure


def _slice(gadgets: Sequence[Gadget], context_id: str, processor: Processor) -> tuple[Answer[Board], float]:
    """Count evicted instances for a moment, and return the figures as far as they are known, with their cost."""
    began, engine, recorder = time.thread_time(), processor.engine, processor.recorder
    builder, evicted, model = recorder.figure_builder, recorder.retirer.evicted, engine.project.model
    is_counting = bool(evicted and not builder.catch_up(gadgets, evicted, _SLICE_SECONDS))
    figures = builder.figures(gadgets, list(recorder.latest_alerts), recorder.counts["alerts"], evicted=evicted)
    count = 0
    if contexts := engine.population.contexts:
        context = contexts[context_named(model, context_id)]
        count = len(context.instances) + (evicted.source.count(context) if evicted else 0)
    board, clock = Board(subtitle_of(engine), figures), localized(engine.clock, model.zone)
    return Answer(board, count, count, clock, is_counting=is_counting), time.thread_time() - began
