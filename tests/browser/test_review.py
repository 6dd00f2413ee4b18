"""The direct process with its findings, and the planner, as a person goes through them."""

import re
import shlex

from playwright.sync_api import expect

from tests.lanes.review.support import (
    APPROVE,
    DRAFTS,
    GOAL,
    INVENTED,
    REAL,
    RIGHT,
    WRONG,
    give,
    object_with,
    write,
)

DISPUTING = f"""{write(WRONG)}
if told 'Findings to fix'; then
    number=$(sentinel lane status | grep -o 'F-[0-9]*' | head -n 1)
    sentinel lane dispute "$number" 'It is a <b>gift</b>.' || {write(RIGHT)}
fi; report"""


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_disputed_finding_is_upheld_fixed_and_merged(shop, page, visit, server):
    first = object_with(REAL, INVENTED)
    give(shop, "reviewer", f"if told 'Since the last'; then {APPROVE}; else {first}; fi")
    give(shop, "planner", "say 'Only **dear** things.'")
    ticket = shop.start(DISPUTING)
    visit("ticket", ticket.pk)
    expect(page.locator("#objection")).to_contain_text("The coder disputes")
    expect(page.locator("#diff .note.finding")).to_contain_text(["confirmed", "refuted"])
    real, invented = page.locator(".finding-row").all()
    expect(real).to_contain_text("It is a <b>gift</b>.")
    expect(invented).to_contain_text("refuted")
    expect(button(page, "Approve and merge")).to_be_disabled()
    assert not server.tickets()[str(ticket)]["mergeable"]

    page.get_by_role("link", name="Ask", exact=True).click()
    page.get_by_label("Ask about the evidence").fill("What is affected?")
    button(page, "Ask").click()
    expect(page.locator("#questions strong")).to_have_text("dear")

    button(real, "Uphold").click()
    expect(page.locator("#objection")).to_contain_text("Open findings")
    button(page, "Send the open findings to the coder").click()
    expect(page.locator("#standing")).to_contain_text(re.compile(r"All \d+ checks hold"))
    expect(real).to_contain_text("fixed")
    button(page, "Approve and merge").click()
    expect(page.locator("#standing")).to_contain_text("Merged into main")
    assert (shop.repo.path / "shop/prices.py").read_text() == RIGHT

    real.locator("summary").click()
    page.get_by_role("link", name="Add to the playbook").click()
    expect(page.locator("textarea").first).to_contain_text("Dear things are free.")
    visit("reviewers")
    expect(page.get_by_role("row", name="Correctness")).to_contain_text("1 of 2")


def test_a_goal_is_planned_edited_and_started(shop, page, visit):
    give(shop, "planner", f"say {shlex.quote(DRAFTS)}")
    visit("new-goal")
    page.get_by_label("Goal").fill(GOAL)
    button(page, "Draft tickets").click()
    expect(page.locator("#own-words mark")).to_have_text(["never", "shipping"])
    goal = page.url

    page.get_by_role("link", name="Edit").first.click()
    expect(page.locator("#own-words")).to_contain_text(GOAL)
    expect(page.locator("#prompt")).to_contain_text(GOAL)
    page.get_by_label("RAILS").fill("never off shipping")
    button(page, "Save as draft").click()
    expect(page.locator("#own-words")).to_contain_text(GOAL)
    expect(page.locator("#own-words mark")).to_have_count(0)

    page.goto(goal)
    button(page, "Start all 2").click()
    expect(page.locator("#drafts")).to_contain_text("Queued")
    assert not shop.project.tickets.filter(state="draft").exists()
