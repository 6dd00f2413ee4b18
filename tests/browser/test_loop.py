"""The whole loop, as a person goes through it."""

import re
import sys

from playwright.sync_api import expect

from tests.support.repos import QUICK_TEST
from tests.support.shop import AGENT, scripted

CLAMP = """
echo Reading the prices; await go
sed -i 's/price - amount/max(price - amount, 0)/' shop/prices.py
printf '\\n    def test_never_negative(self):\\n        assert discount(1, 3) == 0\\n' >>tests/test_prices.py
report '## Regression tests\\ntest_never_negative'
"""  # noqa: E501


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_from_the_first_page_to_a_merge_found_in_the_ledger(page, repo, tmp_path):
    page.get_by_label("Repository").fill(f'"{repo.path}"')
    expect(page.get_by_label("Target branch")).to_have_value("main")
    page.get_by_label("Test command").fill(QUICK_TEST)
    page.get_by_label("Agent command").fill(f"CUES={tmp_path} PYTHON={sys.executable} {AGENT}")
    button(page, "Add project").click()
    expect(page.locator("#baseline")).to_contain_text("The baseline is green")

    page.get_by_role("link", name="New ticket").click()
    page.get_by_label("TASK").fill("Clamp discounts at zero")
    page.get_by_label("TOUCH").press_sequentially("tests/, shop/pr")
    expect(page.get_by_role("option", name="shop/prices.py")).to_be_visible()
    page.keyboard.press("Tab")
    page.get_by_label("Description").fill(scripted(CLAMP))
    expect(page.locator("#matches")).to_contain_text("tests/test_prices.py")
    expect(page.locator("#prompt")).to_contain_text("test_never_negative")
    previewed = page.locator("#prompt").text_content()
    button(page, "Start").click()

    expect(page.locator(".events")).to_contain_text("Reading the prices")
    sent = page.request.get(page.get_by_role("link", name="prompt").evaluate("link => link.href"))
    assert sent.text() == previewed
    (tmp_path / "go").touch()
    expect(page.locator("#standing")).to_contain_text(re.compile(r"All \d+ checks hold"))
    expect(page.locator(".check", has_text="Suite").first).to_contain_text("2 passed")
    expect(page.locator("#diff")).to_contain_text("max(price - amount, 0)")
    assert "max(" not in (repo.path / "shop/prices.py").read_text()

    button(page, "Approve and merge").click()
    expect(page.locator("#standing")).to_contain_text("Merged into main")
    assert "max(" in (repo.path / "shop/prices.py").read_text()
    assert repo.git("status", "--porcelain") == ""

    page.get_by_role("link", name="Ledger", exact=True).click()
    page.get_by_role("searchbox").first.fill("merged clamp")
    expect(page.get_by_role("link", name=re.compile("Merged T-1 into main"))).to_be_visible()


def test_a_false_report_cannot_be_merged(shop, page, server):
    before = shop.repo.tip()
    ticket = shop.start(
        """echo 1 >a.txt; report; sed -i 's/Ran 1 test/Ran 9 tests/' "$SENTINEL_REPORT" """
    )
    shop.wait(ticket)
    page.goto(server.tickets()["T-1"]["url"])
    suite = page.locator(".check.failed")
    expect(suite.locator(".claimed")).to_contain_text("9 passed")
    expect(suite.locator(".measured")).to_contain_text("1 passed")
    approve = button(page, "Approve and merge")
    expect(approve).to_be_disabled()
    expect(page.locator("#objection")).to_contain_text("Failed: Suite")

    approve.evaluate("button => { button.disabled = false; button.click(); }")
    expect(page.get_by_role("alert").first).to_contain_text("cannot be merged")
    assert ticket.runs.count() == 3
    assert not ticket.approvals.exists()
    assert shop.repo.tip() == before
