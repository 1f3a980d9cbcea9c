"""This module holds what only a store in PostgreSQL needs: checks of the server, and locks."""

from typing import Any

from sqlalchemy import Connection, Table, func, select, text
from sqlalchemy.exc import DBAPIError

_LOCK = 0x42414D53
_LOCK_NOT_AVAILABLE = "55P03"
_POOLER_ROUNDS = 3
_SCHEMA = """(SELECT oid FROM pg_namespace WHERE oid = coalesce(
    (SELECT relnamespace FROM pg_class WHERE oid = to_regclass('bam_notes')),
    (SELECT oid FROM pg_namespace WHERE nspname = current_schema())))"""
_FACTS = f"""SELECT current_setting('server_encoding') AS encoding, current_user AS role, {_SCHEMA} AS schema,
    has_schema_privilege({_SCHEMA}, 'CREATE') AS may_create"""
_HOLDERS = """SELECT DISTINCT pid, usename FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE relation = to_regclass(:name) AND granted AND pid <> pg_backend_pid() ORDER BY pid LIMIT 5"""
_VIEWS = """SELECT DISTINCT ev_class::regclass::text FROM pg_depend JOIN pg_rewrite ON pg_rewrite.oid = objid
    JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
    WHERE refobjid = to_regclass(quote_ident(:name)) AND attname = :column ORDER BY 1"""


class TableInUseError(Exception):
    """This error means that a table cannot be altered yet, because another session has it open."""


def obstacle(connection: Connection) -> str:
    """Return a clause that says why the service cannot work on this connection, or "" if it can."""
    facts = connection.execute(text(_FACTS)).one()
    connection.commit()
    if facts.encoding not in ("UTF8", "SQL_ASCII"):
        return f"its encoding {facts.encoding} cannot hold every character. Create a database with the encoding UTF8"
    if facts.schema is None:
        return f"the search_path names no schema that exists and that the role {facts.role} may use"
    if not facts.may_create:
        return f"the role {facts.role} may not create tables in the schema. Grant it CREATE there"
    if _shares_sessions(connection):
        return (
            "it is reached through a pooler that shares sessions, such as PgBouncer in transaction mode, so the lock "
            "that keeps a second service out would not hold. Connect directly, or use session mode"
        )
    return ""


def try_lock(connection: Connection) -> bool:
    """Take the write lock of the store in the connection's schema for the session, and tell whether that worked."""
    if not connection.scalar(text(f"SELECT pg_try_advisory_lock({_LOCK}, {_SCHEMA}::integer)")):
        return False
    # Without these, the server would keep the lock for two hours after its holder's machine vanished.
    connection.exec_driver_sql("SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5")
    connection.commit()
    return True


def try_lock_of_version_2(connection: Connection) -> bool:
    """Keep out, for this transaction, a service of the release that had one lock for a whole database."""
    return bool(connection.scalar(select(func.pg_try_advisory_xact_lock(_LOCK))))


def lock_for_altering(connection: Connection, table: Table) -> None:
    """Lock a table for this transaction, or soon raise `TableInUseError`, since a waiting lock blocks all readers."""
    name = connection.dialect.identifier_preparer.quote_identifier(table.name)
    try:
        with connection.begin_nested():
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = '1s'; LOCK TABLE {name}; SET LOCAL lock_timeout = 0")
    except DBAPIError as error:
        if getattr(error.orig, "sqlstate", None) != _LOCK_NOT_AVAILABLE:
            raise
        holders = connection.execute(text(_HOLDERS), {"name": name})
        sessions = ", ".join(f"process {pid} of {role}" for pid, role in holders) or "another session"
        raise TableInUseError(f"waiting to alter the table {table.name}, which is in use by {sessions}") from error


def views_on(connection: Connection, table: Table, column: str) -> list[str]:
    return list(connection.scalars(text(_VIEWS), {"name": table.name, "column": column}))


def _shares_sessions(connection: Connection) -> bool:
    """Tell whether the server's process changes between transactions, or also serves another connection."""
    driver: Any = connection.connection.driver_connection
    if (own := _process_of(connection)) == driver.info.backend_pid:  # A pooler announces a number of its own.
        return False
    with connection.engine.connect() as other:
        return any(_process_of(other) == own or _process_of(connection) != own for _ in range(_POOLER_ROUNDS))


def _process_of(connection: Connection) -> int | None:
    process: int | None = connection.scalar(select(func.pg_backend_pid()))
    connection.commit()
    return process
