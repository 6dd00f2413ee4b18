"""Chromium, signed in to a real server."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect, sync_playwright

from tests.support.programs import need

QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
expect.set_options(timeout=60_000)


def launch(playwright):
    return playwright.chromium.launch(executable_path=need("chromium"), args=QUIET.split())


@pytest.fixture(scope="module")
def browser():
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright runs an event loop in this thread, which Django takes for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        chromium = launch(playwright)
        yield chromium
        chromium.close()


@pytest.fixture
def blank_page(browser):
    """A script error or a breach of the content policy fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    page, errors = context.new_page(), []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda said: "Content Security" in said.text and errors.append(said.text))
    yield page
    context.close()
    assert errors == []


@pytest.fixture
def page(blank_page, server):
    blank_page.goto(server.link)
    blank_page.locator("header.top").wait_for()
    return blank_page


@pytest.fixture
def visit(page, server):
    """Opens a page by its URL name."""
    return lambda name, *arguments: page.goto(server.origin + reverse(name, args=arguments))
