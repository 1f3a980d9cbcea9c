"""These tests check the variants against a plain recomputation, and the folding of their repeats."""

import random
from collections import defaultdict
from datetime import timedelta
from statistics import median

import pytest

from bamstudio.explore.filters import CaseFilter, FollowsVariant
from bamstudio.explore.variants import VariantOrder, VariantsQuery, folded
from bamstudio.replay.inputs import Advance, Send
from tests.support.models import inbound, thing, trigger, write_model
from tests.support.simulating import Simulating


def test_variants_have_the_counts_and_medians_of_a_plain_recomputation_in_each_order(tmp_path):
    events = inbound("step"), inbound("add"), trigger("done", onEvent="add", when="key != 'x'", ends=True)
    run, rng, durations = Simulating(write_model(tmp_path, thing(*events))), random.Random(3), defaultdict(list)
    for number in range(80):
        path = ("open", *["step"] * rng.randrange(4), *["add"] * (rng.random() < 0.7))
        gaps = [timedelta(seconds=rng.randrange(1, 500)) for _ in path]
        for name, gap in zip(path, gaps, strict=True):
            run.add(Advance(gap))
            run.add(Send(name.capitalize(), {"id": str(number)}))
        durations[path].append(sum(gaps[1:], timedelta()))

    def answer(query, *conditions):
        return run.after(filter=CaseFilter("", conditions), queries=(query,)).exploration.answers[query]

    expected = [
        (path, len(own), 0, median(own)) if path[-1] == "add" else (path, len(own), len(own), None)
        for path, own in sorted(durations.items(), key=lambda item: -len(item[1]))
    ]
    rows = answer(VariantsQuery()).rows
    assert [(row.activities, row.cases, row.open_cases, row.median) for row in rows] == expected
    assert sum(row.share for row in rows) == 1
    medians = sorted(row.median for row in rows if row.median)
    quickest = answer(VariantsQuery(VariantOrder.MEDIAN, is_descending=False, limit=5))
    assert ([row.median for row in quickest.rows], quickest.total) == ([*medians, None], 8)
    assert answer(VariantsQuery(VariantOrder.LENGTH, limit=1)).rows[0].activities == max(durations, key=len)
    assert answer(VariantsQuery(), FollowsVariant(rows[1].activities)).rows == [rows[1]._replace(share=1)]
    assert answer(VariantsQuery(), FollowsVariant(("none",))).rows == []


@pytest.mark.parametrize(
    ("sequence", "expected"),
    [("", ""), ("abc", "a b c"), ("aaaab", "a4 b"), ("xababab", "x ab3"), ("abcabcaa", "abc2 a2"), ("aabaab", "aab2")],
)
def test_runs_and_short_loops_are_folded(sequence, expected):
    assert " ".join("".join(loop) + (str(times) if times > 1 else "") for loop, times in folded(sequence)) == expected
