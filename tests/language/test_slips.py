"""A slip of typing does not load as something else, and honest arithmetic still does."""

import random
from datetime import date, timedelta
from decimal import Decimal

import pytest

import educe

HEADING = """\
ask price: number "Price?". ask 'first name': text "Name?". ask month: integer "Month?". ask tags: any text "Tags?".
relation stock(item, left: integer). stock(bolt, 2). stock(nut, 3). shape(circle(1)).
"""
CASE = {"price": 21, "first name": "Ann", "month": 4, "tags": ["a", "b"]}


def refusal(text):
    with pytest.raises(educe.LoadError) as raised:
        educe.parse(HEADING + text)
    return raised.value


@pytest.mark.parametrize(
    ("text", "marked", "mend"),
    [
        ("x = 2024-4-6.", "2024-4-6", "`2024-04-06`"),
        ("x = 2024-04-6.", "2024-04-6", "`2024-04-06`"),
        ("x = 2024/04/06.", "2024/04/06", "`2024-04-06`"),
        ("x = 6-4-2024.", "6-4-2024", "`2024-04-06` or `2024-06-04`"),
        ("x = 04/26/2024.", "04/26/2024", "write `2024-04-26`, or"),
        ("x = 31/12/99.", "31/12/99", "`1999-12-31`"),
        ("x = 1776-7-4.", "1776-7-4", "`1776-07-04`"),
        ("x = 2024-13-1.", "2024-13-1", "year-month-day"),
        ("x = 6.4.2024.", "6.4.2024", "`2024-04-06`"),
        ("x = days(2024-4-6, today()).", "2024-4-6", "`2024-04-06`"),
        ("x = 2024-4-6 + 30.", "2024-4-6", "`2024-04-06`"),
        ('test "t": given today = 2024-4-6 expect price > 1.', "2024-4-6", "`2024-04-06`"),
        ("blocked(555-1234).", "555-1234", '`"555-1234"`'),
        ("x = 555-1234.", "555-1234", "`555 - 1234`"),
        ("x = 1-800-555-0199.", "1-800-555-0199", "text"),
        ("x = 123-45-6789.", "123-45-6789", "text"),
        ("x = 90210-1234.", "90210-1234", "text"),
        ("x = 4111-1111-1111-1111.", "4111-1111-1111-1111", "text"),
        ("x = 04/2024.", "04/2024", "text"),
        ("x = 2024-04.", "2024-04", "text"),
        ("room(12-3).", "12-3", '`"12-3"`'),
        ("x if month in [1-3].", "1-3", "`1 - 3`"),
        ("zip(02134).", "02134", '`"02134"`'),
        ("x = 007.", "007", "`7`"),
        ("x if stock(item: 007).", "007", '`"007"`'),
        ("x if stock(?i, _) and ?i = 007.", "007", '`"007"`'),
        ("attribute zip: one of 00501, 02134.", "00501", '`"00501"`'),
        ('x = lowercase("ABC").', "lowercase", "`lower(…)`"),
        ('x = slugify("A"). # slugify(\n y = "slugify(".', "slugify", "`function slugify("),
        ("x(?k) if stock(?i, _) and ?k = capitalise(?i).", "capitalise", "`is` in place of `=`"),
        ('x if stock(?i, _) and capitalise(?i) != "Bolt".', "capitalise", "`function"),
        ("x if stock(?a, 2) and stock(?b, 3) and tolower(?a) = tolower(?b).", "tolower", "`lower(…)`"),
        ('x = (if price > 1 then squeeze("a") else "b").', "squeeze", "`function"),
        ('x if contains(squeeze("a"), "b").', "squeeze", "`function"),
        ('when price > 1 do print "{prise * 2}".', "prise", "`price`"),
        ('when price > 1 do print "\\"a\\"\\n{2 * prise}".', "prise", "`price`"),
        ('when price > 1 do print "{price *}".', "", ""),
        ('when price > 1 do print "{price:.2f}".', "price:.2f", "`round(price, 2)`"),
        ('when price > 1 do print "{price # net}".', "price # net", "`#`"),
        ('when price > 1 do print "{price > 3}".', "price > 3", "(if CONDITION"),
        ('when price > 1 do print "{price * ?n}".', "?n", "?n"),
        ('x if price > 1 because "{first-name}".', "first", "`first_name`"),
    ],
)
def test_a_slip_is_refused_where_it_stands(text, marked, mend):
    error = refusal(text)
    assert error.line == error.end_line == 3
    assert text[error.column - 1 : error.end_column - 1] == marked, str(error)
    assert mend in (error.help or ""), str(error)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("10-3", 7),
        ("3-10", -7),
        ("10-3-2", 5),
        ("100-20-5", 75),
        ("2027-1980", 47),
        ("5000-1250", 3750),
        ("1-0.25", Decimal("0.75")),
        ("3/4", Decimal("0.75")),
        ("100/10/2", 5),
        ("86400/60/60", 24),
        ("1200/12/4", 25),
        ("2^10-1", 1023),
        ("2*555-1234", -124),
        ("price-1", 20),
        ("abs(3-5)", 2),
        ("2024 - 4 - 6", 2014),
        ("555 - 1234", -679),
        ("0", 0),
        ("0.5", Decimal("0.5")),
        ("(if month = 04 and month < 09 then 1 else 2)", 1),
        ("count(?i for stock(?i, 02))", 1),
        ("sum(?r for shape(?s) and ?s = circle(?r))", 1),
        ("count(?s for shape(?s) and not ?s = box(_))", 1),
        ("count(?s for shape(?s) and ?s is not box(1))", 1),
        ("sum(?a for pair(?a, 2) = pair(5, 2))", 5),
    ],
)
def test_honest_writing_keeps_its_value(text, value):
    assert educe.parse(f"{HEADING}rule 007: x = {text}.").run(CASE)["x"].value == value


def test_no_way_of_writing_a_date_loads_as_a_number():
    rng = random.Random(0)
    for _ in range(150):
        day = date(1900, 1, 1) + timedelta(rng.randrange(73_000))
        d, m = (f"{number:0{rng.choice([1, 2])}}" for number in (day.day, day.month))
        year = str(day.year)
        text = rng.choice("-/.").join(rng.choice([(year, m, d), (d, m, year), (m, d, year)]))
        if text != day.isoformat():
            assert f"`{day}`" in refusal(f"x = {text}.").help, text


def test_a_query_and_an_answer_are_held_to_the_same():
    session = educe.parse(HEADING).session()
    for query in ('?x = squeeze("A")', "?x = 2024-4-6", "stock(12-3, _)"):
        with pytest.raises(educe.Error):
            session.query(query)
    assert session.query("shape(?s) and ?s = circle(1)")
    with pytest.raises(educe.Error, match="555-1234"):
        session.give("'first name' = 555-1234")


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("{price * 2}", "42"),
        ("{2 * price} or { -price }", "42 or -21"),
        ("{(price + 1) / 2}", "11"),
        ("{round(sqrt(price), 1)}", "4.6"),
        ("{first name}, {'first name'}, {upper(first_name)}", "Ann, Ann, ANN"),
        ("{sum(?n for stock(_, ?n)) + 1}", "6"),
        (r"{(if price > 9 then \"dear\" else \"cheap\")}", "dear"),
        ("{6 * 7}", "42"),
        ("{tags}", "a, b"),
        (r"{\"price\": {price}}", '{"price": 21}'),
        (r"{\"price\": 3} {price: 3}", '{"price": 3} {price: 3}'),
        (
            "{} {2} {price, month} {n | n > 0} {see p. 3!} {",
            "{} {2} {price, month} {n | n > 0} {see p. 3!} {",
        ),
    ],
)
def test_shown_text_is_worked_out(text, printed):
    assert list(educe.parse(f'{HEADING}when price > 1 do print "{text}".').run(CASE).output) == [printed]


@pytest.mark.parametrize(
    ("text", "loads"),
    [
        ('slot(1, open). slot(2, "price"). x(?n) if slot(?n, ?s) and ?s in [bolt, price].', True),
        ("cap(none). cap(21). x(?c) if cap(?c) and ?c in [none, price].", False),
        ("stock(left: 1, item: 21). x(?i) if stock(?i, _) and ?i in [bolt, price].", False),
        ("x(?i) if stock(?i, _) and ?i in [bolt, first_name].", False),
        ("x(?i) if stock(_, ?i) and ?i in [month, price].", False),
    ],
)
def test_the_name_of_a_number_is_a_word_only_among_the_words_of_a_field(text, loads):
    if loads:
        session = educe.parse(HEADING + text).session()
        session.answer("price", 21)
        assert session.facts("x") == [(2,)]
    else:
        assert refusal(text).code == "ambiguous-name"
