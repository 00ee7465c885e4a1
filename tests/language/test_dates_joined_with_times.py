"""A time never equals a date in a join, so such a join is refused even if the facts are untyped."""

import pytest

import educe


@pytest.mark.parametrize(("type_", "stated"), [("time", "2027-12-25"), ("date", "2027-12-25T10:00")])
def test_the_join_is_refused_and_the_mend_works(type_, stated):
    head = f'ask start: {type_} "?". holiday({stated}). '
    with pytest.raises(educe.LoadError, match="can never match"):
        educe.parse(head + "closed if start is ?t and holiday(?t).")
    kb = educe.parse(head + "closed if start is ?t and holiday(?h) and ?t = ?h.")
    assert kb.run({"start": "2027-12-25T09:00" if type_ == "time" else "2027-12-25"})["closed"].value is True


def test_dates_still_join_with_dates():
    kb = educe.parse('ask start: date "?". holiday(2027-12-25). closed if start is ?t and holiday(?t).')
    assert kb.run({"start": "2027-12-25"})["closed"].value is True
