from pathlib import Path

from playwright.sync_api import expect

from tests.ledger.support import add, merged_ticket


def test_search_as_you_type_lives_in_the_address(shop, page, visit):
    merged_ticket(shop.project.pk)
    visit("ledger")
    box, hits = page.get_by_role("searchbox"), page.locator("#hits > li")
    box.press_sequentially("refun")
    expect(hits).to_have_count(1)
    expect(hits.locator("mark")).to_have_text("Refun")
    expect(page.locator(".story")).to_contain_text("412 passed, 0 skipped")
    box.press("Enter")

    add("A refund <img src=x> arrives live", kind="note")
    expect(hits.first).to_contain_text("A refund <img src=x> arrives live")
    expect(box).to_be_focused()
    page.get_by_text("Filters", exact=True).click()
    page.get_by_label("Kind").select_option("review")
    expect(hits).to_have_count(1)
    assert page.url.endswith("/ledger?q=refun&project=1&kind=review")

    page.reload()
    expect(page.get_by_label("Kind")).to_have_value("review")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export text").click()
    logbook = Path(download.value.path()).read_text()
    assert "REVIEW   Review of T-1" in logbook and "MERGE" not in logbook
    box.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Review of T-1: approved")


def test_a_real_merge_is_traced_verified_and_restored_under_the_server(
    shop, page, visit, server, tmp_path
):
    ticket = shop.merge(shop.branch("clamp", {"a.txt": "1"}))
    shop.wait_for_teardown(ticket)
    visit("ledger")
    page.get_by_role("searchbox").fill(shop.repo.tip()[:8])
    expect(page.locator(".story")).to_contain_text("Approved T-1")
    page.locator(".story").get_by_role("link", name="T-1 Suite: passed").click()
    page.get_by_role("link", name="Full output").first.click()
    expect(page.locator("body")).to_contain_text("test_discount")

    assert server.run("backup", tmp_path / "saved").returncode == 0
    visit("decide")
    page.get_by_label("What did you decide?").fill("Ship on Friday")
    page.get_by_role("button", name="Record the decision").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Decided: Ship on Friday")
    visit("ledger")
    restored = server.run("restore", tmp_path / "saved")
    assert restored.returncode == 0, restored.stderr
    expect(page.locator("#hits > li").first).to_contain_text("Restored saved")
    expect(page.locator("#hits")).not_to_contain_text("Friday")
    page.get_by_role("link", name="Verify").click()
    expect(page.locator("main")).to_contain_text("The merges noted in git confirm it")
