import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.e2e.demo import make_demo
from tests.e2e.studio import Studio
from tests.processes import Installation


def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.e2e)


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """CURALOOP_TEST_DEMO names a folder to use again, which spares Label Studio's first start."""
    with make_demo(
        Path(os.environ.get("CURALOOP_TEST_DEMO") or tmp_path_factory.mktemp("demo") / "demo")
    ) as running:
        yield running


@pytest.fixture(scope="session")
def studio(demo):
    api = Studio(demo.url, demo.token)
    with api.http:
        yield api


@pytest.fixture
def curaloop(demo, tmp_path):
    """A new installation, not yet serving, with a token for the demo's Label Studio."""
    return Installation(tmp_path / "home", label_studio_url=demo.url, label_studio_token=demo.token)


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "These tests need Chromium on PATH."
    with sync_playwright() as playwright:
        # Label Studio's pages ask for fonts and news from outside; nothing but loopback is resolved.
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-quic"]
        chromium = playwright.chromium.launch(executable_path=program, args=flags)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 1400, "height": 800})
    context.set_default_timeout(90_000)
    yield context.new_page()
    context.close()
