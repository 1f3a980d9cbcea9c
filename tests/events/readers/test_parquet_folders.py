import polars as pl

from tests.support.commands import as_json


def test_folders_named_after_a_column_give_that_column(read):
    for key, note in (("a", "New%20York"), ("b", "__HIVE_DEFAULT_PARTITION__")):
        (folder := read.folder / f"log/type=Open/note={note}").mkdir(parents=True)
        pl.DataFrame({"time": ["2026-03-04"], "id": [key]}).write_parquet(folder / "part-0.parquet")
        (folder / "_SUCCESS").touch()
    instances = as_json("run", read.model, read.folder / "log")["instances"]
    assert [(each["key"], each["values"]["note"]) for each in instances] == [(["a"], "New York"), (["b"], None)]
