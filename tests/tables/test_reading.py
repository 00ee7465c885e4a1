"""A table as people save it reads as the clean one does, or the cause is named."""

import codecs
import sys
from datetime import date, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

import educe
from educe.tables import Reading, read_table, write_table
from educe.types import DATE, NUMBER, TEXT, YESNO
from educe.types.domains import Domain
from educe.types.values import NO, UNKNOWN, YES

DOMAINS = {
    "code": Domain(TEXT),
    "unit_price": Domain(NUMBER),
    "paid": Domain(YESNO),
    "due": Domain(DATE),
}
ROWS = [
    ("007", 1500, YES, date(2027, 4, 3)),
    ("None", Decimal("-2.5"), NO, date(2027, 4, 13)),
    ("Zoë", UNKNOWN, UNKNOWN, UNKNOWN),
]
CLEAN = "code,unit_price,paid,due\n007,1500,yes,2027-04-03\nNone,-2.5,no,2027-04-13\nZoë,,,\n"
SEMICOLONS = CLEAN.replace(",", ";")
SAVED = {
    "clean": CLEAN,
    "byte-order mark": codecs.BOM_UTF8 + CLEAN.encode(),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16, big end first": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "decimal commas": SEMICOLONS.replace("2.5", "2,5"),
    "points for thousands": SEMICOLONS.replace("2.5", "2,5").replace("1500", "1.500"),
    "commas for thousands": CLEAN.replace("1500", '"1,500"'),
    "spaces for thousands": CLEAN.replace("1500", "1\u202f500"),
    "accounting": CLEAN.replace("1500", '"$1,500.00"').replace("-2.5", "($2.50)"),
    "title": 'Prices, "net"; 2027,,,\nExported by: Ann\n\n' + CLEAN,
    "title that names a column": "Code\n" + CLEAN,
    "separator line": "sep=;\n" + SEMICOLONS,
    "empty rows": CLEAN.replace("\n", "\n,,,\n  \n"),
    "other headers": CLEAN.replace("code,unit_price,paid", " CODE ,Unit Price,Paid?"),
    "camel case": CLEAN.replace("unit_price", "unitPrice"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "empty last column": CLEAN.replace("\n", ",\n"),
    "header on each page": CLEAN.replace("Zoë", "code,unit_price,paid,due\nZoë"),
    "units": CLEAN.replace("007", ",(EUR),-,\n007"),
    "totals": CLEAN + "Total,1497.5,,\n",
    "letters for truths": CLEAN.replace("yes", "Y").replace("no,", "FALSE,"),
    "markers for blanks": CLEAN.replace(",,,", ",N/A,NULL,-"),
    "decomposed accent": CLEAN.replace("ë", "e\u0308"),
    "day first": CLEAN.replace("2027-04-03", "03/04/2027").replace("2027-04-13", "13/04/2027"),
    "month first": CLEAN.replace("2027-04-03", "4/3/2027 12:00 AM").replace("2027-04-13", "4/13/2027 0:00"),
    "named months": CLEAN.replace("2027-04-03", "3rd Apr 2027").replace(
        "2027-04-13", '"Tue, April 13, 2027"'
    ),
}


def read(path, **options):
    return read_table(path, Reading(**options), DOMAINS, others=False).rows


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(how, save):
    assert read(save("t.csv", SAVED[how])) == ROWS


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".jsonl", ".sqlite", ".tsv"])
def test_every_format_gives_the_same_rows(suffix, save):
    rows = [
        ("007", 1500.0, True, date(2027, 4, 3)),
        ("None", -2.5, False, date(2027, 4, 13)),
        ("Zoë", *[None] * 3),
    ]
    assert read(save(f"t{suffix}", [list(DOMAINS), *rows])) == ROWS


@pytest.mark.parametrize(
    ("content", "words", "option"),
    [
        (
            SAVED["day first"].replace("13/04/2027", "2027-04-13"),
            "t.csv:2: 03/04/2027 .* `due`.*--dates dmy",
            {"dates": "dmy"},
        ),
        (SAVED["day first"].replace("13/04/2027", "04/13/2027") + "x,,,14/04/2027\n", "ambiguous", None),
        (
            SAVED["commas for thousands"].replace("-2.5", "-25e-1"),
            "t.csv:2: 1,500 .*--decimal point",
            {"decimal": "point"},
        ),
        (
            SEMICOLONS.replace("1500", "1.500").replace("-2.5", "-25e-1"),
            "1.500 .* the point",
            {"decimal": "comma"},
        ),
        (
            CLEAN.encode("cp1252"),
            "t.csv:4: .* not UTF-8.*--encoding windows-1252",
            {"encoding": "windows-1252"},
        ),
        (CLEAN.encode("utf-16-le"), "--encoding utf-16le", {"encoding": "utf-16le"}),
        (CLEAN.replace("2027-04-03", "03/04/27"), "two digits", None),
        (CLEAN.replace("1500", "1,500"), "t.csv:2: the row has 5 cells, but the header has 4", None),
        (CLEAN.replace("007", '"007'), "t.csv:2: a quote", None),
        (CLEAN.replace("1500", "15%"), "t.csv:2: .*15%.* does not fit unit_price", None),
        (CLEAN.replace("paid", "payd"), "no column `paid`.*did you mean `payd`", None),
        (CLEAN.replace("due", "Code"), "`code` twice, in columns 1 and 4", None),
        (CLEAN + "Total,9,,\n", "t.csv:5: .* totals", None),
        ("", "is empty", None),
    ],
)
def test_a_doubt_stops_with_its_cause_and_the_option_that_settles_it(content, words, option, save):
    path = save("t.csv", content)
    with pytest.raises(educe.Error, match=f"(?s){words}"):
        read(path)
    assert not option or read(path, **option) == ROWS


def test_the_cell_that_settles_a_column_may_be_far_down(save):
    path = save("t.csv", "day;sum\n" + "03/04/2027;1.500\n" * 5000 + "04/30/2027;0,5\n")
    assert read_table(path).rows[0] == (date(2027, 3, 4), 1500)


def test_types_are_inferred_from_the_whole_column(save):
    text = "zip,doors,size,flag,kind,seen\n007,2,1,y,None,2027-01-02\n"
    text += "120,5more,2.5,N,NA,2027-01-03 09:30\n9,2,?,,none,\n"
    data = read_table(save("t.csv", f"Survey of 2027,,,,,\n{text}"))
    assert [domain.type.name for domain in data.domains] == [
        "word",
        "word",
        "number",
        "yesno",
        "word",
        "time",
    ]
    assert data.rows == [
        ("007", "2", 1, YES, "None", datetime(2027, 1, 2)),
        ("120", "5more", Decimal("2.5"), NO, "NA", datetime(2027, 1, 3, 9, 30)),
        ("9", "2", UNKNOWN, UNKNOWN, "None", UNKNOWN),
    ]
    assert data.lines == [3, 4, 5]


def test_spellings_of_one_word_are_one_value(save):
    path = save("t.csv", "sky,n\nRAIN,1\nrain.,1\nｒａｉｎ,1\n rain ,1\nsun,１．５\n")
    assert read_table(path).rows == [*[("rain", 1)] * 4, ("sun", Decimal("1.5"))]


def test_one_slip_does_not_turn_a_column_of_numbers_into_words(save):
    path = save("t.csv", "id,size\n" + "".join(f"{i},{i * 1.5}\n" for i in range(9)) + "9,about 6\n")
    with pytest.raises(educe.Error, match="t.csv:11: .*about 6"):
        read_table(path)


def test_a_sheet_is_found_by_its_header_and_a_tie_is_not_guessed(save):
    table = [["Report"], [], list(DOMAINS), ["a", 0.1 + 0.2, "Y", datetime(2027, 4, 3)]]
    expected = [("a", Decimal("0.3"), YES, date(2027, 4, 3))]
    assert read(save("one.xlsx", {"Notes": [["Read me"]], "Data": table})) == expected
    path = save("two.xlsx", {"May": table[:-1], "June": table})
    with pytest.raises(educe.Error, match="--sheet May` or `--sheet June"):
        read(path)
    assert read(path, sheet="june") == expected


def test_a_merged_cell_speaks_for_each_of_its_rows(save):
    path = save("t.xlsx", [[], [None, "region", "n"], [None, "north", 1], [None, None, 2], [None, None, 3]])
    book = pytest.importorskip("openpyxl").load_workbook(path)
    book.active.merge_cells("B3:B4")
    book.save(path)
    assert read_table(path).rows == [("north", 1), ("north", 2), (UNKNOWN, 3)]


def test_single_precision_keeps_its_short_form(tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    parquet.write_table(arrow.table({"x": arrow.array([0.1], "float32")}), tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet").rows == [(Decimal("0.1"),)]


@pytest.mark.parametrize(
    ("location", "module", "extra"),
    [
        ("t.xlsx", "python_calamine", "xlsx"),
        ("t.parquet", "pyarrow.parquet", "parquet"),
        ("none://", "sqlalchemy", "sql"),
    ],
)
def test_a_missing_extra_gets_an_install_hint(location, module, extra, save, monkeypatch):
    save("t.xlsx", "x"), save("t.parquet", "x")
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(educe.Error, match=rf'pip install "\.\[{extra}\]"'):
        read_table(location)


@given(
    st.lists(st.decimals(-(10**9), 10**9, places=3), min_size=1, max_size=5),
    st.sampled_from([("", "."), (",", "."), (" ", "."), ("'", "."), ("", ","), (".", ","), ("\u00a0", ",")]),
)
def test_numbers_in_any_notation_are_read_rightly_or_refused(tmp_path_factory, numbers, marks):
    cells = [f"{number.normalize():,f}".translate(dict(zip(b",.", marks, strict=True))) for number in numbers]
    path = tmp_path_factory.getbasetemp() / "numbers.csv"
    path.write_text("id;n\n" + "".join(f"x;{cell}\n" for cell in cells), "utf-8")
    try:
        rows = read_table(path, domains={"n": Domain(NUMBER)}, others=False).rows
    except educe.Error as error:
        assert "ambiguous" in error.message
        reading = Reading(decimal="point" if marks[1] == "." else "comma")
        rows = read_table(path, reading, {"n": Domain(NUMBER)}, others=False).rows
    assert [number for (number,) in rows] == numbers


def test_what_a_spreadsheet_would_run_is_written_as_text(tmp_path):
    cells = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "\t=1", " =1", "-5", "-1,5", "+3e2", -4, "a=b", "x\r=1"]
    write_table(tmp_path / "t.csv", ["=head"], [[cell] for cell in cells])
    assert (tmp_path / "t.csv").read_bytes().decode().split("\n") == [
        *("'=head", "'=1+1", "'+cmd", "'-2+3", "'@SUM(A1)", "'\t=1", "' =1"),
        *("-5", '"-1,5"', "+3e2", "-4", "a=b", '"x\r=1"', ""),
    ]


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
def test_a_file_appears_only_when_it_is_complete(suffix, save):
    def rows():
        yield from [[1]] * 5000
        raise KeyboardInterrupt

    path = save(f"t{suffix}", "as it was")
    with pytest.raises(KeyboardInterrupt):
        write_table(path, ["n"], rows())
    assert [file.read_text() for file in path.parent.iterdir()] == ["as it was"]


def test_a_parquet_column_takes_the_type_that_holds_all_its_cells(tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    rows = [[1, 1, 2**60, None]] * 3000 + [[Decimal("0.5"), "one", 0.5, True]]
    write_table(tmp_path / "t.parquet", ["a", "b", "c", "a"], rows)
    first, *_, last = parquet.read_table(tmp_path / "t.parquet").to_pylist()
    assert first == {"a": 1.0, "b": "1", "c": str(2**60), "a_4": None}
    assert last == {"a": 0.5, "b": "one", "c": "0.5", "a_4": True}


@pytest.mark.parametrize(
    ("name", "typed", "value", "cf"),
    [
        ("price", "$1,200.50", Decimal("1200.5"), 1),
        ("price", "1 200,5", Decimal("1200.5"), 1),
        ("due", "April 3, 2027 0.8", date(2027, 4, 3), 0.8),
        ("mood", "“Fatigue\u0301”\u00a0", "fatigué", 1),
        ("mood", "gai 0,6", "gai", 0.6),
    ],
)
def test_a_typed_answer_takes_the_same_spellings(name, typed, value, cf):
    session = educe.parse(
        'ask price: number "?". ask due: date "?". ask mood: one of fatigué, gai "?".'
    ).session()
    session.answer(name, typed)
    assert session.result()[name].values == [(value, cf)]


def test_a_knowledge_base_and_a_case_as_people_save_them(save, cli):
    text = "ask mood: one of fatigue\u0301, gai “How?”.\r\nif\u00a0mood is fatigué then rest cf 0.7.\r\n"
    rules, case = save("a.kb", text.encode("utf-16")), save("a.json", '\ufeff{"Mood": " FATIGUÉ"}\r\n')
    assert '"cf": 0.7' in cli("run", rules, "--case", case, "--json").stdout
    for content, words in (('{"mood": "gai", "mood": null}', "given twice"), ("{“mood”: 1}", "straight")):
        assert words in cli("run", rules, "--case", save("a.json", content)).stderr
