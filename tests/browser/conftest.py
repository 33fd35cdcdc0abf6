"""A real server and a real Chromium. `serve` starts more servers; `AWTSL_CHROMIUM` names the browser."""

import os
from contextlib import ExitStack

import pytest

from benchmarks.browser import find_chromium, launch_chromium, new_page, running_app


@pytest.fixture(scope="session")
def browser():
    if not find_chromium():
        reason = "no Chromium or Chrome was found; install one, or set AWTSL_CHROMIUM"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    with launch_chromium() as chromium:
        yield chromium


@pytest.fixture(scope="session")
def app_home(tmp_path_factory):
    """What `app_url`'s server stores into. It outlives each test, so the demo voices are made once."""
    return tmp_path_factory.mktemp("app-home")


@pytest.fixture(scope="session")
def app_url(browser, app_home):
    """A server that all tests share. It must log no traceback."""
    log = app_home / "server.log"
    with running_app(app_home, log=log) as app:
        yield app.url
    assert "Traceback" not in log.read_text()


@pytest.fixture
def serve(browser, app_home):
    """`serve(*options, home=…)` starts a fresh server for this test, and gives its URL."""
    with ExitStack() as servers:
        yield lambda *options, home=app_home, **more: servers.enter_context(running_app(home, *options, **more)).url


@pytest.fixture
def page(browser):
    """A fresh browser profile at 1366 × 768."""
    page = new_page(browser)
    yield page
    page.context.close()
