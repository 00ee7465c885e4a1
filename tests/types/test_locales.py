"""A locale decides how values are shown and how typed answers are read, and nothing else."""

import random
import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal

import pytest

import educe
from educe.types import DATE, MONEY, NUMBER, TIME
from educe.types.domains import Domain
from educe.types.locales import Locale

TAGS = "en-GB en-US en-IN de de-CH fr fr-CA es pt-BR it nl sv fi pl ru cs hu tr el ja zh ko hi ar he th vi".split()


@pytest.mark.parametrize(
    ("tag", "type_", "unit", "value", "text"),
    [
        (None, MONEY, "GBP", Decimal("1331.2"), "£1,331.20"),
        (None, NUMBER, None, Decimal("12345.5"), "12345.5"),
        (None, DATE, None, date(2024, 6, 5), "2024-06-05"),
        ("en-GB", MONEY, "GBP", -5, "-£5.00"),
        ("en-GB", MONEY, "GBP", Decimal("0.475"), "£0.475"),
        ("en-GB", DATE, None, date(2024, 6, 5), "5 June 2024"),
        ("en-GB", TIME, None, datetime(2024, 6, 5, 14, 30), "5 June 2024, 14:30"),
        ("en-GB", NUMBER, None, 2024, "2024"),
        ("en-GB", NUMBER, "km", 2024, "2,024"),
        ("en-GB", NUMBER, None, Decimal("12345.678901"), "12,345.678901"),
        ("en-US", DATE, None, date(2024, 6, 5), "June 5, 2024"),
        ("en-IN", MONEY, "INR", 1234567, "₹12,34,567.00"),
        ("de", MONEY, "EUR", Decimal("1331.2"), "1.331,20\xa0€"),
        ("de", DATE, None, date(2024, 6, 5), "5. Juni 2024"),
    ],
)
def test_shown(tag, type_, unit, value, text):
    assert Domain(type_, unit=unit, locale=tag and Locale.named(tag)).display(value) == text


@pytest.mark.parametrize("tag", TAGS)
def test_what_is_shown_can_be_typed_back(tag):
    draw, locale = random.Random(tag), Locale.named(tag)
    for month in range(1, 13):
        amount = Decimal(draw.randint(-(10 ** draw.randint(1, 9)), 10**6))
        for domain, value in [
            (Domain(MONEY, unit=draw.choice(["EUR", "USD", "CHF"]), locale=locale), amount.scaleb(-2)),
            (Domain(MONEY, unit="JPY", locale=locale), amount),
            (Domain(NUMBER, locale=locale), amount.scaleb(-draw.randint(0, 4))),
            (Domain(DATE, locale=locale), date(draw.randint(1900, 2100), month, draw.randint(1, 28))),
        ]:
            assert domain.read(domain.display(value), "x", domain.notation) == value


def typed(cli, tmp_path, tag, declared, text):
    setting = f'locale "{tag}".' if tag else ""
    (tmp_path / "a.kb").write_text(f'{setting} ask x: {declared} "X?". y = concat("<", x, ">"). goal y.')
    done = cli("consult", tmp_path / "a.kb", input=f"{text}\nunknown\n")
    return done.stdout + done.stderr


@pytest.mark.parametrize(
    ("tag", "declared", "text", "expected"),
    [
        ("en-GB", 'money unit "GBP"', "£65,000", "<65000>"),
        ("en-GB", "number", "1,500", "<1500>"),
        ("de", "number", "1,500", "<1.5>"),
        ("de", 'money unit "EUR"', "1.500 €", "<1500>"),
        ("en-GB", "date", "05/06/2024", "<2024-06-05>"),
        ("en-US", "date", "05/06/2024", "<2024-05-06>"),
        ("en-US", "date", "2024-06-05", "<2024-06-05>"),
        ("es", "date", "5 de junio de 2024", "<2024-06-05>"),
        ("fr", "time", "5 juin 2024 14:30", "<2024-06-05T14:30>"),
        ("fr-CA", "time", "5 juin 2024, 14 h 30", "<2024-06-05T14:30>"),
        ("da", "time", "5. juni 2024 14.30", "<2024-06-05T14:30>"),
        ("en-US", "date", "13/06/2024", "does not fit"),
        ("de", "date", "nicht vor dem 5. Juni 2024", "does not fit"),
        ("de", "date", "31. Juni 2024", "does not fit"),
        ("ja", "date", "05/06/2024", "ambiguous"),
        (None, "date", "05/06/2024", "ambiguous"),
        (None, "number", "1,500", "ambiguous"),
    ],
)
def test_typed(cli, tmp_path, tag, declared, text, expected):
    assert expected in typed(cli, tmp_path, tag, declared, text)


def test_json_and_tables_are_the_same_in_every_locale():
    text = 'ask a: money unit "EUR" "?". ask d: date "?". attribute b: money unit "EUR". b = a * 1000. e = d.'
    case = {"a": "1.5", "d": "2024-06-05"}
    plain, german = educe.parse(text), educe.parse(f'locale "de". {text}')
    assert german.run(case).to_dict() == plain.run(case).to_dict() | {"fingerprint": german.fingerprint}
    assert list(german.batch([case])) == list(plain.batch([case]))


@pytest.mark.parametrize("tag", ["xx", "english", "", "../en", "en-GB-" * 9])
def test_an_unknown_locale_is_refused(tag):
    with pytest.raises(educe.LoadError, match="not a known locale"):
        educe.parse(f'locale "{tag}".')


def test_a_file_without_money_or_patterns_imports_neither_library():
    code = "import educe, sys; educe.load('car').run({}); assert not {'babel', 're2'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
