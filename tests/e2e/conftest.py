import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from filelock import FileLock
from playwright.sync_api import sync_playwright

from tests.e2e.demo import copy_label_studio, make_demo
from tests.e2e.studio import Studio
from tests.processes import Installation


def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.e2e)


@pytest.fixture(scope="session")
def demo(tmp_path_factory, worker_id):
    """One of a run's processes starts from an empty folder, and the others from a copy of what that made.

    CURALOOP_TEST_DEMO names a folder to use again instead, in a run with one process.
    """
    own = tmp_path_factory.getbasetemp()
    seed = (own if worker_id == "master" else own.parent) / "demo-seed"
    folder = Path(os.environ.get("CURALOOP_TEST_DEMO") or own / "demo")
    with ExitStack() as stack:
        with FileLock(seed.with_suffix(".lock")):
            if seed.exists():
                copy_label_studio(seed, folder)
            running = stack.enter_context(make_demo(folder))
            if not seed.exists():
                copy_label_studio(folder, seed)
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
        flags.append("--disable-gpu")  # Emulating one costs more than drawing without.
        chromium = playwright.chromium.launch(executable_path=program, args=flags)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 1400, "height": 800})
    context.set_default_timeout(90_000)
    yield context.new_page()
    context.close()
