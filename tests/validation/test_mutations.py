"""These tests damage the example models mechanically, and check what validation makes of the result."""

from datetime import UTC, datetime
from functools import cache
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bamstudio.analysis.agents import events_emitted_by, inputs_of
from bamstudio.analysis.mentions import mentions_in
from bamstudio.dashboard.figure_builder import FigureBuilder
from bamstudio.dashboard.layouts import automatic_layout
from bamstudio.document.rewriting import remove_attribute, remove_node
from bamstudio.document.text import Replacement, splice
from bamstudio.editing.assist.choices import choices_for
from bamstudio.editing.assist.expressions import assist_expression
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.edits.structure import is_movable
from bamstudio.editing.flow.links import link_choices
from bamstudio.editing.refactorings.usages import users
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.read import read_events
from bamstudio.model import fields, kinds
from bamstudio.model.metamodel import FieldKind
from bamstudio.project.folders import sample_event_files
from bamstudio.project.loading import project_of_texts
from bamstudio.runtime.engine import Engine
from bamstudio.validation.problems import errors_among
from tests.support.examples import THINNING, examples
from tests.support.folders import ROOT

EXAMPLES = sorted(ROOT.glob("models/*/*.mm"))
FREE_TEXT = (fields.NAME, fields.DESCRIPTION, fields.PARAMETER_NOTE, fields.SILENCED, fields.CURRENCY, fields.SHAPES)


@cache
def original(path):
    return ProjectSnapshot(path, {})


def changed(snapshot, replacements):
    return ProjectSnapshot(
        snapshot.path, {snapshot.path: splice(snapshot.texts[snapshot.path], replacements)[0]}, snapshot
    )


def breakages(snapshot, element, field):
    if field in FREE_TEXT:
        return
    if field.is_required and field.attribute:
        yield remove_attribute(element.node.find(*field.within), field.attribute)
    if field.kind is FieldKind.IDENTIFIER:
        yield Replacement(*element.span(field), "not an id")
        if users(snapshot, element):
            yield Replacement(*element.span(field), "elsewhere")
    elif field.kind is FieldKind.EXPRESSION:
        yield from (
            Replacement(*element.span(field, mention.part), "nowhere") for mention in mentions_in(element, field)
        )
        yield Replacement(element.span(field).end, element.span(field).end, " (")
        if field not in (fields.SEQUENCE_PATH, fields.TEXT_VALUE):
            yield Replacement(*element.span(field), "time('09:00:00')")
    elif field.attribute == "test":  # Any word is an XPath.
        yield Replacement(*element.span(field), "nonsense (")
    else:
        yield Replacement(*element.span(field), "nonsense")
    if field.kind is FieldKind.REFERENCE:
        model = snapshot.project.model
        of_wrong_kind = model.of_kind(kinds.OUTBOUND) or model.of_kind(kinds.KPI_CONTEXT)
        yield Replacement(*element.span(field), of_wrong_kind[0].path)
    # Only running an agent tells what it sets.
    if field.kind is FieldKind.VALUE_TYPE and element not in snapshot.project.causes.agents_of:
        yield Replacement(*element.span(field), "xsd:time")


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_each_breakage_gives_an_error_on_its_element_or_on_a_user(path):
    snapshot, count = original(path), 0
    for element in snapshot.project.model.elements[::THINNING]:
        naming = (*snapshot.project.mentions.of(element), *snapshot.project.mentions.of(element.owner))
        if element.flag(fields.IS_KEY):  # A look-up gives a key without naming it.
            naming += (*snapshot.project.mentions.of(element.parent),)
        allowed = {element.owner.address, *(mention.element.owner.address for mention in naming)}
        allowed |= {event.address for event in events_emitted_by(element.owner)}
        for field in element.texts:
            for breakage in breakages(snapshot, element, field):
                blamed = {
                    error.finding.element.owner.address
                    for error in errors_among(changed(snapshot, [breakage]).problems)
                }
                assert blamed, (element, breakage)
                assert blamed <= allowed, (element, breakage)
                count += 1
    assert count > min(200, 5 * len(snapshot.project.model.elements)) // THINNING**2


def random_change(snapshot, pick):
    element = pick(snapshot.project.model.elements)
    how = pick(["remove", "link", "field", "field", "field"])
    if how == "remove":
        return [remove_node(element.node)] if is_movable(element) else []
    if how == "link":
        nodes = list(snapshot.project.flow.graph) or [element]
        links = link_choices(snapshot, pick(nodes), pick(nodes))
        return pick(links).plan(snapshot).changes[snapshot.path] if links else []
    field = pick([field for field in element.kind.fields if field not in FREE_TEXT])
    if field.kind is FieldKind.EXPRESSION:
        offered = assist_expression(snapshot.project.analysis, element, field, "").suggestions
        paths = [suggestion.text for suggestion in offered if not suggestion.closing] or ["()"]
        form = pick(["{}", "{} = {}", "{} + {}", "exists({})", "concat({}, {})", "if (exists({})) then () else {}"])
        text = form.format(pick(paths), pick(paths))
    else:
        text = pick(["", *(choice.text for choice in choices_for(snapshot, element, field))])
    return set_field(element, field, text).changes.get(snapshot.path, [])


def scoring_of(snapshot):
    """Return the settings of the scoring agents, which validation cannot check against their ONNX files."""
    agents = snapshot.project.model.of_kind(kinds.SCORING_AGENT)
    return [(agent.get(fields.SCORING_FILE), agent.get(fields.SCORE_OUTPUT), len(inputs_of(agent))) for agent in agents]


@settings(max_examples=examples(30))
@given(st.sampled_from(EXAMPLES), st.randoms(use_true_random=True))
def test_a_model_that_validates_compiles_and_runs(path, random):
    snapshot = original(path)
    for _ in range(25):
        mutant = changed(snapshot, random_change(snapshot, random.choice))
        snapshot = mutant if mutant.can_run and scoring_of(mutant) == scoring_of(snapshot) else snapshot
    if scoring_of(snapshot):
        pytest.importorskip("onnxruntime", reason="the extra 'scoring' is not installed")
    engine = Engine(project_of_texts(path, snapshot.sources, {}, trusts_code=True))
    engine.advance(datetime(2026, 3, 2, tzinfo=UTC))
    log = EventFile(sample_event_files(path)[0])
    engine.replay(engine.timed(islice(read_events(log, ReadOptions(), snapshot.project.catalog), 30)))
    engine.finish()
    assert all(figure.title for figure in FigureBuilder(engine).figures(automatic_layout(snapshot.project), [], 0))
    assert engine.fates.total() == 30
