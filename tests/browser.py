"""Debian's Chromium, headless, on pages that a test wrote."""

import shutil
from contextlib import closing, contextmanager

from corpus import needs

CHROMIUM = shutil.which("chromium")
needs_chromium = needs(CHROMIUM, "chromium on the PATH")

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@contextmanager
def launched():
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)) as browser,
    ):
        yield browser


@contextmanager
def watched_page(browser, **options):
    """A page that must log no error and ask for nothing but local HTML files."""
    options = {"viewport": {"width": 1440, "height": 900}, "offline": True, **options}
    with browser.new_context(**options) as context:
        page, faults, requests = context.new_page(), [], []
        page.set_default_timeout(15_000)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: requests.append(request.url.partition("#")[0]))
        yield page
        assert faults == []
        assert [
            url for url in requests if not (url.startswith("file:") and url.endswith(".html"))
        ] == []
