import os
import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def window(tmp_path_factory):
    """One Chromium window for a file's tests. It lasts no longer, as Playwright takes the thread's event loop."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("Chromium is not on the PATH")
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path_factory.mktemp("browser"))}
    with sync_playwright() as driver:
        context = driver.chromium.launch(executable_path=program, env=environment).new_context()
        context.new_page()  # This keeps the window open. A new one costs far more than a new tab.
        yield context


@pytest.fixture
def tab(window):
    """A blank tab with no cookies. An error, a dialog or a request to another host fails the test."""
    faults = []
    window.clear_cookies()
    with window.new_page() as opened:
        opened.on("console", lambda message: message.type == "error" and faults.append(message.text))
        opened.on("pageerror", lambda error: faults.append(error))
        opened.on("dialog", lambda dialog: faults.append(dialog))
        opened.on("request", lambda request: "127.0.0.1" in request.url or faults.append(request.url))
        yield opened
        assert faults == []
