"""What loading makes of lists, requirements, sections, `for`, ranges, units and the defaults of fields."""

import random
from datetime import date, timedelta

import pytest

import educe
from educe.api import rulebase_of

FAMILY = """\
ask each adult "Adults?" called "{name(?adult)}": name: text "Name?"; age: integer 18..120 "Age of {name(?adult)}?".
ask each job of adult "Has {name(?adult)} a job?": pay: number "{name(?adult)} gets?"; tags: any of a, b "Tags?".
ask each child "Children?": name: text "Child's name?"; age: integer 0..17 "Age?"; ill "Ill?".
"""
UNITS = """\
ask wage: number unit "EUR/month" "W?". ask bonus: number unit "EUR/year" "B?". ask share: number unit "%" "S?".
attribute net: number unit "EUR/month". ask pay(?p): number unit "EUR/year" "P?". person(ann).
relation stake(who, part: number unit "%").
"""


def passes(text):
    results = educe.parse(text).test()
    assert results
    assert [f"{result.name}: {failure}" for result in results for failure in result.failures] == []


def refused(heading, text, marked, words):
    with pytest.raises(educe.LoadError) as raised:
        educe.parse(heading + text)
    error = raised.value
    assert error.line == heading.count("\n") + 1, str(error)
    assert text[error.column - 1 :].startswith(marked), str(error)
    assert words in f"{error.message} {error.help}", str(error)


def test_members_in_a_test():
    passes(
        FAMILY
        + """
        for adult is ?a: earns(?a) = sum(pay(?j) for job(?a) is ?j).
        for child is ?c: if age(?c) < 5 then rate(?c) = 10 else if ill(?c) then rate(?c) = 8 else rate(?c) = 5.
        test "equal members are two": given child(name: "Sam", age: 3); child(name: "Sam", age: 3)
          expect count(?c for child is ?c) = 2; sum(rate(?c) for child is ?c) = 20.
        test "each branch for each match": given child(age: 9, ill: yes); child(age: 9, ill: no); child(age: 9)
          expect rate(child(1)) = 8; rate(child(2)) = 5; rate(child(3)) is unknown; rate(child(4)) has no value.
        test "lists within members": given adult(job: [job(pay: 1, tags: [a, b]), job(pay: 2, tags: [])]);
            adult(job: []); adult(name: unknown); adult(); job(adult(4), pay: 7)
          expect earns(adult(1)) = 3; earns(adult(2)) = 0; earns(adult(3)) is unknown; earns(adult(4)) = 7;
            tags(job(adult(1), 1)) is b; tags(job(adult(1), 2)) has no value.
        """
    )


@pytest.mark.parametrize(
    ("text", "marked", "words"),
    [
        ('test "t": given child(nme: "S") expect 1 = 1.', "nme", "`name`"),
        ('test "t": given child(age: 30) expect 1 = 1.', "30", "0 to 17"),
        ('test "t": given child("Sam") expect 1 = 1.', '"Sam"', "`name: value`"),
        ('test "t": given child(age: 1, age: 2) expect 1 = 1.', "age: 2", "twice"),
        ('test "t": given child is sam expect 1 = 1.', "child", "child(name: …"),
        ('test "t": given job(pay: 1) expect 1 = 1.', "job", "adult(job: [job(…)])"),
        ('test "t": given adult(job: 2) expect 1 = 1.', "2", "`[]`"),
        ('test "t": given adult(job: [child(age: 1)]) expect 1 = 1.', "child", "job(pay: …"),
        ('ask each pet of adlt "Pets?".', "adlt", "`adult`"),
        ('ask each pet of pet "Pets?".', 'pet "', "its own members"),
        ('ask each pet "Pets?": age: text "Age?".', "age", "another type"),
        ('ask each pet "Pets?": legs "L?"; legs "L?".', 'legs "L?".', "already declared"),
        ('ask town "T?". ask each pet "Pets?": town: text "T?".', "town:", "`pet_town`"),
        ('ask each pet "Pets?": legs "Has {name(?p)} legs?".', "?p", "`?pet`"),
        ('ask each pet "Is {name(?pet)} a pet?".', "?pet", "before there is a member"),
        ("n = sum(pay(?c) for child is ?c).", "?c) for", "`job(?adult) is ?job`"),
        ("x if child is ?c and job(?c) is _.", "?c) is", "each adult, and not of each child"),
        ("x if ill(adult(1)).", "x", "each child"),
        ("n = count(child).", "child", "`count(?child for child is ?child)`"),
        ("x if age(child) > 3.", "child", "whole list"),
        ("x if child(?c).", "child", "`child is ?child`"),
        ("for ?c in child: x(?c).", "child", "`child is ?child`"),
        ("for each child: x.", "for", "`for child is ?child:`"),
        ('ask each pet "P?": legs "L?", tail "T?".', ",", "`;`"),
        ('ask each pet: legs "L?".', ":", "ask each child"),
        ("locale en-GB.", "en", '`"en-GB"`'),
        ("x if ?n in 1..3 and ?m > ?n.", "?m", "nothing binds `?m`"),
        ('n = count(?n for ?n in "a".."z").', "?n", "nothing binds"),
        ("x = date(2027, 4).", "date", "year, month, day"),
        ("x = 7%3.", "7", "`mod(7, 3)`"),
        ("child is sam.", "child", "only answers"),
        ("for child is ?c: table t:", "for", "no rows"),
        ('require age(?c) > 1 else "No.".', "?c", "nothing binds"),
        ('for child is ?c: require age(?c) > 1 else "{name(?d)}".', "?d", "nothing binds"),
        ("x if adult has a value. page x.", "x.", "not an input"),
        ("page name, age. page age.", "age.", "already on a page"),
        ('ask a "A?". section "S". ask b "B?". page a, b.', "b.", "different sections"),
        ('ask a "A?". page a, age.', "age.", "different things"),
        ("relation r(a, b: integer = none).", "none", "can never be"),
        ('ask n: number "N?". relation r(a, b = n + 1).', "n + 1", "plain value"),
    ],
)
def test_refused_with_its_place_and_mend(text, marked, words):
    refused(FAMILY, text + "." * text.endswith(":"), marked, words)


def test_a_list_may_have_a_label_and_variables_may_serve_twice():
    passes(
        'attribute child "your children". attribute ill(?c) "{name(?c)} is ill".\n'
        + FAMILY
        + """n = count(?x for child is ?x and ill(?x)) + count(?x for adult is ?x and job(?x) is _).
        test "t": given child(ill: yes); adult(job: [job()]) expect n = 2."""
    )


def test_a_requirement_is_no_goal_and_hides_none():
    kb = educe.parse('ask n: number "N?". twice = 2 * n. require twice < 10 else "Too much.".')
    assert list(kb.run({"n": 2}).to_dict()["goals"]) == ["twice"]


def test_sections_end_with_an_included_file(tmp_path):
    (tmp_path / "other.kb").write_text('ask b "B?". section "Two". ask c "C?".')
    (tmp_path / "main.kb").write_text(
        'attribute d "D". ask z "Z?". section "One". ask a "A?". include "other.kb". ask d "D?". page d, a.'
    )
    program = rulebase_of(educe.load(tmp_path / "main.kb")).program
    assert [(each.name, each.section, len(each.page)) for each in program.inputs] == [
        ("z", None, 0),
        ("a", "One", 2),
        ("b", "One", 0),
        ("c", "Two", 0),
        ("d", "One", 2),
    ]


def test_for_before_each_kind_of_rule():
    passes(
        """
        size(a) = 1. size(b) = 5. thing(a). thing(b). colour(red).
        rule sizes: for thing(?t): if size(?t) > 3 then big(?t) else small(?t).
        for thing(?t): for colour(?c): pair(?t, ?c).
        for thing(?t): default kind(?t) is plain.
        for thing(?t): rule fancy: kind(?t) is fancy if big(?t).
        for thing(?t): when small(?t) do print "{?t}".
        test "t": expect big(b); small(a); not small(b); not small(c); pair(a, red); kind(a) is plain;
          kind(b) is fancy; printed "a"; count(?t for small(?t)) = 1.
        """
    )


def test_the_default_of_a_field():
    passes(
        """
        relation order(id, state = Open, size: integer = 1).
        order(id: 1). order(2). order(3, sent). order(id: 4, size: 9). seed(5).
        when seed(?n) do add order(id: ?n).
        test "t": expect order(1, open, 1); order(2, open, 1); order(3, sent, 1); order(4, open, 9);
          order(5, open, 1); count(?i for order(id: ?i)) = 5.
        """
    )


def test_a_range_goes_through_its_values_only_when_it_must():
    passes(
        """
        ask sold(?m): number "Sold in month {?m}?". weight(2.5). weight(7).
        small(?n) if ?n in 1..5.
        week(?n) if ?n in 1..52.
        even_week(?n) if week(?n) and mod(?n, 2) = 0.
        total = sum(sold(?m) for ?m in 1..2).
        half(?h) if ?h in 0..1 and ?n in 1..4 and ?h = ?n / 4.
        when ?n in 1..2 do print "{?n}".
        test "tests": expect small(2.5); not small(6); count(?w for weight(?w) and ?w in 1..5) = 1.
        test "generators": given sold(1) = 3; sold(2) = 4
          expect total = 7; count(?n for even_week(?n)) = 26; printed "1"; printed "2";
            sum(?h for half(?h)) = 2.5; count(1 for ?a in 1..4 and ?b in ?a..4) = 10;
            list(?n for ?n in 0.5..2.5) = [1, 2]; every(?n < 4 for ?n in 1..3).
        """
    )


def test_days_agree_with_counting_them():
    kb = educe.parse(
        'ask a: date "A?". ask b: date "B?". mondays = count(?d for ?d in a..b and weekday(?d) = 1).'
    )
    rng = random.Random(0)
    for _ in range(30):
        first, length = date(2027, 1, 1) + timedelta(rng.randrange(500)), rng.randrange(-3, 70)
        expected = sum((first + timedelta(n)).weekday() == 0 for n in range(length + 1))
        assert kb.run({"a": first, "b": first + timedelta(length)})["mondays"].value == expected
    assert len(kb.session().query("?n in 1..3")) == 3


def test_a_vast_range_is_refused():
    with pytest.raises(educe.Error, match="1,000,000"):
        educe.parse("n = count(?n for ?n in 1..1e12).").run({})


@pytest.mark.parametrize(
    ("text", "marked", "words"),
    [
        ("x = wage + bonus.", "bonus", "EUR/month, EUR/year"),
        ("x = 2 * (wage - 1 - bonus).", "bonus", "EUR/month, EUR/year"),
        ("x if wage > bonus.", "bonus", "EUR/month, EUR/year"),
        ("x if wage in 0..bonus.", "bonus", "EUR/month, EUR/year"),
        ("x = max(0, wage, round(bonus)).", "bonus", "EUR/month, EUR/year"),
        ("net = bonus.", "bonus", "EUR/month, EUR/year"),
        ("net = (if wage > 0 then wage else bonus).", "bonus", "EUR/month, EUR/year"),
        ("net = sum(pay(?p) for person(?p)).", "pay", "EUR/month, EUR/year"),
        ("when person(_) do set net = bonus + 1.", "bonus", "EUR/month, EUR/year"),
        ("x if share > 50%.", "50%", "`50`"),
        ("x if 50% <= share.", "50%", "`50`"),
        ("x if share in 10%..20%.", "10%", "`10`"),
        ("x if share is 50%.", "50%", "`50`"),
        ("x = share + 5%.", "5%", "`5`"),
        ("stake(ann, 5%).", "5%", "`5`"),
        ('test "t": given share = 50% expect share > 1.', "50%", "`50`"),
        ("x = 15 %.", "15 %", "`15%`"),
    ],
)
def test_units_that_differ(text, marked, words):
    refused(UNITS, text, marked, words)


def test_units_that_agree_or_are_gone():
    passes(
        UNITS
        + """
        net = wage + bonus / 12 - 100. yearly = wage * 12 + bonus. half = share * 50%.
        rich if wage > net and share / 100 > 15% and bonus > sum(pay(?p) for person(?p)).
        test "t": given wage = 1000; bonus = 600; share = 20; pay(ann) = 1
          expect net = 950; yearly = 12_600; half = 10; rich; -2.5% = -0.025.
        """
    )


@pytest.mark.parametrize(
    "text",
    [
        "table. page = 3. section is a. locale(x). document if table. require(x). for(1). each."
        ' test "t": expect document; page = 3; section is a; require(x); for(1).',
        'ask each "Each?". ask first: number "F?". ask more "M?". refused if each. called = first.'
        ' test "t": given each; first = 1 expect refused; called = 1.',
        'ask month: integer "M?". ask d: date "D?". same if month = month(d).'
        ' test "t": given month = 4; d = 2027-04-06 expect same.',
        "date(ann, bob). day(1). seen(date(ann, bob)). year(ann) = 3."
        ' test "t": expect date(ann, _); day(1); year(ann) = 3; seen(date(?a, _)).',
        "born(tom, date(1990, 1, 2)). year_of(?p, ?y) if born(?p, date(?y, _, _))."
        ' test "t": expect year_of(tom, 1990); year(2027-01-02) = 2027.',
        'slot(hour(9)). test "t": expect count(?s for slot(?s)) = 1.',
        "d(x, 1). d(const(?c), 0). d(sin(?u), times(cos(?u), ?d)) if d(?u, ?d)."
        ' test "t": expect d(sin(x), times(cos(x), 1)).',
        'has(data(1)). one if has(?d) and ?d = data(1). test "t": expect one.',
        'holiday(date(2027, 4, 6)). test "t": expect holiday(2027-04-06).',
    ],
)
def test_a_files_own_names_win(text):
    passes(text)


def test_a_yes_or_no_may_be_copied_into_an_untyped_name():
    passes('ask s "S?". x = s. seen(?v) if x is ?v. y if x is ?v and seen(?v). test "t": given s expect y.')


def test_an_inner_list_can_be_asked_of_what_is_no_member():
    session = educe.parse(FAMILY.replace("{name(?adult)} a", "{?adult} a") + "x if job(bob) is _.").session()
    assert session.next_question().prompt == "Has bob a job?"


def test_the_days_of_decades_are_consulted_and_explained():
    kb = educe.parse(
        "attribute last: date. mondays = count(?d for ?d in 2027-01-04..last and weekday(?d) = 1)."
    )
    session = kb.session()
    session.give({"last": date(2027, 1, 4) + timedelta(weeks=3000)})
    assert session.next_question() is None
    assert session.result()["mondays"].value == 3001
    assert "✓ 2027-01-11 in 2027-01-04..last" in str(session.result().how("mondays"))


@pytest.mark.parametrize(
    ("locale", "line"),
    [
        ("", "£1,234.50 £411.50 2027-03-04 0.5 Al"),
        ('locale "de".', "1.234,50 £ 411,50 £ 4. März 2027 0,5 Al"),
    ],
)
def test_printed_text_shows_money_and_heeds_the_locale(locale, line):
    kb = educe.parse(f"""{locale} attribute pay: money unit "GBP". attribute day: date.
        attribute share: number. who("Al").
        when pay is ?p and who(?w) do print "{{?p}} {{pay / 3}} {{day}} {{share}} {{?w}}".""")
    [printed] = kb.run({"pay": 1234.5, "day": "2027-03-04", "share": 0.5}).output
    assert printed.split() == line.split()
