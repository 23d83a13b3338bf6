import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.support import PATIENCE, server, shared_server  # noqa: F401 (fixtures)

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, request):
    with browser.new_page(base_url=str(request.getfixturevalue("server").client.base_url)) as page:
        page.set_default_timeout(PATIENCE * 1000)
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert errors == []
