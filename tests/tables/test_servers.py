"""Real database servers: a throwaway PostgreSQL, and the empty databases whose URLs EDUCE_TEST_DATABASES lists."""

import os
from decimal import Decimal

import pytest

import educe
from educe.tables import Reading, open_table

sql = pytest.importorskip("sqlalchemy")


@pytest.fixture(params=["postgresql", *os.environ.get("EDUCE_TEST_DATABASES", "").split()])
def server(request):
    url = request.getfixturevalue("postgresql") if request.param == "postgresql" else request.param
    engine = sql.create_engine(url, poolclass=sql.NullPool)
    columns = sql.Column("id", sql.Integer), sql.Column("price", sql.Numeric(9, 2))
    table = sql.Table("50% Off", sql.MetaData(), *columns)
    table.create(engine)
    with engine.begin() as connection:
        connection.execute(table.insert(), [{"id": 1, "price": Decimal("5.50")}, {"id": 2, "price": None}])
    yield url, engine, '"50% Off"' if engine.name == "postgresql" else "`50% Off`"
    table.drop(engine)


def rows(url, **options):
    return [cells for _, cells in open_table(url, Reading(**options)).records()]


def test_a_table_is_found_in_any_case_and_with_its_schema(server):
    url, engine, _ = server
    for name in ("50% off", f"{sql.inspect(engine).default_schema_name}.50% Off"):
        assert rows(url, table=name) == [[1, Decimal("5.5")], [2, None]]


def test_a_query_goes_as_it_is_written(server):
    url, _, table = server
    assert rows(url, query=f"/* mine */ select ':a%' from {table} where id = 1;") == [[":a%"]]


def test_a_bit_is_a_truth(server):
    url, engine, _ = server
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.exec_driver_sql("create table flags (a bit(1))")
        connection.exec_driver_sql("insert into flags values (b'1'), (b'0')")
        try:
            found = list(educe.parse('ask a "?". b if a.').batch(url, table="flags"))
        finally:
            connection.exec_driver_sql("drop table flags")
    assert [row["b"] for row in found] == [True, False]


def test_a_vast_result_is_refused_without_reading_it(server):
    url, _, table = server
    with pytest.raises(educe.Error, match="more than 1,000 rows"):
        rows(url, query=f"select t0.id from {', '.join(f'{table} t{n}' for n in range(32))}", most=1000)
