"""`relation … from`, and what a knowledge base may reach."""

import os
import socket
import sqlite3
from contextlib import closing
from decimal import Decimal

import pytest

import educe
from educe.limits import Limits

ORDERS = [
    ["Amount", "note", "ID", "Customer"],
    [5.5, "x", "007", "Ann"],
    [None, "", "2", "Bob"],
    *[[4, "", "3", "ann"]] * 2,
]
RULES = """
relation order(id, customer, amount: number) from {}.
vip(ann). urgent(3).
spent(?c) = sum(?a for order(customer: ?c, amount: ?a)) if order(customer: ?c).
"""


def load(save, origin, **settings):
    return educe.load(save("kb/shop.kb", RULES.format(origin)), **settings)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".ods", ".parquet", ".jsonl", ".sqlite"])
def test_equal_rows_both_count_and_an_empty_cell_is_unknown(suffix, save):
    save(f"kb/data/order{suffix}", ORDERS)
    kb = load(save, f'"data/order{suffix}"')
    result = kb.run()
    assert result["spent(ann)"].value == Decimal("13.5")
    assert result["spent(Bob)"].status == "unknown"
    assert kb.session().query('order(id: "007") and order(id: ?i) and urgent(?i)').status == "yes"
    row = 3 if suffix in (".parquet", ".jsonl", ".sqlite") else 4
    assert f"order{suffix}:{row}" in result.how("spent(ann)")


def test_a_bad_cell_is_cited_with_the_statement_and_the_row(save):
    save("kb/o.csv", "id,customer,amount\n1,a,2\n2,b,lots\n")
    with pytest.raises(educe.Error, match=r"shop.kb:2:.*o.csv:3: lots does not fit amount"):
        load(save, '"o.csv"')


def test_options_stand_in_the_statement(save):
    save("kb/o.csv", 'id,customer,amount\n1,ann,"1,500"\n')
    with pytest.raises(educe.Error, match='`decimal "point"` or `decimal "comma"`'):
        load(save, '"o.csv"')
    assert load(save, '"o.csv" decimal "comma"').run()["spent(ann)"].value == Decimal("1.5")
    with pytest.raises(educe.Error, match="did you mean `decimal`"):
        load(save, '"o.csv" decimals "comma"')
    with pytest.raises(educe.Error, match="`sheet` does not apply"):
        load(save, '"o.csv" sheet "May"')


def test_a_query_names_the_columns(save):
    save("kb/sales.sqlite", ORDERS)
    origin = '"sqlite:///sales.sqlite" query "select id, customer, 2 * amount as amount from sales where amount > 5"'
    assert load(save, origin).run()["spent(ann)"].value == 11


@pytest.mark.parametrize(
    "query",
    [
        "delete from sales returning *",
        "drop table sales",
        "select * from sales; drop table sales",
        "attach 'other.sqlite' as other",
        "vacuum into 'other.sqlite'",
        "pragma user_version = 7",
    ],
)
def test_a_database_is_read_only(query, save, tmp_path):
    before = save("kb/sales.sqlite", ORDERS).read_bytes()
    with pytest.raises(educe.Error, match="read-only|one statement"):
        load(save, f'"sales.sqlite" query "{query}"')
    assert (tmp_path / "kb/sales.sqlite").read_bytes() == before
    assert not list(tmp_path.rglob("other*"))


def test_a_missing_database_is_not_created(save, tmp_path):
    with pytest.raises(educe.Error, match="cannot read"):
        load(save, '"sqlite:///none.db"')
    assert not list(tmp_path.rglob("*.db"))


@pytest.mark.parametrize("origin", ['"o.csv"', '"sales.sqlite" table "sales"'])
def test_a_table_with_too_many_rows_is_refused(origin, save):
    save("kb/o.csv", ORDERS), save("kb/sales.sqlite", ORDERS)
    with pytest.raises(educe.Error, match="more than 3 rows"):
        load(save, origin, limits=Limits(facts=3))


@pytest.mark.parametrize(
    "statement",
    [
        'relation r(id) from "../other/order.csv".',
        'relation r(id) from "{folder}/other/order.csv".',
        'relation r(id) from "link/order.csv".',
        'relation r(id) from "../kb2/order.csv".',
        'relation order(id) from "sqlite:///../other/order.sqlite".',
        'include "../other/more.kb".',
        'include "inner/climbs.kb".',
        'reasoner past: cases(inputs: [id], output: customer) from "../other/order.csv".',
    ],
)
def test_a_file_outside_the_folder_needs_a_flag(statement, save, tmp_path, cli):
    save("other/order.csv", ORDERS), save("other/order.sqlite", ORDERS), save("kb2/order.csv", ORDERS)
    save("other/more.kb", "a."), save("kb/inner/climbs.kb", 'include "../../other/more.kb".')
    (tmp_path / "kb/link").symlink_to(tmp_path / "other")
    path = save("kb/main.kb", statement.format(folder=tmp_path))
    refused = cli("run", path)
    assert refused.exit_code == 2 and "outside the folder" in refused.stderr and "--allow" in refused.stderr
    allowed = cli("run", path, "--allow", "other", "--allow", "kb2/order.csv")
    assert allowed.exit_code == 0, allowed.stderr


def test_a_pipe_in_the_folder_does_not_hang_the_load(save, tmp_path):
    save("kb/x", "")
    os.mkfifo(tmp_path / "kb/o.csv")
    with pytest.raises(educe.Error, match="not an ordinary file"):
        load(save, '"o.csv"')


@pytest.fixture
def server(save, monkeypatch):
    """A dialect of SQLAlchemy that stands for a server: SQLite behind a host name and a password."""
    sqlalchemy = pytest.importorskip("sqlalchemy")
    from sqlalchemy.dialects.sqlite.pysqlite import SQLiteDialect_pysqlite

    path, logins = save("server/sales.sqlite", ORDERS), []

    class Dialect(SQLiteDialect_pysqlite):
        supports_statement_cache = False

        def create_connect_args(self, url):
            logins.append(url.password)
            if url.password != "s3cret/!":
                raise sqlite3.OperationalError(f"the password {url.password} is wrong")
            return [str(path)], {}

    monkeypatch.setitem(sqlalchemy.dialects.registry.impls, "mock", lambda: Dialect)
    monkeypatch.setattr(socket.socket, "connect", None)
    return logins


def test_a_server_needs_a_flag_and_takes_its_password_from_the_environment(server, save, monkeypatch):
    origin = '"mock://ann@db.invalid/shop" table "sales"'
    monkeypatch.setenv("EDUCE_DB_PASSWORD", "s3cret/!")
    for allow in ([], ["mock://db.invalid/other"], ["mock://db"], ["mock://bob@db.invalid"], ["."]):
        with pytest.raises(educe.Error, match="--allow 'mock://ann@db.invalid/shop'"):
            load(save, origin, allow=allow)
    with pytest.raises(educe.Error, match="--allow"):
        load(save, '"mock://ann@db.invalid/shop?host=elsewhere.invalid"', allow=["mock://db.invalid"])
    assert not server
    assert load(save, origin, allow=["mock://db.invalid"]).run()["spent(ann)"].value == Decimal("13.5")
    monkeypatch.delenv("EDUCE_DB_PASSWORD")
    monkeypatch.setenv("SHOP", "s3cret/!")
    assert (
        load(save, origin.replace("ann@", "ann:${SHOP}@"), allow=["mock://db.invalid"])
        .run()["spent(ann)"]
        .value
    )


@pytest.mark.parametrize(
    "url",
    [
        "mock://ann@db.invalid/shop",
        "mock://ann:hunter2@db.invalid/shop",
        "mock://db.invalid/shop?password=hunter2",
    ],
)
def test_a_password_is_never_printed(url, server, save, monkeypatch, cli):
    monkeypatch.setenv("EDUCE_DB_PASSWORD", "hunter2")
    path, rules = save("kb/shop.kb", RULES.format(f'"{url}"')), save("ask.kb", 'ask a "?". if a then b.')
    for done in (cli("run", path, "--allow", "mock://db.invalid"), cli("batch", rules, url)):
        assert done.exit_code == 2 and "db.invalid" in done.stderr and "hunter2" not in done.output


@pytest.mark.parametrize(
    "query",
    ["delete from sales", "select 1; commit; delete from sales", "with a as (select 1) delete from sales"],
)
def test_a_server_takes_nothing_but_a_query(query, server, save, monkeypatch):
    monkeypatch.setenv("EDUCE_DB_PASSWORD", "s3cret/!")
    with pytest.raises(educe.Error, match="read-only"):
        load(save, f'"mock://db.invalid/shop" query "{query}"', allow=["mock://db.invalid"])
    with closing(sqlite3.connect("server/sales.sqlite")) as database:
        assert database.execute("select count(*) from sales").fetchone() == (4,)


@pytest.mark.parametrize("order", [1, -1])
def test_untyped_columns_that_are_joined_are_read_alike(order, save):
    save("sections.csv", "code,fee\n1.1,5\n1.10,7\n"), save("cited.csv", "code\n1.10\n")
    tables = ['relation section(code, fee) from "sections.csv".', 'relation cited(code) from "cited.csv".']
    kb = educe.parse(" ".join(tables[::order]) + " due = sum(?f for cited(?c) and section(?c, ?f)).")
    assert kb.run()["due"].value == 7


def test_an_untyped_column_that_is_computed_with_holds_numbers_however_they_are_spelt(save):
    save("o.csv", 'id,amount\n1,5.50\n2,5.5\n3,007\n4,"1,000.25"\n')
    kb = educe.parse('relation order(id, amount) from "o.csv". total = sum(?a for order(amount: ?a)).')
    assert kb.run()["total"].value == Decimal("1018.25")


def test_an_untyped_column_that_is_joined_with_text_gets_the_codes_of_a_sheet(save):
    save("zones.xlsx", [["zip", "rate"], [90210, 7], ["01234", 5]])
    rules = 'ask c: text "?". fee = ?r if c is ?z and zone(?z, ?r).'
    kb = educe.parse(f'relation zone(zip, rate) from "zones.xlsx". {rules}')
    assert [kb.run({"c": code})["fee"].value for code in ("90210", "01234")] == [7, 5]
