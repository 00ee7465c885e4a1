"""Money, members and the rows of tables are explained in their own terms. The figures are worked by hand."""

import pytest

import educe

TAX = """locale "en-GB". ask pay: money unit "GBP" "?". ask day: date "?".
attribute tax: money unit "GBP". attribute third: money unit "GBP".
tax = bands(pay, [[0, 0%], [12_570, 20%], [50_270, 40%], [125_140, 45%]]).
rule split: third = pay / 3 if day > 2020-01-01 because "{pay} is shared from {day}".
"""
FAMILY = """ask each child "?" called "{name(?child)}": name: text "?"; age: integer "?".
attribute rate(?c): number "the rate for {name(?c)}".
for child is ?c: if age(?c) < 5 then rate(?c) = 2 else rate(?c) = 1.
total = sum(rate(?c) for child is ?c). goal total, rate.
"""


def test_bands_list_the_share_of_each_band_that_is_reached():
    [rule] = educe.parse(TAX).run({"pay": 60_000}).how("tax").supports
    assert [band.text for band in rule.supports[0].supports] == [
        "from £0.00 to £12,570.00: £12,570.00 at 0% = £0.00",
        "from £12,570.00 to £50,270.00: £37,700.00 at 20% = £7,540.00",
        "from £50,270.00 to £125,140.00: £9,730.00 at 40% = £3,892.00",
    ]


def test_rounding_is_told_where_it_changes_the_amount():
    kb = educe.parse(TAX)
    text = str(kb.run({"pay": 100, "day": "2024-06-05"}).how("third"))
    assert "33.3333 is rounded to £33.33" in text
    assert "“£100.00 is shared from 5 June 2024”" in text
    assert "day is 5 June 2024" in text
    assert "rounded" not in kb.run({"pay": 99, "day": "2024-06-05"}).how("third")


def test_members_go_by_their_names_and_namesakes_by_their_numbers_too():
    children = [{"name": "Sam", "age": 1}, {"name": "Al", "age": 9}, {"name": "Sam", "age": 7}, {"age": 2}]
    result = educe.parse(FAMILY).run({"child": children})
    text = str(result.how("rate"))
    for words in ("age(Al) is 9", "age(Sam [child 1]) is 1", "age(Sam [child 3]) is 7", "age(child 4) is 2"):
        assert words in text
    assert "child(" not in text
    assert "the rate for Al: 1" in str(result)


def table(rows):
    lines = "".join(f"| < {number + 1} | {number} |\n" for number in range(rows))
    return educe.parse(f'ask x: number "?". goal y.\ntable steps first:\n| x | then y |\n{lines}')


@pytest.mark.parametrize("rows", [8, 200])
def test_a_row_is_named_and_the_rows_above_take_one_line(rows):
    session = table(rows).session()
    assert (
        session.next_question().why().roots[0].claim.startswith("x is needed to work out y, by trying row ")
    )
    assert [root.kind for root in session.next_question().why().roots] == ["rule", "goal"]
    session.answer("x", "6.5")
    [row] = session.how("y").supports
    assert row.claim == "row 7 of steps (<text>:10)"
    assert [test.text for test in row.supports] == ["none of the 6 rows above applies", "x < 7: x is 6.5"]
    assert "✗ row 7 of steps (<text>:10) comes first, and applies" in session.why_not("y = 7")
    assert "✗ x < 3: x is 6.5" in session.why_not("y = 2")


def test_a_long_chain_never_shows_its_selector():
    chain = " else ".join(f"if x < {number + 1} then y = {number}" for number in range(50))
    [rule] = educe.parse(f'ask x: number "?". rule r: {chain}.').run({"x": 40}).how("y").supports
    assert [test.claim for test in rule.supports] == ["none of the 40 branches before applies", "x < 41"]


@pytest.mark.parametrize("rule", ["band is ?b and rate(?b, ?r)", "rate(?b, ?r) and band = ?b"])
def test_why_does_not_take_the_first_row_of_a_lookup_table_for_the_goal(rule):
    kb = educe.parse(
        f'ask band: one of a, b "?". rate(a, 11). rate(b, 22). price = ?r if {rule}. goal price.'
    )
    text = str(kb.session().next_question().why(0))
    assert "to work out price" in text
    assert "11" not in text


def test_rows_in_conflict_get_advice_that_fits_a_table():
    kb = educe.parse('ask x: number "?". goal y.\ntable t:\n| x | then y |\n| < 5 | a |\n| > 1 | b |\n')
    [conflict] = kb.run({"x": 3}).conflicts
    assert "row 1 of t" in conflict["message"]
    assert "`first`" in conflict["message"]
