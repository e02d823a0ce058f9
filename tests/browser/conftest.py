"""Real servers on loopback, and a real Chromium to look at them."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if not chromium:
        stop = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        stop("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1400, "height": 1000}) as context:
        yield context.new_page()


@pytest.fixture
def serve(tmp_path):
    """Starts `rpgrules COMMAND` on a new folder, and returns its address."""
    servers = []

    def start(command, *options):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        arguments = [command, str(tmp_path / "notebooks"), "--no-browser", f"--port={port}"]
        private = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA")}
        server = subprocess.Popen(
            [sys.executable, "-m", "rpgrules", *arguments, *options],
            env=os.environ | private | {"JUPYTER_TOKEN": "test"},
            start_new_session=True,
        )
        servers.append(server)
        for _ in range(300):
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                return f"http://127.0.0.1:{port}"
            time.sleep(0.2)
        pytest.fail("the server did not start")

    yield start
    for server in servers:
        os.killpg(server.pid, signal.SIGTERM)
        server.wait()


@pytest.fixture
def lab(serve, page):
    """The page that `rpgrules lab` opens on, with all its cells run."""
    offline = "--LabApp.news_url=None", "--LabApp.extension_manager=readonly"
    page.goto(serve("lab", "--allow-root", *offline) + "/?token=test")
    expect(page.get_by_text("Python 3 (ipykernel) | Idle")).to_be_visible()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu [data-command='runmenu:run-all']").click()
    expect(page.locator(".rpg-explorer")).to_have_count(3)
    return page
