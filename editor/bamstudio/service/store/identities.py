"""The identities of all that has been accepted, so that nothing is processed twice."""

from collections.abc import Iterable

from sqlalchemy import Connection

from bamstudio.service.store.rows import marks, put_rows
from bamstudio.service.store.schema import IDENTITIES
from bamstudio.service.store.value_json import encode

_LOOKED_UP_AT_ONCE = 1_000
# A statement built by SQLAlchemy would keep the identities until the next full garbage collection.
_LOOK_UP = f"SELECT identity FROM {IDENTITIES.name} WHERE identity IN ({{}})"
# PostgreSQL takes long to plan a look-up of many values, and with stale statistics it reads the whole table.
_INSERT_NEW = (
    f"INSERT INTO {IDENTITIES.name} SELECT json_array_elements_text(%s::json) ON CONFLICT DO NOTHING RETURNING identity"
)


def claim(connection: Connection, identities: Iterable[str | None]) -> set[str]:
    """Store them, and give those that are new."""
    wanted = list(dict.fromkeys(filter(None, identities)))
    if wanted and connection.dialect.name == "postgresql":
        return set(connection.exec_driver_sql(_INSERT_NEW, (encode(wanted).decode(),)).scalars().all())
    new = set(wanted)
    for first in range(0, len(wanted), _LOOKED_UP_AT_ONCE):
        some = tuple(wanted[first : first + _LOOKED_UP_AT_ONCE])
        new -= set(connection.exec_driver_sql(_LOOK_UP.format(marks(connection, len(some))), some).scalars())
    put_rows(connection, IDENTITIES, [(each,) for each in wanted if each in new])
    return new
