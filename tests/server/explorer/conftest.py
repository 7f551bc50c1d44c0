import os
import shutil

import pytest
from pages import DEMO_EXTRAS, Explorer
from playwright.sync_api import sync_playwright
from support import Server

# Chromium must not call its makers' servers.
QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=program, args=[*QUIET.split(), "--disable-sync"])


@pytest.fixture
def server():
    with Server("--demo", "-c", DEMO_EXTRAS) as server:
        yield server


@pytest.fixture
def sign_in(browser):
    """Opens a browser of its own for a user. The test fails if a page raises an error, or calls another host."""
    opened = []

    def sign_in(server, user=None, **options):
        opened.append(Explorer(browser, server, server.token_for(user) if user else server.token, **options))
        return opened[-1]

    yield sign_in
    for explorer in opened:
        explorer.page.context.close()
        assert explorer.problems == []


@pytest.fixture
def admin(server, sign_in):
    return sign_in(server)


@pytest.fixture
def sam(server, sign_in):
    """Sam may read two schemas of the bookshop, and only browse the press."""
    return sign_in(server, "sam@example.com")
