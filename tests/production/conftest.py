import pytest

from educe.engine.production import (
    conditions,
    discrimination,
    indexes,
    joins,
    loops,
    routes,
    seeds,
    sizes,
    stores,
    updates,
)


@pytest.fixture
def restless(monkeypatch):
    """Every bucket counts as large and every join as slow, so that small programs use all the machinery."""
    for module in (indexes, stores, conditions, loops, updates):
        monkeypatch.setattr(module, "SMALL", 1)
    monkeypatch.setattr(seeds, "_CREDIT", 2)
    monkeypatch.setattr(seeds, "_TRIED_BY_A_GOOD_RUN", 0)
    monkeypatch.setattr(joins, "_WORTH_ORDERING", 1)
    monkeypatch.setattr(joins, "_WORTH_CHOOSING", 4)
    monkeypatch.setattr(sizes.Sizes, "are_intervals", lambda *_: True)
    monkeypatch.setattr(sizes, "_SAMPLE", 2)
    monkeypatch.setattr(joins, "_LARGE", 2)
    monkeypatch.setattr(stores, "_SAMPLE", 1)
    monkeypatch.setattr(stores, "_ROOM", 1)
    monkeypatch.setattr(loops, "_MOST_NESTED", 2)
    monkeypatch.setattr(routes, "_STRIDE", 1)
    monkeypatch.setattr(routes, "_HOT", 1)
    monkeypatch.setattr(discrimination, "_WORTH_SHARING", 2)
    monkeypatch.setattr(discrimination, "_WORTH_BOUNDING", 1)
    updates.update_code.cache_clear()
    yield
    updates.update_code.cache_clear()
