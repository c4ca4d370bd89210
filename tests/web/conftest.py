import os
import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """One Chromium for a file's tests. It lasts no longer, because Playwright takes over the thread's event loop."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("Chromium is not on the PATH")
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path_factory.mktemp("browser"))}
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, env=environment)


@pytest.fixture
def tab(browser):
    """A blank tab with cookies of its own. An error, a dialog or a request to another host fails the test."""
    faults = []
    with browser.new_context() as context:
        opened = context.new_page()
        opened.on("console", lambda message: message.type == "error" and faults.append(message.text))
        opened.on("pageerror", lambda error: faults.append(error))
        opened.on("dialog", lambda dialog: faults.append(dialog))
        opened.on("request", lambda request: "127.0.0.1" in request.url or faults.append(request.url))
        yield opened
        assert faults == []
