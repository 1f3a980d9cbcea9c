"""These helpers run `bamstudio` commands in the tests' own process."""

import json
from decimal import Decimal

from click.testing import CliRunner

from bamstudio.cli.main import commands


def bamstudio(*arguments, stdin=None):
    return CliRunner().invoke(commands, list(map(str, arguments)), stdin, catch_exceptions=False)


def as_json(*arguments, status=0, stdin=None):
    result = bamstudio(*arguments, "--format", "json", stdin=stdin)
    assert result.exit_code == status, result.stderr
    return json.loads(result.stdout, parse_float=Decimal)


def refusal(*arguments):
    result = bamstudio(*arguments)
    assert result.exit_code == 2
    return result.stderr
