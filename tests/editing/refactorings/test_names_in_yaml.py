"""Names of the model in scenarios, columns.yaml and service.yaml are checked, and follow a rename."""

import pytest

from bamstudio.editing.refactorings.rename import rename
from tests.support.commands import as_json, bamstudio
from tests.support.models import inbound, metric, thing, write_model

COLUMNS = """version: 1
tables:
# The export of the shop
- header: [Nr, Note, time]
  type: Open   # every row
  columns: {Nr: id, Note: 'text', text: part}
  optional: [text]
"""
SERVICE = """topics: {shop/all: Open}
sources:
  live:
    file: live.csv
    type: Open
    columns:
      Note: TEXT  # loosely spelled
summaries:
  notes: {event: Open, by: [text], sum: n}
  others: {event: Step, by: text}
purges: [{event: Open, older_than: P9D}]
"""
SCENARIO = """model: M.mm
tests:
- name: text
  steps:
  - {send: Open, data: {id: a, text: text}}  # text
  - {expect: Thing, key: a, values: {note: text}}
"""
TEXTS = {"columns.yaml": COLUMNS, "service.yaml": SERVICE, "a.scenario.yaml": SCENARIO}


@pytest.fixture
def model(tmp_path):
    for name, text in TEXTS.items():
        (tmp_path / name).write_text(text)
    return write_model(tmp_path, thing(inbound("step"), metric("note", "string", "open/extendedData/text")))


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("columns.yaml", "Open ", "Opened ", "no event type 'Opened'. Did you mean 'Open'?"),
        ("columns.yaml", "'text'", "'gone'", "Open has no field 'gone'"),
        ("columns.yaml", "text]", "gone]", "Open has no field 'gone'"),
        ("service.yaml", "TEXT", "gone", "Open has no field 'gone'"),
        ("service.yaml", "Open\n", "Gone\n", "no event type 'Gone'"),
        ("service.yaml", "Open}", "Gone}", "'Gone' is not defined"),
        ("a.scenario.yaml", "Open", "Gone", "no event type 'Gone'"),
        ("a.scenario.yaml", "text: text", "gone: text", "Open has no field 'gone'"),
        ("a.scenario.yaml", "Thing", "Gone", "no context 'Gone'"),
        ("a.scenario.yaml", "note", "gone", "Thing has no value 'gone'"),
    ],
)
def test_a_missing_name_is_one_located_problem(writer, model, file, old, new, message):
    before = TEXTS[file][: TEXTS[file].index(old)].split("\n")
    model.with_name(file).write_text(TEXTS[file].replace(old, new, 1))
    [problem] = as_json("validate", model, status=1)["problems"]
    assert (problem["file"], problem["line"], problem["column"]) == (
        str(model.with_name(file)),
        len(before),
        len(before[-1]) + 1,
    )
    assert message in problem["message"]
    snapshot = writer(model).snapshot
    assert [found.as_record() for found in snapshot.problems] == [problem]
    assert snapshot.can_run


@pytest.mark.parametrize("file", TEXTS)
def test_a_file_that_is_not_yaml_is_one_located_problem(model, file):
    model.with_name(file).write_text("version: 1\na: b: c\n")
    [problem] = as_json("validate", model, status=1)["problems"]
    assert (problem["file"], problem["line"]) == (str(model.with_name(file)), 2)


def test_every_missing_name_is_reported_but_not_those_of_another_model(model):
    text = SCENARIO + "  - expect_kpis: {rate: 1}\n  - {receive: door, message: a}\nparameters: {limit: 1}\n"
    model.with_name("a.scenario.yaml").write_text(text)
    model.with_name("b.scenario.yaml").write_text(text.replace("M.mm", "Other.mm"))
    assert {problem["message"] for problem in as_json("validate", model, status=1)["problems"]} == {
        "The model has no KPI 'rate'.",
        "The model has no inbound binding 'door'.",
        "The model has no parameter 'limit'.",
    }


@pytest.mark.parametrize(
    ("path", "new", "changes"),
    [
        ("Open", "Begun", {"Open": "Begun"}),
        ("Open/text", "body", {"'text'": "'body'", "[text]": "[body]", "TEXT": "body", "text: text": "body: text"}),
        ("Thing/note", "remark", {"note:": "remark:"}),
    ],
)
def test_a_rename_changes_only_the_names_and_is_one_step(writer, model, path, new, changes):
    opened = writer(model)
    before = opened.folder.texts
    opened.do(rename, opened[path], new)
    for name, text in TEXTS.items():
        for old, changed in changes.items():
            text = text.replace(old, changed)
        assert opened.folder.texts[model.with_name(name)] == text
    assert opened.snapshot.problems == []
    opened.folder.history.undo()
    assert opened.folder.texts == before


@pytest.mark.parametrize(
    "entry",
    [
        "- {header: [id, text], type: Open}",
        "- {header: [id, text], type: Open, columns: {}}",
        "- header: [id, text]\n  type: Open",
        "- header: [id]\n  type: Open\n  columns:\n    id: id # key\n  optional: [text]",
    ],
)
def test_a_column_that_had_the_fields_name_still_fills_it(writer, model, entry):
    model.with_name("columns.yaml").write_text(f"tables:\n{entry}\n")
    (log := model.with_name("log.csv")).write_text("id,text,time\na,hello,2026-01-05T09:00:00Z\n")
    opened = writer(model)
    opened.do(rename, opened["Open/text"], "body")
    opened.save()
    assert as_json("run", model, log)["instances"][0]["values"]["note"] == "hello"


def test_a_mapping_for_all_types_follows_the_last_of_them(writer, model):
    (columns := model.with_name("columns.yaml")).write_text("tables: [{header: [Note], columns: {Note: text}}]")
    opened = writer(model)
    opened.do(rename, opened["Open/text"], "body")
    assert "Note: text" in opened.folder.texts[columns]
    opened.do(rename, opened["Step/text"], "body")
    assert "Note: body" in opened.folder.texts[columns]


def test_an_imported_project_has_no_outdated_name(tmp_path):
    rows = "".join(f"{case},{step},2026-01-05T0{hour}:00:00Z,7\n" for case in "ab" for hour, step in enumerate("XY"))
    (log := tmp_path / "log.csv").write_text(f"Case ID,Activity,Time,Net amount\n{rows}")
    assert bamstudio("import", log, "-o", tmp_path / "new").exit_code == 0
    assert as_json("validate", tmp_path / "new")["problems"] == []
