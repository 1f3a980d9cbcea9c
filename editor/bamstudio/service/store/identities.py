"""This module stores the identities of accepted events and messages, so that none is processed twice."""

from collections.abc import Iterable

from sqlalchemy import Connection

from bamstudio.service.store.rows import placeholders, put_rows
from bamstudio.service.store.schema import IDENTITIES
from bamstudio.service.store.value_json import decode, encode

_LOOKUP_SIZE = 1_000
# A statement built by SQLAlchemy would keep the identities until the next full garbage collection.
_LOOK_UP = f"SELECT identity FROM {IDENTITIES.name} WHERE identity IN ({{}})"
# PostgreSQL takes long to plan a look-up of many values, and with stale statistics it reads the whole table.
_INSERT_NEW = (
    f"WITH new AS (INSERT INTO {IDENTITIES.name} SELECT json_array_elements_text(%s::json) ON CONFLICT DO NOTHING "
    "RETURNING identity) SELECT coalesce(json_agg(identity), '[]')::text FROM new"
)
_PROBE_EACH = (
    "SELECT found.identity FROM json_array_elements_text(%s::json) AS wanted (identity), "
    f"LATERAL (SELECT identity FROM {IDENTITIES.name} WHERE identity = wanted.identity LIMIT 1) AS found"
)


def claim(connection: Connection, identities: Iterable[str | None]) -> set[str]:
    """Store the identities, and return those that were not stored before."""
    wanted = list(dict.fromkeys(filter(None, identities)))
    if wanted and connection.dialect.name == "postgresql":
        return set(decode(connection.exec_driver_sql(_INSERT_NEW, (encode(wanted).decode(),)).scalar_one()))
    new = set(wanted) - stored_among(connection, wanted)
    put_rows(connection, IDENTITIES, [(identity,) for identity in wanted if identity in new])
    return new


def stored_among(connection: Connection, identities: list[str]) -> set[str]:
    """Return those of the identities that are stored."""
    if identities and connection.dialect.name == "postgresql":
        return set(connection.exec_driver_sql(_PROBE_EACH, (encode(identities).decode(),)).scalars().all())
    found: set[str] = set()
    for first in range(0, len(identities), _LOOKUP_SIZE):
        chunk = tuple(identities[first : first + _LOOKUP_SIZE])
        found.update(connection.exec_driver_sql(_LOOK_UP.format(placeholders(connection, len(chunk))), chunk).scalars())
    return found
