"""These tests plan every edit that the canvas offers on whole models, and make, check and undo one of each sort."""

import random
import shutil
from collections import defaultdict
from contextlib import suppress
from difflib import ndiff

import pytest

from bamstudio.document.text import splice
from bamstudio.editing.edits.event_definitions import NoDefinitionsFileError
from bamstudio.editing.flow.additions import additions_in
from bamstudio.runtime.engine import Engine
from tests.editing.flow.conftest import Drawing
from tests.support.examples import THINNING
from tests.support.folders import ROOT
from tests.support.offers import offers, unexcused_errors

_MAX_CHANGED_LINES = 60


def try_offers(drawing, is_wanted=lambda offer: True):
    before, by_sort = drawing.snapshot, defaultdict(list)
    for offer in filter(is_wanted, offers(before)):
        by_sort[offer.sort].append(offer)
        with suppress(NoDefinitionsFileError):  # Making the edit creates that file.
            for file, changes in offer.plan(before).changes.items():
                splice(before.text_of(file), changes)
    chance = random.Random(21)
    sorts = chance.sample(list(by_sort.values()), min(len(by_sort), 960 // THINNING**2))
    assert len(sorts) > 50
    for offer in map(chance.choice, sorts):
        texts = dict(drawing.folder.texts)
        drawing.do(offer.plan)
        edit, after = drawing.edit, drawing.snapshot
        assert unexcused_errors(offer, edit, before, after) == [], offer.label
        if after.can_run and not after.code_files:
            Engine(after.project)
        if not edit.changes:
            assert edit.remark, offer.label
            continue
        if offer.gesture != "delete":
            assert changed_lines(texts[after.path], drawing.text) <= _MAX_CHANGED_LINES, offer.label
        drawing.folder.history.undo()
        assert drawing.folder.texts.items() >= texts.items(), offer.label
        drawing.model.adopt(before)


def changed_lines(old, new):
    return sum(line[0] in "+-" for line in ndiff(old.splitlines(), new.splitlines()))


def copy_of(name, tmp_path):
    return Drawing(next(shutil.copytree(ROOT / "models" / name, tmp_path / name).glob("*.mm")))


@pytest.mark.parametrize("name", [model.parent.name for model in sorted(ROOT.glob("models/*/*.mm"))])
def test_an_example(tmp_path, name):
    try_offers(copy_of(name, tmp_path))


def test_the_published_model(atm):
    try_offers(Drawing(atm))


def test_new_elements_that_are_still_blank(tmp_path):
    drawing = copy_of("cold-chain", tmp_path)
    for position in range(13):
        drawing.do(additions_in(drawing.snapshot, drawing.root)[position].plan)
    try_offers(drawing, lambda offer: "/new_" in offer.label and offer.gesture != "duplicate")
