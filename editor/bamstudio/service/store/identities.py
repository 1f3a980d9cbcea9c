"""This module stores the identities of accepted events and messages, so that none is processed twice."""

from collections.abc import Collection, Iterable
from hashlib import sha256

from sqlalchemy import Connection, bindparam, delete, select

from bamstudio.service.store.rows import placeholders, put_rows
from bamstudio.service.store.schema import IDENTITIES, internal_table
from bamstudio.service.store.value_json import decode, encode

ERASED_IDENTITIES = internal_table("erased_identities", "digest", "digest")
"""This table has a hash in place of each identity that could reveal an erased case."""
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
    if erased := _erased_among(connection, wanted):
        wanted = [identity for identity in wanted if identity not in erased]
    if wanted and connection.dialect.name == "postgresql":
        return set(decode(connection.exec_driver_sql(_INSERT_NEW, (encode(wanted).decode(),)).scalar_one()))
    new = set(wanted) - _plain_among(connection, wanted)
    put_rows(connection, IDENTITIES, [(identity,) for identity in wanted if identity in new])
    return new


def stored_among(connection: Connection, identities: list[str]) -> set[str]:
    """Return those of the identities that are stored."""
    return _plain_among(connection, identities) | _erased_among(connection, identities)


def conceal(connection: Connection, identities: Collection[str]) -> None:
    """Replace stored identities by their hashes, by which duplicates are still recognised."""
    if plain := _plain_among(connection, list(identities)):
        deleting = delete(IDENTITIES).where(IDENTITIES.c.identity == bindparam("plain"))
        connection.execute(deleting, [{"plain": identity} for identity in plain])
        put_rows(connection, ERASED_IDENTITIES, [(_digest(identity),) for identity in plain])


def _erased_among(connection: Connection, identities: list[str]) -> set[str]:
    if not identities or connection.scalar(select(ERASED_IDENTITIES).limit(1)) is None:
        return set()
    by_digest = {_digest(identity): identity for identity in identities}
    digests, found = list(by_digest), set[str]()
    for first in range(0, len(digests), _LOOKUP_SIZE):
        chunk = tuple(digests[first : first + _LOOKUP_SIZE])
        query = f"SELECT digest FROM {ERASED_IDENTITIES.name} WHERE digest IN ({placeholders(connection, len(chunk))})"
        found.update(by_digest[digest] for digest in connection.exec_driver_sql(query, chunk).scalars())
    return found


def _digest(identity: str) -> int:
    return int.from_bytes(sha256(identity.encode()).digest()[:8], signed=True)


def _plain_among(connection: Connection, identities: list[str]) -> set[str]:
    if identities and connection.dialect.name == "postgresql":
        return set(connection.exec_driver_sql(_PROBE_EACH, (encode(identities).decode(),)).scalars().all())
    found: set[str] = set()
    for first in range(0, len(identities), _LOOKUP_SIZE):
        chunk = tuple(identities[first : first + _LOOKUP_SIZE])
        found.update(connection.exec_driver_sql(_LOOK_UP.format(placeholders(connection, len(chunk))), chunk).scalars())
    return found
