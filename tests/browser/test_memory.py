"""The Memory page, as a person uses it."""

import re

import pytest
from playwright.sync_api import expect

from memory.notes import add_note, mark_stale
from tests.memory.hub import hub_for
from tests.memory.support import CODER, FINDINGS, noted


@pytest.fixture
def hub(commands):
    with hub_for(commands) as stand_in:
        yield stand_in


def test_recall_follows_typing_and_new_notes(shop, page, visit):
    visit("memory")
    expect(page.get_by_text("Nothing is noted yet")).to_be_visible()
    noted(*FINDINGS, project=shop.project.pk)
    expect(page.locator("#hits > li")).to_have_count(len(FINDINGS))
    expect(page.locator("#method")).to_contain_text("full text only")

    box = page.get_by_label("Recall notes")
    box.press_sequentially('"webhook (')
    expect(page.locator("#hits mark")).to_have_text(["webhook"])
    add_note(CODER, shop.project.pk, "<img src=x> The webhook secret rotates")
    expect(page.locator("#hits")).to_contain_text("<img src=x> The webhook")
    expect(box).to_be_focused()
    page.reload()
    expect(box).to_have_value('"webhook (')
    box.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#note article")).to_contain_text("webhook")


def test_a_note_is_written_renewed_superseded_promoted_and_withdrawn(shop, page, visit):
    visit("memory")
    page.get_by_role("link", name="Write a note").click()
    page.get_by_label("Finding").fill("Prices are rounded half up")
    page.get_by_label("Paths").fill("shop/")
    page.get_by_role("button", name="Save the note").click()
    expect(page.locator("h1")).to_contain_text("N-1")

    mark_stale(shop.project.pk, ["shop/prices.py"])
    page.get_by_role("button", name="It is still true").click()
    expect(page.locator("h1")).to_contain_text("N-2")
    page.get_by_role("link", name="Supersede", exact=True).click()
    page.get_by_label("Finding").fill("Prices are rounded half to even & only once")
    page.get_by_role("button", name="Save the note").click()

    page.get_by_role("link", name="Promote into the playbook").click()
    expect(page.locator("[name=text]")).to_have_value(re.compile("half to even & only once"))
    expect(page.locator("[name=source]")).to_have_value("note N-3")
    page.go_back()
    page.get_by_role("button", name="Withdraw").click()
    expect(page.get_by_text("Agents no longer get this note")).to_be_visible()
    visit("memory")
    expect(page.locator(".tabs .count")).to_have_text(["0", "0", "2", "1"])


def test_the_models_arrive_in_the_background(hub, shop, page, visit):
    visit("memory")
    method = page.locator("#method")
    expect(method).to_contain_text("The first note fetches")
    assert hub.requests == []
    hub.is_refusing = True
    noted(*FINDINGS, project=shop.project.pk)
    expect(method).to_contain_text("403")

    hub.is_refusing = False
    hub.flowing.clear()
    page.get_by_role("button", name="Try again").click()
    expect(method.get_by_role("progressbar")).to_have_attribute("value", "91")
    page.get_by_label("Recall notes").fill("webhook")
    expect(page.locator("#hits > li")).to_have_count(1)
    hub.flowing.set()
    expect(method).to_contain_text("by words and meaning")
