"""The fork server imports this module once, so that each service forked from it starts quickly."""

import sqlalchemy.dialects.postgresql
import sqlalchemy.dialects.sqlite  # noqa: F401

import bamstudio.cli.main
import bamstudio.cli.serve
import bamstudio.service.server  # noqa: F401
from bamstudio.validation.validator import all_rules

all_rules()
