"""Tables as pandas, polars, XlsxWriter, SQLite and Arrow really write them."""

import gzip
import sqlite3
import zipfile
from contextlib import closing
from decimal import Decimal
from fractions import Fraction

import numpy
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

import educe
from educe.tables import Reading, read_table, write_table


def read(kind, source, **options):
    """The values that an input `x` of this type gets from each row."""
    rows = educe.parse(f'ask x: {kind} "?". goal y. y = x.').batch(source, **options)
    return [row["error"] or row["y"] for row in rows]


def facts(path, field="x"):
    kb = educe.parse(f'relation r({field}) from "{path}".')
    return {answer.bindings["x"] for answer in kb.session().query("r(x: ?x)")}


def formatted(cells):
    """A workbook with a column `x` of pairs of number and format."""
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "x")
        for row, (number, pattern) in enumerate(cells, 1):
            sheet.write(row, 0, number, book.add_format({"num_format": pattern}))
    return "t.xlsx"


@pytest.fixture(autouse=True)
def _in_a_fresh_folder(save):
    pass


def test_a_formula_that_pandas_left_at_zero_is_refused():
    pandas.DataFrame({"loan": [40000], "x": ["=A2*2"]}).to_excel("t.xlsx", index=False, engine="xlsxwriter")
    with pytest.raises(educe.Error, match="row 2: the formula in the column `x` has no saved value"):
        read("number", "t.xlsx")


@pytest.mark.parametrize("mode", ["auto", "manual"])
def test_every_cell_of_an_array_formula_is_without_a_value(mode):
    with xlsxwriter.Workbook("t.xlsx") as book:
        book.set_calc_mode(mode)
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["other", "x"])
        sheet.write_array_formula("A2:B3", "{=MUNIT(2)}")
    with pytest.raises(educe.Error, match="row 2: the formula in the column `x`"):
        read("number", "t.xlsx")


def test_a_formula_keeps_a_value_that_was_given_and_no_false_zero_is_passed_on():
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["x", "other"])
        sheet.write_formula("A2", "=2*4", None, 8)
        sheet.write_row("B2", ["=A2+1"]), sheet.write_row("A3", [0, 0])
    rows = educe.parse('ask x: number "?". y = x.').batch("t.xlsx")
    assert [(row["y"], row["other"]) for row in rows] == [(8, ""), (0, 0)]


@pytest.mark.parametrize(
    ("number", "pattern", "text"),
    [
        (501, "00000", "00501"),
        (123456, "00000", "123456"),
        (5011234, "00000\\-0000", "00501-1234"),
        (78051120, "000-00-0000", "078-05-1120"),
        (5551234, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "555-1234"),
        (2125551234, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(212) 555-1234"),
        (123456789, '0#" "##" "##" "##" "##', "01 23 45 67 89"),
        (42, '"INV-"0000', "INV-0042"),
        (10203, "00\\.00\\.00", "01.02.03"),
        (1.1, "0.00", "1.10"),
        (1.1, "General", "1.1"),
        (1.25, "0.0", "1.25"),  # the format hides a digit
        (90210, "#,##0;[Red]-#,##0", "90210"),  # what polars gives every column of whole numbers
    ],
)
def test_a_text_column_gets_a_code_as_the_sheet_shows_it(number, pattern, text):
    assert read("text", formatted([(number, pattern)])) == [text]
    assert read("number", "t.xlsx") == [Decimal(str(number))]


def test_a_multi_valued_column_gets_codes_and_refuses_formulas_too():
    kb = educe.parse('ask x: any text "?". if x is "00501" then y.')
    assert next(kb.batch(formatted([(501, "00000")])))["y"] is True
    with pytest.raises(educe.Error, match="no saved value"):
        kb.batch(formatted([("=1+500", "00000")]))


def test_an_untyped_column_keeps_the_codes_of_a_sheet_and_reads_its_amounts():
    assert facts(formatted([(501, "00000"), (2134, "00000")])) == {"00501", "02134"}
    assert set(map(str, facts(formatted([(1.1, "0.00"), (1.1, "0.0")])))) == {"1.10", "1.1"}
    amounts = [(5.5, "0.00"), (5.5, "0.00"), (4, "0.00"), (7, '0 "kg"'), (1200, "# ##0")]
    assert facts(formatted(amounts)) == {Decimal("5.5"), 4, 7, 1200}


def test_codes_that_are_one_number_stay_two(save):
    save("t.json", '[{"x": 1.10}, {"x": 1.1}]'), save("t.csv", "x\n1.10\n1.1\n")
    for name in ("t.json", "t.csv"):
        assert read("text", name) == ["1.10", "1.1"]
        assert set(map(str, facts(name))) == {"1.10", "1.1"}
    assert facts(save("t.csv", "x\n5.50\n4.00\n5.50\n").name) == {Decimal("5.5"), 4}


@given(st.lists(st.from_regex(r"[-+$]?[01]{1,2}(\.[01]{0,2})?", fullmatch=True), min_size=1, max_size=6))
def test_an_untyped_column_never_merges_different_cells(cells):
    with open("t.csv", "w") as file:
        file.write("x,other\n" + "".join(f"{cell},a\n" for cell in cells))
    assert len(facts("t.csv")) == len(set(cells))


@pytest.mark.parametrize("delimiter", "\t|")
def test_stray_quotes_never_swallow_rows(delimiter, save):
    save("t.tsv", 'id\tx\n1\t"so he said\n2\tplain\n3\tdisk 5"\n4\tok\n'.replace("\t", delimiter))
    with pytest.raises(educe.Error, match='(?s)t.tsv:2: a quote is ambiguous.*quotes="none"'):
        read("text", "t.tsv")
    assert read("text", "t.tsv", quotes="none") == ['"so he said', "plain", 'disk 5"', "ok"]
    assert len(read("text", "t.tsv", quotes="double")) == 2


def test_a_quoted_cell_of_two_lines_needs_no_option():
    cells = ['two\nlines, "quoted"', "a\tb"]
    pandas.DataFrame({"x": cells}).to_csv("t.tsv", sep="\t")
    assert read("text", "t.tsv") == cells


@pytest.mark.parametrize("ending", ["gz", "bz2", "xz", "zip"])
def test_compressed_text_is_read(ending):
    frame = pandas.DataFrame({"x": ["Zoë", "007"]})
    frame.to_csv(f"t.csv.{ending}")
    frame.to_json(f"t.jsonl.{ending}", orient="records", lines=True)
    assert read("text", f"t.csv.{ending}") == read("text", f"t.jsonl.{ending}") == ["Zoë", "007"]


def test_an_archive_that_is_cut_short_or_holds_two_files_is_refused(save):
    save("t.csv.gz", gzip.compress(b"x\n" + b"1\n" * 999)[:-9])
    with pytest.raises(educe.Error, match="cannot read t.csv.gz"):
        read("number", "t.csv.gz")
    with zipfile.ZipFile("t.zip", "w") as archive:
        archive.writestr("a.csv", "x\n1\n"), archive.writestr("b.csv", "x\n2\n")
    with pytest.raises(educe.Error, match="holds 2 files"):
        read("number", "t.zip")


@pytest.mark.parametrize("name", ["t.csv.gz", "t.json", "t.xlsx", "t.parquet", "t.sqlite"])
def test_every_format_can_be_piped(name, save, cli):
    frame = pandas.DataFrame({"x": [21]})
    with closing(sqlite3.connect("t.sqlite")) as database:
        frame.to_sql("t", database)
    frame.to_csv("t.csv.gz"), frame.to_json("t.json"), frame.to_excel("t.xlsx"), frame.to_parquet("t.parquet")
    with open(name, "rb") as file:
        done = cli("batch", save("a.kb", 'ask x: number "?". y = 2 * x.'), "-", input=file.read())
    assert "21,42," in done.stdout


@pytest.mark.parametrize("indent", [0, 2])
@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table"])
def test_every_layout_of_to_json_gives_the_rows(orient, indent):
    pandas.DataFrame({"x": [1, 0], "n": ["a", "b"]}).to_json("t.json", orient=orient, indent=indent)
    assert read("number", "t.json") == [1, 0]


def test_json_takes_an_encoding_and_blank_lines(save):
    assert read("text", save("t.json", b'\n \n[{"x": "\xe9"}]'), encoding="windows-1252") == ["é"]
    damaged, whole = read("number", save("t.jsonl", '{"x": \n{"x": 2}\n'))
    assert "not JSON" in damaged and whole == 2


def test_a_parquet_folder_gives_its_partitions_as_columns(save):
    frame = pandas.DataFrame({"x": ["00501", "a/b c", None], "n": [1, 2, 3]})
    frame.to_parquet("by_pandas", partition_cols=["x"])
    polars.from_pandas(frame).write_parquet("by_polars", partition_by="x")
    for folder in ("by_pandas", "by_polars"):
        save(f"{folder}/_SUCCESS", ""), save(f"{folder}/.part.crc", "x")
        assert set(read("text", folder)) == {"00501", "a/b c", None}
        kb = educe.parse(f'relation r(x: text, n) from "{folder}".')
        assert kb.session().query('r(x: "00501", n: 1)').status == "yes"


def test_the_files_of_a_folder_come_in_order_and_may_differ_in_their_columns(save):
    save("t/part.10.parquet", [["x", "late"], [2.5, "a"]]), save("t/part.2.parquet", [["x"], [1]])
    assert read("number", "t") == [1, Decimal("2.5")] and read_table("t").names == ["x", "late"]
    save("t/notes.txt", "x")
    with pytest.raises(educe.Error, match="is a folder"):
        read("number", "t")


def test_a_link_in_a_folder_does_not_lead_out_of_the_knowledge_base(save):
    inside, outside = save("kb/t/a.parquet", [["x"], [1]]), save("b.parquet", [["x"], [2]])
    inside.with_name("b.parquet").symlink_to(outside)
    with pytest.raises(educe.Error, match="outside the folder"):
        educe.load(save("kb/a.kb", 'relation r(x) from "t".'))


@pytest.mark.parametrize("module", ["fts5(x)", "fts4(x)", "rtree(x, low, high)"])
def test_a_virtual_table_is_read_and_cannot_be_written(module, tmp_path):
    with closing(sqlite3.connect("t.db")) as database, database:
        database.executescript(f"create virtual table f using {module}; insert into f(x) values (3)")
    before = (tmp_path / "t.db").read_bytes()
    assert read("number", "t.db") == [3]
    assert read("number", "t.db", query="select value * x as x from f, json_each('[1, 2]')") == [3, 6]
    for query in ("insert into f(x) values (4)", "delete from f", "pragma page_size = 512"):
        with pytest.raises(educe.Error, match="read-only"):
            read_table("t.db", Reading(query=query))
    assert (tmp_path / "t.db").read_bytes() == before


SINGLE = numpy.float32([0.1, 0.2])


@pytest.mark.parametrize(
    "frame",
    [
        pandas.DataFrame({"x": pandas.Categorical(SINGLE)}),
        pandas.DataFrame({"x": pandas.arrays.SparseArray(SINGLE)}),
        pandas.DataFrame({"x": pandas.array(SINGLE, "Float32")}),
        pandas.DataFrame({"x": pandas.array(SINGLE, "float32[pyarrow]")}),
        pandas.DataFrame({"x": pandas.arrays.ArrowExtensionArray(pyarrow.array(SINGLE).dictionary_encode())}),
        pandas.DataFrame({"x": pandas.Series(list(SINGLE), dtype=object)}),
        polars.DataFrame({"x": SINGLE}),
    ],
    ids=lambda frame: str(frame["x"].dtype),
)
def test_single_precision_in_any_wrapping_keeps_its_short_form(frame):
    assert list(educe.parse('ask x: number "?". if x > 0.1 then y.').batch(frame)["y"]) == [False, True]
    assert read_table(frame).rows == [(Decimal("0.1"),), (Decimal("0.2"),)]


def test_single_precision_in_a_list_keeps_its_short_form():
    frame = polars.DataFrame({"x": polars.Series([[0.1, 0.2]], dtype=polars.List(polars.Float32))})
    frame.write_parquet("t.parquet")
    kb = educe.parse('ask x: any number "?". y = count(?x for x is ?x and ?x > 0.1).')
    assert kb.batch(frame)["y"][0] == next(kb.batch("t.parquet"))["y"] == 1


def test_long_and_sparse_whole_numbers_are_read():
    kb = educe.parse('ask x: number "?". y = x + 1.')
    assert list(kb.batch(pandas.DataFrame({"x": pandas.arrays.SparseArray([0, 2])}))["y"]) == [1, 3]
    wide = polars.DataFrame({"x": polars.Series([2**100], dtype=polars.Int128)})
    assert int(kb.batch(wide)["y"][0]) == 2**100 + 1


def test_every_writer_keeps_the_cents_of_a_large_amount(save, cli):
    kb = save("a.kb", 'ask base: number "?". tax = base * 0.16. third = 1 / 3. goal tax, third.')
    save("in.csv", "base\n987654321987654321\n")
    tax = "158024691518024691.36"
    for suffix in ("csv", "jsonl", "xlsx", "parquet"):
        assert cli("batch", kb, "in.csv", "-o", f"out.{suffix}").exit_code == 0
    assert all(tax in (kb.parent / name).read_text() for name in ("out.csv", "out.jsonl"))
    sheet, [row] = load_workbook("out.xlsx").active, pyarrow.parquet.read_table("out.parquet").to_pylist()
    assert (sheet["B2"].value, sheet["E2"].value) == (tax, pytest.approx(1 / 3))
    assert (row["tax"], row["third"]) == (Decimal(tax), 1 / 3)
    for library in (pandas, polars):
        result = educe.load(kb).batch(library.DataFrame({"base": [987654321987654321]}))
        assert (result["tax"][0], result["third"][0]) == (Decimal(tax), 1 / 3)


def test_a_fraction_is_written_as_a_decimal(save, cli):
    kb = save("a.kb", 'ask x: number "?". third = x / 3. whole = third * 3. goal third, whole.')
    row = cli("batch", kb, save("in.csv", "x\n100\n")).stdout.splitlines()[1].split(",")
    assert (row[1], row[4]) == ("33." + "3" * 26, "100")
    write_table(kb.with_suffix(".jsonl"), ["x"], [[Fraction(1, 3)]])
    assert kb.with_suffix(".jsonl").read_text() == '{"x": 0.' + "3" * 28 + "}\n"
