from playwright.sync_api import expect

from ledger.rules import propose_rule
from tests.ledger.support import CODER, add

# The lane prints the rules that it was given.
SHOW_RULES = """printf '%s\\n' "$prompt" | grep '^- R-'; echo shown; await never"""


def test_a_correction_becomes_a_rule_that_the_next_lane_gets_as_the_admin_left_it(
    shop, page, visit
):
    wrong = add("Prices are floats", project_id=shop.project.pk)
    visit("entry", wrong.pk)
    page.get_by_role("button", name="Correct", exact=True).click()
    page.get_by_label("What is right?").fill("Keep money in cents.")
    page.get_by_label("What caused the mistake?").fill("Nobody read the schema.")
    page.get_by_role("button", name="Record the correction").click()
    page.get_by_role("button", name="Make this a rule").click()
    expect(page.locator("#content")).to_contain_text("Nobody read the schema.")

    page.get_by_role("link", name="Open in Django admin").click()
    page.get_by_label("Rule:").fill("Keep money in whole cents.")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator(".messagelist")).to_contain_text("changed successfully")
    visit("rule", 1)
    expect(page.locator("#version-2 ins")).to_have_text("whole")

    ticket = shop.wait_for_output(shop.start(SHOW_RULES), "shown")
    run = ticket.last_run()
    assert "R-1 (version 2): Keep money in whole cents." in run.files.output("agent")
    assert run.rules == {"1": 2}


def test_a_proposal_waits_under_needs_you_until_it_is_enacted(shop, page, visit):
    visit("needs-you")
    propose_rule(CODER, shop.project.pk, "Test refunds.", "One was clamped.")
    page.get_by_role("link", name="Enact…").click()
    page.get_by_role("button", name="Enact the rule").click()
    expect(page.locator(".error")).to_contain_text("needs your exact words")
    page.get_by_label("Your exact words").fill("yes, always try a refund")
    page.get_by_role("button", name="Enact the rule").click()
    expect(page.locator("#rule")).to_contain_text("In force")
    visit("needs-you")
    expect(page.locator("#rule-concerns")).to_have_count(0)
