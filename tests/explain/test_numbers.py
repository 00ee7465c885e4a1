"""No explanation shows two different numbers as the same."""

import random
import re
from decimal import Decimal

import pytest

import educe


def how(text, subject, given=None):
    return str(educe.parse(text).run(given).how(subject))


def test_a_number_just_short_of_a_whole_one_does_not_look_whole():
    result = educe.parse('ask x: number "?". share = x * 1. ok if share >= 100. goal share, ok.').run(
        "x = 99.99999999"
    )
    assert "share is 99.99999999" in result.how("ok")
    assert "share: 99.99999999" in str(result)


def test_a_long_number_that_is_near_no_other_stays_short():
    assert "x is 33.3333\n" in how('ask x: number "?". ok if x > 5.', "ok", "x = 33.333333333333") + "\n"


def test_a_rounded_number_does_not_look_like_the_limit():
    assert "x is 0.3000001" in how('ask x: number "?". ok if x <= 0.3.', "ok", "x = 0.30000012345")


def test_a_cf_does_not_look_like_the_threshold():
    text = 'ask a "?". if a then b cf 0.1996.'
    assert "cf 0.1996 is not beyond the threshold of 0.2" in how(text, "b", "a")
    session = educe.parse(text).session()
    session.give("a")
    assert "= 0.1996, which is not above 0.2" in session.why_not("b")


def test_a_slight_doubt_does_not_look_like_certainty():
    assert "(cf 0.9999999)" in how('ask a "?". if a then b cf 0.9999999.', "b", "a")


@pytest.mark.parametrize("seed", range(3))
def test_both_sides_of_a_comparison_are_shown_in_their_true_order(seed):
    rng = random.Random(seed)
    kb = educe.parse('ask a: number "?". ask b: number "?". ok if a > b.')
    for _ in range(50):
        a = Decimal(rng.randrange(-(10**12), 10**12)).scaleb(-rng.randrange(4, 18))
        b = a + Decimal(rng.choice([-7, -1, 0, 1, 3])).scaleb(a.as_tuple().exponent - rng.randrange(-3, 8))
        text = str(kb.run({"a": a, "b": b}).how("a > b"))
        left, right = map(Decimal, re.search(r"a is (\S+), b is (\S+)", text).groups())
        assert left.compare(right) == a.compare(b), (a, b, text)


def test_a_fraction_does_not_look_like_a_decimal_near_it():
    text = how('ask x: number "?". share = x / 3. ok if share <= 33.3333.', "ok", "x = 100")
    assert "✗ share <= 33.3333: share is 33.33333\n" in text


def test_two_fractions_that_differ_far_out():
    text = how("a = 1 / 3. b = 1 / 3 + 1 / 10 ^ 40. ok if a < b.", "ok")
    assert f"a is 0.{'3' * 40}, b is 0.{'3' * 39}4" in text
