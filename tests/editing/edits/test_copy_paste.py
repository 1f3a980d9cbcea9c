import pytest

from bamstudio.editing.edits.copy_paste import copied, duplicate, paste
from bamstudio.editing.edits.event_definitions import define
from bamstudio.editing.edits.field_changes import change_field
from bamstudio.errors import InputError
from bamstudio.events.definitions import EventDefinition, FieldDefinition
from bamstudio.model import fields
from tests.support.folders import ROOT, replace_in


def test_a_duplicate_refers_to_itself_and_not_to_the_original(writer, example):
    opened = writer(example)
    for path in ("total_paid", "total_paid", "repaired", "Paid_Out"):
        opened.do(duplicate, opened[path])
    assert "total_paid_copy_2 + paid_out/extendedData/amount" in opened.text
    assert "repaired_copy/extendedData/machine = machine" in opened.text
    assert (opened["total_paid_copy_2"].name, opened["Paid_Out_copy/amount"].id, opened.snapshot.problems) == (
        "total paid copy 2",
        "amount",
        [],
    )


def test_nested_contexts_get_free_ids_too(writer):
    opened = writer(ROOT / "models/orders")
    opened.do(duplicate, opened["MDM/Order"])
    assert (opened["Order_copy/Parcel_copy"].name, opened.snapshot.problems) == ("Parcel copy", [])


def test_pasting_into_an_old_model_takes_its_spelling(writer, atm):
    source, target = writer(ROOT / "models/atm"), writer(atm)
    for path in ("repaired", "Machine/faults"):
        target.do(paste, target["ATM_MC"], copied(source[path]))
    assert target["repaired"].node.get("type") == "Repaired"
    assert '<counter id="faults" displayName="faults" type="xsd:integer">' in target.text


@pytest.mark.parametrize("text", ["hello", "<metric", "<metric/><other/>", '<eventDefinition name="A"/>'])
def test_what_is_no_element_of_this_file_is_refused(writer, example, text):
    opened = writer(example)
    with pytest.raises(InputError):
        opened.do(paste, opened["Machine/cash"], text)


def test_prefixes_are_the_files_own(writer, example):
    replace_in(example, ' id="CashMachines"', ' xmlns:own="urn:bamstudio:1" id="CashMachines"')
    replace_in(example, '<metric id="place"', '<metric own:hidden="true" id="place"')
    example.with_name("a.cbe").write_text('<d:eventDefinitionList xmlns:d="urn:any"/>')
    opened = writer(example)
    assert opened["Machine/place"].is_hidden
    opened.do(change_field, opened["Machine/place"], fields.IS_HIDDEN, "")
    assert '<metric id="place"' in opened.text
    opened.do(define, [EventDefinition("A", fields={"b": FieldDefinition("b", "int")})])
    assert '<d:extendedDataElement name="b" type="int"/>' in opened.folder.texts[example.with_name("a.cbe")]
