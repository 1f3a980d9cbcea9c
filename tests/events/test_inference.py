import pytest

from bamstudio.errors import InputError
from bamstudio.events.inference import infer_definitions
from bamstudio.events.readers.event_file import EventFile


@pytest.fixture
def infer(tmp_path):
    def types_in(text):
        (tmp_path / "sample").write_text(text)
        definitions = infer_definitions(EventFile(tmp_path / "sample"), "Usual")
        return {each.name: {"/".join(path): field.type_name for path, field in each.leaves()} for each in definitions}

    return types_in


def test_json_without_a_type(infer):
    sample = '{"zip code": "12", "n": [1, 2], "to": {"x": 2.0, "at": "2026-01-05T09:00:00Z"}, "on": true}'
    assert infer(sample) == {
        "Usual": {"zip_code": "string", "n": "long", "to/x": "double", "to/at": "dateTime", "on": "boolean"}
    }


def test_a_field_may_be_called_type(infer):
    assert infer('{"type": "Paid", "time": "2026-01-05", "n": 1}') == {"Paid": {"n": "long"}}
    sample = '{"type": "Paid", "data": {"type": "refund", "card": {"type": "visa", "time": 3}}}'
    assert infer(sample) == {"Paid": {"type": "string", "card/type": "string", "card/time": "long"}}


def test_a_table_of_several_types(infer):
    sample = "type,time,id,sum,day\nA,2026-01-05,007,1,\nA,2026-01-05,12,1.5,\nB,2026-01-05,x,,2026-02-01\n"
    assert infer(sample) == {"A": {"id": "string", "sum": "double"}, "B": {"id": "string", "day": "date"}}


def test_what_is_no_event_is_located(infer):
    with pytest.raises(InputError, match="sample:2: The event cannot be read"):
        infer('{\n"a": }')
