"""Each value type reads, shows, orders and serialises its values."""

import json
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import educe
from educe.types import TYPES
from educe.types.host import from_python
from educe.types.values import dump, load


def through(kind, raw):
    return educe.parse(f'ask x: {kind} "?". y = x.').run({"x": raw})["y"].value


@pytest.mark.parametrize(
    "kind, raw, value",
    [
        ("time", np.datetime64("2027-01-31T09:30", "ns"), datetime(2027, 1, 31, 9, 30)),
        ("date", np.datetime64("2027-01-31", "ns"), date(2027, 1, 31)),
        ("date", np.datetime64("NaT", "ns"), None),
        ("number", np.float32(0.1), Decimal("0.1")),
        ("number", Fraction(1, 8), Decimal("0.125")),
        ("time", "2027-01-31+01:00", datetime(2027, 1, 31)),
        ("date", "2027-01-31-05:00", date(2027, 1, 31)),
        ("date", "2027-01-31Z", date(2027, 1, 31)),
        ("text", 90210, "90210"),
    ],
)
def test_reading(kind, raw, value):
    assert through(kind, raw) == value


@pytest.mark.parametrize("unit", ["D", "ns"])
def test_a_duration_is_no_number(unit):
    with pytest.raises(educe.AnswerError, match="timedelta"):
        through("number", np.timedelta64(2, "D").astype(f"m8[{unit}]"))


@pytest.mark.parametrize(
    "raw",
    ["a", True, 2**70, Decimal("0.1"), Fraction(1, 3), date(2027, 1, 31), datetime(2027, 1, 31), [1, ["b"]]],
)
def test_what_is_dumped_loads_as_the_same(raw):
    value = from_python(raw)
    again = load(json.loads(json.dumps(dump(value))))
    assert (again, type(again)) == (value, type(value))


@pytest.mark.parametrize("type_", [each for each in TYPES.values() if each.ordered], ids=repr)
def test_samples_lie_in_order_on_the_line(type_):
    samples = sorted(set(type_.samples(None, None, None)))
    positions = [type_.position(sample) for sample in samples]
    assert len(samples) > 5 and all(map(type_.holds, samples))
    assert positions == sorted(set(positions))
    assert [type_.at(position) for position in positions] == samples
