import pytest

from browser import launched, watched_page


@pytest.fixture(scope="module")
def chromium():
    with launched() as browser:
        yield browser


@pytest.fixture
def page(chromium):
    with watched_page(chromium, permissions=["clipboard-read"]) as watched:
        yield watched
