import pytest

import educe
from tests.dmn.models import model


@pytest.fixture
def load(tmp_path):
    """Loads a model of these parts."""

    def loaded(*parts, **options):
        path = tmp_path / "model.dmn"
        path.write_text(model(*parts, **options), encoding="utf-8")
        return educe.load(path)

    return loaded
