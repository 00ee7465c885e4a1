"""What a template gives, what it asks for, and how its faults are reported."""

import pickle

import pytest

import educe

INPUTS = """ask name: text "?". ask n: number "?". ask rich "?". ask day: date "?".
ask pay: money unit "GBP" "?". ask tier: one of (gold "Gold Club"), plain "?". ask pet: any of dog, cat "?".
relation price(what, cost: money unit "GBP"). price(pen, 2). price(ink, 10.5).
ask each adult "?" called "{first(?adult)}": first: text "?".
ask each job of adult "?" called "{trade(?job)} of {first(?adult)}": trade: text "?".
ask each child "?": age: integer "?".
"""


def load(template, before=""):
    return educe.parse(f'{before}{INPUTS}document letter: "{template}".')


@pytest.mark.parametrize(
    ("template", "case", "text"),
    [
        ("No parts.", {}, "No parts."),
        (
            "{n * 2} {rich} {tier} {day}",
            {"n": 4, "rich": True, "tier": "gold", "day": "2027-06-05"},
            "8 yes Gold Club 2027-06-05",
        ),
        ("{pay} {pay * 2} {pay / 3} {pay / pay}", {"pay": 1000}, "£1,000.00 £2,000.00 £333.33 1"),
        ("{n / 3}", {"n": 100}, "33.3333"),
        ("{pet}", {"pet": ["dog", "cat"]}, "cat, dog"),
        ("[{pet}]", {"pet": []}, "[]"),
        ("{if n > 9}a{else if n > 5}b{else}c{end}", {"n": 10}, "a"),
        ("{if n > 9}a{else if n > 5}b{else}c{end}", {"n": 6}, "b"),
        ("{if n > 9}a{else if n > 5}b{else}c{end}", {"n": 5}, "c"),
        ("<{IF rich and n > 1}a{End}>", {"rich": False}, "<>"),
        ('{if name = \\"a}b\\"}yes{end}', {"name": "a}b"}, "yes"),
        ("\\{n\\} {n}", {"n": 1}, "{n} 1"),
        ("{for price(?w, ?c)}{?w} {?c};{end}", {}, "ink £10.50;pen £2.00;"),
        ("{for ?i in 9..11}{?i} {end}|{for ?i in [2, 1]}{?i} {end}", {}, "9 10 11 |1 2 "),
        ("a\n{for price(?w, _)}\n- {?w}\n  {end}  \nb", {}, "a\n- ink\n- pen\nb"),
        (
            "{if child is ?c}{for child is ?c}{age(?c)}{end}{else}none{end}",
            {"child": [{"age": 7}, {"age": 7}]},
            "77",
        ),
        ("{if child is ?c}{for child is ?c}{age(?c)}{end}{else}none{end}", {"child": []}, "none"),
        ("{for child is ?c}{if age(?c) > 5}{?c}{end}{end}", {"child": [{"age": 1}, {"age": 7}]}, "child 2"),
        (
            "{for adult is ?a}{?a}:{for job(?a) is ?j} {?j}{end}.{end} {adult}",
            {"adult": [{"first": "Zo", "job": [{"trade": "cook"}]}, {"first": "Al", "job": []}]},
            "Zo: cook of Zo.Al:. Zo, Al",
        ),
    ],
)
@pytest.mark.parametrize("chain", ["forward", "backward"])
def test_it_gives(template, case, text, chain):
    assert load(template).run(case, chain=chain).document().markdown == text


def test_a_label_that_shows_a_value():
    kb = load("{band}", 'ask band: one of (top "over {pay}"), (low "{low, none}"), other "?".')
    texts = [kb.run({"band": band, "pay": 5})["letter"].value for band in ("top", "low", "other")]
    assert texts == ["over £5.00", "{low, none}", "other"]


def test_members_keep_their_order_beyond_nine():
    ages = [5, 3, 11, 0, 9, 8, 1, 2, 7, 6, 4, 10]
    result = load("{for child is ?c}{age(?c)} {end}").run({"child": [{"age": age} for age in ages]})
    assert result["letter"].value.split() == list(map(str, ages))


def test_the_locale_and_a_date_that_only_looks_like_a_list():
    kb = load("Am {day}: {n} {pay}\n{day}", 'locale "de-DE".')
    text = kb.run({"day": "2024-06-05", "n": 1234.5, "pay": 3})["letter"].value
    assert text == "Am 5. Juni 2024: 1.234,5 3,00\xa0£\n5\\. Juni 2024"


def test_it_asks_only_for_what_it_would_show():
    session, asked = load("{name}{if rich}{pay}{else}{n}{end}", "goal letter.").session(), []
    while question := session.next_question():
        asked.append(question.name)
        assert session.result()["letter"].status == "unknown"
        session.answer(question, {"name": "Al", "rich": "no", "n": "3"}[question.name])
    assert (asked, session.result()["letter"].value) == (["name", "rich", "n"], "Al3")


@pytest.mark.parametrize(
    ("template", "case", "words"),
    [
        ("{if rich}a{else}b{end}", {}, "no answer for rich"),
        ("{for child is ?c}x{end}", {}, "no answer for child"),
        ("{1 / n}", {"n": 0}, "cannot be written: division by zero"),
    ],
)
def test_it_never_has_a_gap(template, case, words):
    result = load(template).run(case)
    assert result["letter"].value is None
    with pytest.raises(educe.Error, match=words):
        result.document("letter")


def test_how_names_the_part_that_failed():
    assert "1 / n has no value: n is 0, division by zero" in load("{1 / n}").run({"n": 0}).how("letter")


def test_one_document_within_another_is_escaped_once():
    kb = load("{head}!", 'document head: "# {name}".')
    assert kb.run({"name": "*a*"}).document("letter").markdown == "# \\*a\\*!"
    with pytest.raises(educe.Error, match="several documents"):
        kb.run().document()


@pytest.mark.parametrize(
    ("template", "marked", "words"),
    [
        ("a\n {if rich} b", "{if rich}", "has no `{end}`"),
        ("\\n\\t{for child is ?c}{if rich}{end}", "{for child is ?c}", "has no `{end}`"),
        ("a {end}", "{end}", "ends nothing"),
        ("{else}", "{else}", "belongs to no"),
        ("{for child is ?c}{else}{end}", "{else}", "belongs to no"),
        ("{if rich}{else}{else if n > 1}{end}", "{else if n > 1}", "nothing can follow"),
        ("{if}{end}", "{if}", "needs a condition"),
        ("{for rich}{end}", "{for rich}", "no variable"),
        ("Dear {name, hello", "{", "no partner"),
        ("{}", "{}", "hold nothing"),
        ("{endif}", "{endif}", "no part of a template"),
        ("\\n{nmae}", "nmae", "nmae"),
        ("{if n > > 1}{end}", ">", "did not expect"),
        ("{?x}", "?x", "?x"),
    ],
)
def test_a_fault_is_pointed_at(template, marked, words):
    with pytest.raises(educe.LoadError) as caught:
        load(template)
    [error] = caught.value.errors
    assert error.span.text == marked
    assert words in error.message


def test_nesting_has_a_limit_that_works():
    chain = "".join(f"{{else if n = {number}}}{number}" for number in range(1, 40))
    assert load(f"{{if n = 0}}0{chain}{{end}}").run({"n": 39})["letter"].value == "39"
    loops = "".join(f"{{for ?v{number} in [1]}}" for number in range(13))
    assert load(loops + "x" + "{end}" * 13).run()["letter"].value == "x"
    with pytest.raises(educe.LoadError, match="nested over 40"):
        load("{if rich}" * 500 + "{end}" * 500)


def test_a_template_file_has_its_own_lines_and_travels_in_a_pickle(tmp_path):
    (tmp_path / "a.kb").write_text('ask n: number "?". document letter from "letter.md".')
    (tmp_path / "letter.md").write_bytes(b"one\r\n{if n > 1}\r\n{m}\r\n")
    with pytest.raises(educe.LoadError) as caught:
        educe.load(tmp_path / "a.kb")
    assert (caught.value.file.endswith("letter.md"), caught.value.line) == (True, 2)
    (tmp_path / "letter.md").write_text("It is {n}.")
    packed = pickle.dumps(educe.load(tmp_path / "a.kb"))
    (tmp_path / "letter.md").unlink()
    assert pickle.loads(packed).run({"n": 2}).document().markdown == "It is 2."


def test_a_document_cannot_show_itself():
    with pytest.raises(educe.LoadError):
        load("a {letter}")


def test_how_lists_the_parts_and_not_the_text():
    text = str(load("Hello {name}.{if n > 5} Big.{end}").run({"name": "Al", "n": 2}).how("letter"))
    assert "name is Al: as answered" in text
    assert "✗ n > 5: n is 2" in text
    assert "Hello" not in text


CONCLUDED = """minor(?c) if child is ?c and age(?c) < 18. boss = ?a if adult is ?a and first(?a) = "Zo".
work(?j) if adult is ?a and job(?a) is ?j. minors = count(?c for minor(?c))."""
PEOPLE = {
    "child": [{"age": 30}, {"age": 3}],
    "adult": [{"first": "Al", "job": [{"trade": "cook"}]}, {"first": "Zo", "job": []}],
}


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{for minor(?c)}{?c}{end}", "child 2"),
        ("{boss} has {minors}", "Zo has 1"),
        ("{for work(?j)}{?j}{end}", "cook of Al"),
        ("{for first(?a) is ?n and adult is ?a}{?a}/{?n} {end}", "Al/Al Zo/Zo "),
    ],
)
@pytest.mark.parametrize("chain", ["forward", "backward"])
def test_a_member_goes_by_its_name_whatever_gave_it(template, text, chain):
    result = load(template, CONCLUDED).run(PEOPLE, chain=chain)
    assert result.document().markdown == text
    assert "′" not in str(result.how("letter"))


def test_how_does_not_show_how_a_member_is_named():
    text = str(load("{for adult is ?a}{?a}{end}").run(PEOPLE).how("letter"))
    assert "first(Al) is Al" in text
    assert "Al = Al" not in text
