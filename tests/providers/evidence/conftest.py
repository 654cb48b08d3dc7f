import pytest

from tests.providers.evidence.shelf import Shelf


@pytest.fixture
def shelf(tmp_path):
    with Shelf(tmp_path) as shelf:
        yield shelf
