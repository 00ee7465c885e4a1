"""Database servers, through SQLAlchemy, in a transaction that only reads."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from educe.errors import Error
from educe.tables.access import public
from educe.tables.queries import chosen_table, not_a_query, spooled
from educe.tables.reading import Reading, require
from educe.tables.table import Table

PASSWORD = "EDUCE_DB_PASSWORD"
_MYSQL = ("mysql", "mariadb")
_MYSQL_BIT = 16
"""The protocol's code for the type `BIT`."""
_READ_ONLY = {
    **dict.fromkeys(("postgresql", "oracle"), "SET TRANSACTION READ ONLY"),
    **dict.fromkeys(_MYSQL, "START TRANSACTION READ ONLY"),
}
# Not a comment that MySQL runs, `/*! … */`, nor one that PostgreSQL would nest.
_COMMENT = r"--[^\n]*\n|/\*(?!M?!)(?:(?!/\*).)*?\*/"
_QUERY = re.compile(rf"(?is)(?>\s|\(|{_COMMENT})*+(select|with|values|table)\b(?!.*\b(outfile|dumpfile)\b).*")
_WRITES = re.compile(
    r"(?i)\b(insert|update|delete|merge|drop|alter|create|truncate|grant|revoke|exec|execute|call|commit|into)\b"
)

# After a failed query, the pool logs a traceback for the cursor that it cannot close. We report the failure.
logging.getLogger("sqlalchemy.pool.impl.NullPool.educe").addHandler(logging.NullHandler())


def open_server(location: str, reading: Reading) -> Table:
    name = public(location)
    sql = require("sqlalchemy", "sql", f"reading {name}")
    password = None
    try:
        # libpq and hosting services also write `postgres://`, which SQLAlchemy does not know.
        url = sql.make_url(re.sub(r"^postgres\b", "postgresql", location))
        password = _password(url.password, name)
        engine = sql.create_engine(
            url.set(password=password), poolclass=sql.NullPool, pool_logging_name="educe"
        )
        with engine.connect() as connection:  # it ends with a rollback
            return _read(connection, name, reading)
    except Error:
        raise
    except ImportError as error:
        mend = "install it with pip, or name a driver that you have, as in mysql+pymysql://…"
        raise Error(
            f"reading {name} needs its driver, `{error.name}`", help=mend, code="missing-extra"
        ) from None
    except Exception as error:  # each driver has exceptions of its own
        cause = " ".join(str(getattr(error, "orig", None) or error).replace(location, name).split())
        for secret in (password, quote(password, safe="")) if password else ():
            cause = cause.replace(secret, "***")
        hint = f"educe takes the password from {PASSWORD}" if "password" in cause.lower() else None
        raise Error(f"cannot read {name}: {cause}", help=hint, code="cannot-read") from None


def _password(written: str | None, name: str) -> str | None:
    variable = re.fullmatch(r"\$\{(\w+)\}", written or "")
    if variable and variable[1] not in os.environ:
        raise Error(
            f"the password of {name} is to be in {variable[1]}, which is not set", code="missing-password"
        )
    return os.environ[variable[1]] if variable else written or os.environ.get(PASSWORD)


def _read(connection: Any, name: str, reading: Reading) -> Table:
    dialect, streaming = connection.dialect.name, {"yield_per": 2000}
    if dialect in _READ_ONLY:
        connection.exec_driver_sql(_READ_ONLY[dialect])
    if dialect in _MYSQL and reading.most:  # its drivers cannot drop a result without reading it to the end
        connection.exec_driver_sql(f"SET sql_select_limit = {int(reading.most) + 1}")
    if reading.query:
        query = reading.query.rstrip("; \t\r\n")
        if ";" in query or not _QUERY.fullmatch(query) or dialect not in _READ_ONLY and _WRITES.search(query):
            raise not_a_query(name)
        result = connection.exec_driver_sql(query, execution_options=streaming | {"no_parameters": True})
    else:
        result = connection.execute(_whole_table(connection, name, reading), execution_options=streaming)
    with result:
        return spooled(
            name, list(result.keys()), _with_bits(result) if dialect in _MYSQL else result, reading
        )


def _whole_table(connection: Any, name: str, reading: Reading) -> Any:
    import sqlalchemy as sql

    inspector = sql.inspect(connection)
    schema, _, table = (reading.table or "").rpartition(".")
    if not (table and inspector.has_table(table, schema or None)):  # it also knows materialised views
        schema, table = (
            "",
            chosen_table(inspector.get_table_names() + inspector.get_view_names(), name, reading),
        )
    return sql.select(sql.text("*")).select_from(sql.table(table, schema=schema or None))


def _with_bits(result: Any) -> Iterable[Any]:
    """MySQL's `BIT`, which often holds a truth, as a number. Its drivers give bytes."""
    bits = {i for i, column in enumerate(result.cursor.description) if column[1] == _MYSQL_BIT}

    def read(row: Any) -> list[Any]:
        return [int.from_bytes(c) if i in bits and type(c) is bytes else c for i, c in enumerate(row)]

    return map(read, result) if bits else result
