"""Containment of fuzzy sets, against areas that were worked out by hand."""

from decimal import Decimal

import pytest

import educe

KB = educe.parse(
    'ask h: number "?". ask w: number "?". fuzzy w 0..1: heavy = rising(0, 1).'
    "fuzzy h 0..10: tall = rising(0, 10); short = falling(0, 10); spike = triangle(1.0001, 1.0002, 1.0003);"
    "top = rising(8, 9)."
)


@pytest.mark.parametrize(
    ("inner", "outer", "share"),
    [
        ("h is very tall", "h is tall", "1"),
        ("h is tall", "h is very tall", "0.6667"),
        ("h is tall", "h is short", "0.5"),
        ("h is tall", "h is not short", "1"),
        ("h is tall and h is short", "h is tall", "1"),
        ("h is tall or h is short", "h is tall", "0.6667"),
        ("h is spike", "h is top", "0"),
    ],
)
def test_share(inner, outer, share):
    assert KB.session().query(f"containment({inner}, {outer})").value == Decimal(share)


@pytest.mark.parametrize("arguments", ["h is tall", "h is tall, w is heavy", "h > 1, h is tall"])
def test_refused(arguments):
    with pytest.raises(educe.Error, match="two fuzzy tests of one attribute"):
        KB.session().query(f"containment({arguments})")
