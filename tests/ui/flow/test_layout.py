"""The automatic picture is tidy, and holds still under edits."""

import random
import shutil
from functools import partial

import pytest
from PySide6.QtWidgets import QApplication

from bamstudio.editing.edit import Place
from bamstudio.editing.edits import arrangement
from bamstudio.editing.flow.additions import additions_after
from bamstudio.editing.flow.links import link_choices
from bamstudio.editing.flow.selections import delete_nodes
from bamstudio.editing.refactorings.rename import rename
from bamstudio.errors import InputError
from bamstudio.ui.flow.geometry import Geometry
from bamstudio.ui.flow.marks import Ghosts
from bamstudio.ui.flow.picture import Picture
from bamstudio.ui.flow.scene import FlowScene
from bamstudio.ui.flow.scene_items import SceneItems
from bamstudio.ui.kit.theme import theme
from bamstudio.workspace.workspace import Workspace
from tests.support import picture_flaws as flaws
from tests.support.folders import ROOT

EXAMPLES = ["api-traffic", "atm", "card-fraud", "cold-chain", "orders", "service-desk"]


@pytest.fixture(autouse=True)
def _font(qapp):
    theme.apply("light")


def scene_of(model, earlier=None, **options):
    snapshot, scene = model.current_snapshot(), FlowScene()
    options |= {"arrangement": snapshot.arrangement, "earlier": earlier and earlier.picture}
    scene.show_items(SceneItems(Picture(snapshot.project, None, QApplication.font(), **options), set()))
    return scene


def opened(name, tmp_path):
    return Workspace().open(shutil.copytree(ROOT / "models" / name, tmp_path / name))


def places(scene):
    """Return where each node is within its band, by its key."""
    return Geometry(scene.picture, {}).local


def assert_tidy(scene):
    assert flaws.overlaps(scene) == []
    assert flaws.edges_through_nodes(scene) == []
    assert flaws.covered_labels(scene) == []
    assert flaws.clipped_texts(scene) == []


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_is_tidy(name):
    scene = scene_of(Workspace().open(ROOT / "models" / name))
    assert_tidy(scene)
    assert flaws.crossings(scene) <= len(scene.edges) / 2


@pytest.mark.parametrize("name", ["atm", "orders", "claims", "helpdesk"])
@pytest.mark.parametrize("is_unfolded", [False, True])
def test_each_acceptance_case_is_tidy(shared, name, is_unfolded):
    model = Workspace().open(shared / "cases" / name)
    unfolded = set(scene_of(model).picture.keys.values()) if is_unfolded else ()
    assert_tidy(scene_of(model, unfolded=unfolded))


@pytest.mark.parametrize("name", EXAMPLES)
def test_no_two_edges_reach_a_node_at_the_same_point(name):
    tips = [edge.route[-1] for edge in scene_of(Workspace().open(ROOT / "models" / name)).edges if edge.is_visible]
    assert len(set(tips)) == len(tips)


def test_links_between_nested_contexts_run_forwards():
    scene = scene_of(Workspace().open(ROOT / "models" / "orders"))
    between = [edge for edge in scene.edges if edge.source.node.band != edge.target.node.band]
    assert len(between) > 5
    assert all(edge.source.area.right() < edge.target.area.left() for edge in between)


def random_edit(chance, snapshot):
    nodes = [node for node in snapshot.project.flow.graph if node.kind.is_listed and node.context]
    node, kind = chance.choice(nodes), chance.choice(["append", "append", "link", "link", "delete", "rename", "move"])
    if kind == "append" and (offers := additions_after(snapshot, node)):
        return kind, chance.choice(offers).plan
    if kind == "link" and (offers := [fix for other in nodes for fix in link_choices(snapshot, node, other)]):
        return kind, chance.choice(offers).plan
    if kind == "delete":
        return kind, lambda now: delete_nodes(now, [node])
    if kind == "move":
        position = chance.randrange(-100, 1200), chance.randrange(-100, 600)
        return kind, lambda now: arrangement.move_nodes(now, {node: position})
    return "rename", lambda now: rename(now, node, f"{node.id}x")


@pytest.mark.parametrize("seed", range(6))
def test_an_edit_moves_only_what_must_give_way_and_its_undo_brings_that_back(tmp_path, seed):
    chance, model = random.Random(seed), opened(["atm", "cold-chain", "orders"][seed % 3], tmp_path)
    scene = scene_of(model)
    for _ in range(15):
        before, (kind, plan) = places(scene), random_edit(chance, model.current_snapshot())
        try:
            edit = model.perform(plan, Place(model.path))
        except InputError:
            continue
        scene = scene_of(model, scene)
        after, chosen = places(scene), scene.picture.arrangement.positions
        kept = {scene.picture.renamed.get(key, key): box for key, box in before.items()}
        is_undisturbed = not chosen and all(after[key].height == kept[key].height for key in kept.keys() & after.keys())
        for key in kept.keys() & after.keys() - chosen.keys():
            assert after[key].x == kept[key].x, edit.label
            assert after[key].y == kept[key].y or not is_undisturbed, edit.label
        by_hand = {node.title for node in scene.nodes.values() if node.key in chosen}
        assert [pair for pair in flaws.overlaps(scene) if not set(pair) <= by_hand] == [], edit.label
        if not chosen:
            assert flaws.edges_through_nodes(scene) == [], edit.label
        if edit.changes and kind != "rename" and chance.random() < 0.3:
            model.folder.history.undo()
            scene = scene_of(model, scene)
            assert places(scene) == before, edit.label


@pytest.mark.parametrize("seed", range(6))
def test_a_frame_holds_just_its_group_and_collapsing_keeps_the_links(tmp_path, seed):
    chance, model = random.Random(seed), opened("atm", tmp_path)
    scene = scene_of(model)
    links = {(edge.link.source.path, edge.link.target.path) for edge in scene.edges if edge.link.source.id}
    for name in ("First", "Second"):
        nodes = [node for node in scene.nodes if node.context and not node.is_in_kpi_context]
        members = chance.sample(nodes, chance.randint(1, 5))
        model.perform(partial(arrangement.group_nodes, elements=members, name=name), Place(model.path))
        scene = scene_of(model, scene)
    for shown in (scene, scene_of(model)):
        assert flaws.overlaps(shown) + flaws.edges_through_nodes(shown) == []
        for group in shown.groups:
            assert {node for node in shown.nodes.values() if node.area.intersects(group.area)} == set(group.nodes)
    model.perform(partial(arrangement.collapse_group, name="Second", is_collapsed=True), Place(model.path))
    scene = scene_of(model, scene)
    [collapsed] = [node for node in scene.nodes.values() if node.group]
    inside = {member.path for member in collapsed.members}
    drawn = {(link.source.path, link.target.path) for edge in scene.edges for link in edge.links}
    assert {ends for ends in links if not inside.issuperset(ends)} <= drawn
    assert flaws.overlaps(scene) == []


def test_ghosts_take_free_places_and_move_nothing(tmp_path):
    model = opened("atm", tmp_path)
    scene = scene_of(model)
    before = places(scene)
    gone = next(node for node in scene.nodes if node.id == "faults")
    model.perform(lambda now: delete_nodes(now, [gone]), Place(model.path))
    source = next(node for node in model.current_snapshot().project.flow.graph if node.id == "broke_down")
    for earlier in (scene, None):
        shown = scene_of(model, earlier, ghosts=Ghosts((gone,), ((source, gone, True, "+1"),)))
        assert (shown.nodes[gone].is_ghost, shown.edge_between(source, gone).is_ghost) == (True, True)
        assert_tidy(shown)
    assert places(scene_of(model, scene, ghosts=Ghosts((gone,)))) == before
