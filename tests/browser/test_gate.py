"""Shipping, grants, reverts and the freeze, as a person clicks through them."""

from playwright.sync_api import expect

from tests.browser.test_loop import button


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def test_deciding_by_keyboard_then_deploying_and_reverting(shop, page, visit):
    shop.set(verify_command="echo Healthy")
    first = shop.wait(shop.branch("first", {"first.txt": "1"}))
    shop.wait(shop.branch("second", {"second.txt": "2"}))
    visit("shipping")
    link(page, "New action").click()
    page.get_by_label("Name", exact=True).fill("Ship it")
    page.get_by_label("Kind").select_option("deploy")
    page.get_by_label("Command").fill(f"ls *.txt\necho $SENTINEL_COMMIT >>{shop.cues}/deployed")
    button(page, "Save").click()
    expect(page.locator("#actions")).to_contain_text("Ship it")

    visit("ticket", first.pk)
    assert page.title().startswith("(2) T-1")
    page.keyboard.press("A")
    expect(page.locator("h1")).to_contain_text("T-2")
    shop.wait(first, "merged")
    visit("ticket", first.pk)
    expect(page.locator("#shipping")).to_contain_text("Not done yet")
    button(page, "Ship it…").click()
    expect(page.locator("#release")).to_contain_text("with your credentials")
    button(page, "Approve and run once").click()
    expect(page.locator("#state")).to_have_text("Succeeded")
    expect(page.locator(".output")).to_have_text("first.txt")
    assert (shop.cues / "deployed").read_text().split() == [first.merge_commit]
    link(page, "T-1").click()
    expect(page.locator("#done")).to_have_text("Done")

    button(page, "Revert…").click()
    page.get_by_label("What went wrong").fill("It was premature")
    button(page, "Make the revert ticket").click()
    expect(page.locator("#reverts")).to_contain_text("This reverts T-1")
    button(page, "Approve and merge").click()
    shop.wait(shop.project.tickets.get(pk=3), "merged")
    assert not (shop.repo.path / "first.txt").exists()


def test_a_flag_is_settled_by_keyboard(shop, page, visit):
    ticket = shop.wait(shop.branch("flagged", {".envrc": "export A=1"}))
    visit("ticket", ticket.pk)
    page.keyboard.press("O")
    expect(page.locator("dialog#override")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("dialog#override")).to_be_hidden()
    with page.expect_navigation():
        page.keyboard.press("g")
    expect(button(page, "Approve and merge")).to_be_enabled()
    page.keyboard.press("R")
    shop.wait_for(ticket, lambda: ticket.audits.count() == 2)


def test_a_grant_merges_until_the_gate_is_frozen(shop, page, visit):
    visit("autonomy")
    page.get_by_label("Your permission").fill("Docs may land without me.")
    page.get_by_label("Within these paths").fill("docs/")
    button(page, "Grant").click()
    expect(page.locator("#grants")).to_contain_text("Active")
    merged = shop.branch("guide", {"docs/guide.md": "Read this.\n"})
    expect(page.locator("#grants")).to_contain_text("1 merge")
    visit("ticket", merged.pk)
    expect(page.locator("#grant")).to_contain_text("Docs may land without me.")

    visit("freeze")
    page.get_by_label("What is wrong").fill("The suite skips half its tests")
    button(page, "Freeze").click()
    expect(page.locator("#frozen")).to_contain_text("The suite skips")
    waiting = shop.wait(shop.branch("more", {"docs/more.md": "And this.\n"}))
    page.get_by_label("Check or action").fill("suite")
    button(page, "List").click()
    expect(page.locator("#found li")).to_contain_text(["T-1 guide", "T-2 more"])
    button(page, "Quarantine 2 results").click()
    expect(page.locator("#resume")).to_contain_text("2 results do not hold")
    button(page, "Derive again").click()
    expect(page.locator("#quarantine")).to_contain_text("It holds")
    assert not waiting.approvals.exists()
    button(page, "Resume the gate").click()
    shop.wait(waiting, "merged")
