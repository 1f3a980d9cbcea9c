import json
import re
import shutil
import subprocess
import sys

import pytest

from tests.support.commands import as_json, bamstudio, refusal
from tests.support.folders import replace_in


def errors(model, status=1):
    return [each for each in as_json("validate", model, status=status)["problems"] if each["severity"] == "error"]


def test_the_published_model_has_no_error(atm):
    assert errors(atm, status=0) == []


def test_a_key_without_its_map(atm):
    atm.write_text(re.sub(r'(id="ATM_Key".*?)<map>.*?</map>', r"\1", atm.read_text(), count=1, flags=re.DOTALL))
    [error] = errors(atm)
    assert (error["code"], error["element"]) == ("CWMMV0108E", "/ATM/MDM/ATM_MC/ATM_Key")
    assert "/ATM/MDM/ATM_MC/ATM_ready" in error["message"]


def test_an_unknown_event_type(atm):
    replace_in(atm, 'type="Cash_Withdrawal"', 'type="Cash_Withdrawl"')
    [error] = errors(atm)
    assert error["code"] == "CWMMV0000E"
    assert atm.read_text().splitlines()[error["line"] - 1][error["column"] - 1 :].startswith("Cash_Withdrawl")


def test_the_first_draft_has_seven_errors(shared):
    codes = [error["code"] for error in errors(shared / "cases/drafts/first-draft.mm")]
    assert sorted(codes) == ["CWMMV0000E"] * 3 + ["CWMMV5010E"] + ["CWMMV5011E"] * 3


def test_xml_that_is_not_well_formed_is_located(shared):
    draft = shared / "cases/drafts/not-well-formed.mm"
    result = bamstudio("validate", draft)
    assert result.exit_code == 1
    assert result.stdout.startswith(f"{draft}:1:23: CWMMV5000E: ")


def sarif_run(model):
    document = json.loads(bamstudio("validate", model, "--format", "sarif").stdout)
    assert (document["$schema"], document["version"]) == ("https://json.schemastore.org/sarif-2.1.0.json", "2.1.0")
    return document["runs"][0]


def test_sarif_has_what_code_scanning_requires(example):
    replace_in(example, "cash lt 2000", "cahs lt 2000")
    run = sarif_run(example)
    [result], rules = run["results"], run["tool"]["driver"]["rules"]
    assert (result["ruleId"], result["level"]) == ("CWMMV5007E", "error")
    assert result["ruleId"] in [rule["id"] for rule in rules]
    for rule in rules:
        assert 0 < len(rule["shortDescription"]["text"]) <= len(rule["fullDescription"]["text"]) <= 1_024
        assert rule["help"]["text"]
    place = result["locations"][0]["physicalLocation"]
    region = place["region"]
    assert place["artifactLocation"]["uri"] == example.as_uri()
    line = example.read_text().splitlines()[region["startLine"] - 1]
    assert (region["endLine"], line[region["startColumn"] - 1 : region["endColumn"] - 1]) == (
        region["startLine"],
        "cahs",
    )
    example.write_text(example.read_text().replace("\n", "\n\n", 1).replace("\n", "\r\n  "), newline="")
    [moved] = sarif_run(example)["results"]
    assert moved["locations"] != result["locations"]
    assert moved["partialFingerprints"] == result["partialFingerprints"]


def test_sarif_names_files_from_the_top_of_the_repository_and_hashes_lines_as_github_does(tmp_path, monkeypatch):
    for folder in (".git", "my models"):
        (tmp_path / folder).mkdir()
    monkeypatch.chdir(tmp_path / "my models")
    (tmp_path / "my models" / "a.mm").write_text(" a\nb\n  \t\tc\n d")
    [result] = sarif_run("a.mm")["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "my%20models/a.mm"
    assert result["partialFingerprints"] == {"primaryLocationLineHash": "271789c17abda88f:1"}


def test_what_serve_would_refuse_is_an_error_that_stops_no_test(example):
    example.with_name("service.yaml").write_text("summaries:\n  refills: {event: Refiled}")
    example.with_suffix(".dashboard.yaml").write_text("gadgets:\n  - show: alerts\n  - {show: tile, kpi: gone}")
    settings, dashboard = errors(example)
    assert (settings["file"], settings["line"]) == (str(example.with_name("service.yaml")), 2)
    assert dashboard["file"].endswith(".dashboard.yaml")
    assert "gone" in dashboard["message"]
    assert (dashboard["line"], dashboard["column"]) == (3, 23)
    assert bamstudio("test", example.parent).exit_code == 0


@pytest.mark.parametrize(
    ("name", "text", "line", "words"),
    [
        ("service.yaml", "# Nothing yet\n", None, ""),
        ("service.yaml", "summaries:\n\u00a0\u00a0refills: {event: Refilled}", 2, "Line 2 has a no-break space"),
        ("service.yaml", "version: 1\ncollectors:\u00a02\nhorizon: P1D", 3, "Line 2 has a no-break space"),
        ("service.yaml", 'horizon: ""', 1, "A value is needed"),
        ("service.yaml", "sources:\n  log: {file: a.csv, decimal: comma}", 2, "neither a dot nor a comma"),
        ("CashMachines.dashboard.yaml", "gadgets:\n- show: bar\n  cube: Machine\n  by: gone", 4, "no dimension 'gone'"),
    ],
)
def test_yaml_as_people_write_it(example, name, text, line, words):
    example.with_name(name).write_text(text, "utf-8")
    found = errors(example, status=int(bool(line)))
    assert [(each["line"], words in each["message"]) for each in found] == [(line, True)] * bool(line), found


def test_a_folder_stands_for_its_models_or_else_for_all_under_it(example, tmp_path):
    root = tmp_path / "all"
    for name in ("a", "b/deeper", ".hidden"):
        replace_in(
            shutil.copytree(example.parent, root / name, ignore=lambda *_: ["all"]) / example.name, "cash lt", "cahs lt"
        )
    assert [each["file"] for each in errors(root)] == [str(root / each / example.name) for each in ("a", "b/deeper")]
    shutil.copytree(example.parent, root, ignore=lambda *_: ["all"], dirs_exist_ok=True)
    assert errors(root, status=0) == []


def test_a_missing_file_or_a_mistyped_command_cannot_run(tmp_path):
    assert "No such file" in refusal("validate", tmp_path / "gone.mm")
    assert "Did you mean 'validate'?" in refusal("valdate")


def test_commands_do_not_load_qt(example):
    commands = [["validate", example], ["run", example, example.with_name("monday.jsonl")], ["test", example.parent]]
    for arguments in commands:
        run = subprocess.run([sys.executable, "-X", "importtime", "-m", "bamstudio", *arguments], capture_output=True)
        assert run.returncode == 0
        assert b"PySide6" not in run.stderr
