import pytest

from tests.support.commands import as_json, refusal
from tests.support.models import metric, thing, write_model

FIELDS = {"id": "string", "unit_price": "double", "count": "int", "note": "string", "due": "date", "urgent": "boolean"}
TYPES = {"unit_price": "decimal", "count": "integer", "note": "string", "due": "date", "urgent": "boolean"}


class Reader:
    """Runs a file through a model that keeps every field of each event, and its time."""

    def __init__(self, folder):
        self.folder = folder
        metrics = [metric(name, type, f"open/extendedData/{name}") for name, type in TYPES.items()]
        time = metric("time", "dateTime", "open/predefinedData/creationTime")
        self.model = write_model(folder, thing(*metrics, time), fields=FIELDS)

    def write(self, content, name):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def __call__(self, content, *options, name="log.csv", status=0):
        result = as_json("run", self.model, self.write(content, name), *options, status=status)
        self.failed = [(each["source"].rpartition(":")[2], each["reason"]) for each in result["failed"]]
        return [
            {name: value for name, value in each["values"].items() if value is not None} for each in result["instances"]
        ]

    def refusal(self, content, *options, name="log.csv"):
        return refusal("run", self.model, self.write(content, name), *options)


@pytest.fixture
def read(tmp_path):
    return Reader(tmp_path)
