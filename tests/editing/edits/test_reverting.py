import random
import shutil
from contextlib import suppress

import pytest

from bamstudio.comparison.changes import Comparison
from bamstudio.document.text import difference
from bamstudio.editing.edit import Edit
from bamstudio.editing.edits.copy_paste import duplicate
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.edits.reverting import take_back
from bamstudio.editing.edits.structure import add_child, is_movable, move, remove, siblings_of
from bamstudio.editing.refactorings.rename import rename
from bamstudio.errors import InputError
from bamstudio.model import fields
from bamstudio.model.metamodel import FieldKind
from bamstudio.project.loading import load_model
from tests.support.folders import ROOT


@pytest.fixture
def open_copy(writer, tmp_path):
    def opened(name):
        folder = shutil.copytree(ROOT / "models" / name, tmp_path / name)
        desk = writer(next(folder.glob("*.mm")))
        desk.saved = load_model(desk.model.path)
        return desk

    return opened


def compared(desk):
    return Comparison(desk.saved.root, desk.snapshot.project.model.root)


def listed(desk):
    return [str(change) for change in compared(desk).changes]


def undo(desk, wording):
    comparison = compared(desk)
    desk.do(take_back, comparison, next(change for change in comparison.changes if str(change) == wording))


def apply(desk, edit):
    desk.do(lambda _: edit)


def retype(desk, old, new):
    assert old in desk.text
    apply(desk, Edit("").add(desk.model.path, [difference(desk.text, desk.text.replace(old, new))]))


@pytest.mark.parametrize("name", ["cold-chain", "orders"])
def test_whatever_is_removed_returns_with_its_text_and_place(open_copy, name):
    desk = open_copy(name)
    for address in [element.address for element in desk.saved.elements if is_movable(element)][::2]:
        apply(desk, remove(desk.snapshot.project.model.find(address)))
        undo(desk, listed(desk)[0])
        assert desk.text == desk.saved.text, address


def test_a_removed_element_returns_below_its_comment(open_copy):
    desk = open_copy("cold-chain")
    retype(desk, '<metric id="carrier"', '<!-- Who drives -->\n      <metric id="carrier"')
    desk.save()
    desk.saved = load_model(desk.model.path)
    apply(desk, remove(desk["Shipment/carrier"]))
    undo(desk, "metric carrier removed")
    assert desk.text == desk.saved.text


def test_taking_back_a_rename_follows_through_the_project_and_leaves_the_other_changes(open_copy):
    desk = open_copy("cold-chain")
    before = dict(desk.folder.texts)
    desk.do(rename, desk["stays_cold"], "is_cold")
    apply(desk, set_field(desk["Shipment/limit"], fields.NAME, "ceiling"))
    assert {file.suffix for file, text in desk.folder.texts.items() if text != before[file]} == {".mm", ".yaml"}
    undo(desk, next(wording for wording in listed(desk) if wording.endswith("stays_cold renamed")))
    before[desk.model.path] = desk.saved.text.replace('displayName="limit"', 'displayName="ceiling"')
    assert desk.folder.texts == before
    desk.folder.history.undo()
    assert len(listed(desk)) == 2


def test_what_returns_uses_the_present_ids(open_copy):
    desk = open_copy("cold-chain")
    desk.do(rename, desk["temperature"], "degrees")
    apply(desk, remove(desk["Shipment/time_above_limit"]))
    undo(desk, "stopwatch time_above_limit removed")
    assert 'bs:while="degrees gt limit"' in desk.text
    assert (listed(desk), desk.snapshot.errors) == (["metric temperature renamed"], [])


def test_swapped_ids_are_two_renames_that_can_be_taken_back_one_by_one(open_copy):
    desk = open_copy("cold-chain")
    for old, new in (("limit", "spare"), ("temperature", "limit"), ("spare", "temperature")):
        desk.do(rename, desk[f"Shipment/{old}"], new)
    assert listed(desk) == ["metric limit renamed", "metric temperature renamed"]
    undo(desk, "metric limit renamed")
    assert (listed(desk), desk.snapshot.errors) == (["metric temperature renamed"], [])
    undo(desk, "metric temperature renamed")
    assert desk.text == desk.saved.text


def test_one_kpi_returns_without_the_others_of_its_context(open_copy):
    desk = open_copy("cold-chain")
    apply(desk, remove(desk["Fleet"]))
    undo(desk, "KPI Fleet/warmest_reading removed")
    assert listed(desk) == ["KPI Fleet/share_spoiled removed"]


def test_xml_that_the_editor_does_not_know_is_taken_back_too(open_copy):
    desk = open_copy("cold-chain")
    retype(desk, 'id="carrier" displayName="carrier">', 'id="carrier" displayName="carrier" x="1"><a/><b>c</b>')
    desk.save()
    desk.saved = load_model(desk.model.path)
    retype(desk, ' x="1"><a/><b>c</b>', ' y="2"><d/>')
    undo(desk, "other XML of Shipments changed")
    assert listed(desk) == []


def test_a_change_of_an_earlier_text_is_refused(open_copy):
    desk = open_copy("cold-chain")
    apply(desk, remove(desk["Shipment/carrier"]))
    comparison = compared(desk)
    apply(desk, remove(desk["Shipment/limit"]))
    with pytest.raises(InputError, match="has changed"):
        desk.do(take_back, comparison, comparison.changes[0])


def random_edit(snapshot, chance, ids):
    element = chance.choice(snapshot.project.model.elements)
    named = element if element.id else element.owner
    match chance.choice(["rename", "rename", "remove", "add", "set", "set", "move", "duplicate"]):
        case "rename" if named.id:
            ids.append(named.id)
            return rename(snapshot, named, chance.choice([f"new{len(ids)}", chance.choice(ids)]))
        case "remove" if is_movable(element):
            ids.append(element.id or "spare")
            return remove(element)
        case "add" if groups := [group for group in element.kind.groups if not group.is_fixed]:
            return add_child(element, chance.choice(chance.choice(groups).kinds))
        case "move" if is_movable(element):
            return move(element, chance.randrange(len(siblings_of(element))))
        case "duplicate" if is_movable(element) and element.kind.is_listed:
            return duplicate(snapshot, element)
    field = chance.choice([field for field in element.kind.fields if field is not element.kind.identifier] or [None])
    texts = {FieldKind.FLAG: ["true", ""], FieldKind.VALUE_TYPE: ["string", "integer"]}
    choices = field and (list(field.choices) or texts.get(field.kind) or ["", "7", f"{chance.choice(ids)} < 'é'"])
    return set_field(element, field, chance.choice(choices)) if field else Edit("")


@pytest.mark.parametrize("seed", range(20))
def test_taking_back_all_changes_in_any_order_leaves_no_difference(open_copy, seed):
    chance = random.Random(seed)
    desk, ids = open_copy(["cold-chain", "orders", "atm", "service-desk", "card-fraud"][seed % 5]), ["spare"]
    while len(listed(desk)) < 6:
        with suppress(InputError):
            desk.do(random_edit, chance, ids)
    for _ in range(2 * len(listed(desk))):
        if (comparison := compared(desk)).changes:
            desk.do(take_back, comparison, chance.choice(comparison.changes))
    assert listed(desk) == []
    assert Comparison(desk.snapshot.project.model.root, desk.saved.root).changes == []
    assert desk.snapshot.errors == []
