"""A table's lines are split into cells, and the table ends where they do."""

import pytest

from educe.syntax.parser import comments, is_complete, parse_statements, source_of


def parsed(text):
    return parse_statements(source_of("f", text))


@pytest.mark.parametrize(
    ("line", "cells"),
    [
        ("| a |  b c  |", ["a", "b c"]),
        ("|a||", ["a", ""]),
        ("| a | 2.5", ["a", "2.5"]),
        ("| - | - |", ["-", "-"]),
        ("| \"x | y. #z\" | 'a|b' |", ['"x | y. #z"', "'a|b'"]),
        ("| prob(a | b) | [?h | ?t] |", ["prob(a | b)", "[?h | ?t]"]),
        ("| prob(a(1) | b(2)) | c |", ["prob(a(1) | b(2))", "c"]),
        ("| it's | Ann's |", ["it's", "Ann's"]),
        ("| (a | b |", ["(a", "b"]),
        ("| (0, 5] | [5, 9) |", ["(0, 5]", "[5, 9)"]),
        ("| a | b | # a note. | with a bar", ["a", "b"]),
        ("| a | b # a note", ["a", "b"]),
        ("| a | b |.", ["a", "b"]),
    ],
)
def test_cells(line, cells):
    statements, _, errors = parsed(f"table t:\n  | h |\n  |:--|\n  # a comment\n  {line}\nx = 1.")
    assert errors == []
    assert [[cell.text for cell in row.cells] for row in statements[0].rows] == [["h"], cells]
    assert statements[1].span.text == "x = 1."


def test_a_typed_table_ends_with_an_empty_line_or_a_full_stop():
    table = "table t:\n| a | then b |\n| 1 | 2.5 |"
    assert [is_complete(table + end) for end in ("", "\n", "\n\n", ".", "\n.")] == [
        False,
        False,
        True,
        True,
        True,
    ]


def test_comments_among_rows():
    source = source_of("f", "table t: # one\n| it's | Ann's | # two\n# three\n| \"#no\" | |")
    assert [span.text for span in comments(source)] == ["# one", "# two", "# three"]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("table t:\nx = 1.", 1, "no rows"),
        ("table t\n| a | then b |\n| 1 | 2 |\nx = 1.", 2, "colon"),
        ("table t:\n| a | then b |\n\n| 1 | 2 |\n| 2.5 | 3 |\nx = 1.", 4, "empty line"),
        ("a = 1\ntable t:\n| a | then b |\nx = 1.", 1, "full stop"),
    ],
)
def test_one_slip_gives_one_error(text, line, words):
    statements, _, (error,) = parsed(text)
    assert error.line == line
    assert words in f"{error.message} {error.help}"
    assert statements[-1].span.text == "x = 1."
