"""What the spine's pages do in a real browser."""

from playwright.sync_api import expect

from lanes.models import Approval, Ticket

HOSTILE = "<img src=x onerror=alert(1)><script>alert(1)</script>"

HIDDEN_WITH_NOTIFICATIONS = """() => {
  Object.defineProperty(document, "hidden", { value: true });
  window.told = [];
  window.Notification = class {
    static permission = "granted";
    constructor(title, { body }) { told.push(body); }
  };
}"""


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_pasted_brief_fills_the_form_and_a_refusal_loses_nothing(shop, page, visit):
    visit("new-ticket")
    page.get_by_label("TASK").fill(
        "**Task:** Clamp it\r\nTOUCH shop/\r\nDONE green\r\nDepends on: T-9"
    )
    expect(page.get_by_label("TOUCH")).to_have_value("shop/")
    expect(page.get_by_label("TASK")).to_have_value("Clamp it")
    button(page, "Save as draft").click()
    expect(page.locator("#brief .notice")).to_contain_text("T-9")
    expect(page.get_by_label("DONE")).to_have_value("green")
    page.get_by_label("Description").fill("")
    button(page, "Save as draft").click()
    expect(page.locator("#standing")).to_contain_text("Not started")


def test_the_board_is_live_and_takes_neither_focus_nor_typed_text(shop, page, visit, server):
    visit("board")
    page.evaluate(HIDDEN_WITH_NOTIFICATIONS)
    page.get_by_label("Filter tickets").fill("half a wo")
    ticket = shop.start("echo First step; await go; exit 1")
    expect(page.locator("#column-working")).to_contain_text("First step")
    server.kill()
    expect(page.locator("#offline")).to_be_visible()
    shop.cue("go")
    server.start()
    expect(page.locator("#column-gate")).to_contain_text(str(ticket))
    expect(page).to_have_title("(1) Board · Sentinel")
    assert page.evaluate("told") == ["1 waiting for you"]
    expect(page.get_by_label("Filter tickets")).to_be_focused()
    expect(page.get_by_label("Filter tickets")).to_have_value("half a wo")


def test_on_a_phone_the_headers_buttons_share_its_first_row(shop, page, visit):
    page.set_viewport_size({"width": 360, "height": 700})
    visit("board")
    brand, new = (page.get_by_role("link", name=name) for name in ("Sentinel", "New ticket"))
    assert abs(brand.bounding_box()["y"] - new.bounding_box()["y"]) < 10


def test_a_page_at_the_gate_never_approves_a_commit_that_it_did_not_show(shop, page, visit):
    ticket = shop.wait(shop.branch("mine", {"a.txt": "1"}))
    visit("ticket", ticket.pk)
    moved = shop.repo.branch("mine", {"a.txt": "2"})
    shop.wait_for(ticket, lambda: ticket.state == "at_gate" and ticket.head == moved)
    expect(page.locator("#lane-moved")).to_be_visible()
    button(page, "Approve and merge").click()
    expect(page.get_by_role("alert").first).to_contain_text("has changed since")
    assert not Approval.objects.exists()


def test_deciding_by_keyboard_opens_the_next_lane(shop, page, visit):
    first = shop.wait(shop.branch("one", {"a.txt": "1"}))
    second = shop.wait(shop.branch("two", {"b.txt": "1"}))
    visit("ticket", first.pk)
    page.keyboard.press("Shift+A")
    expect(page.locator("h1")).to_contain_text("T-2")
    page.wait_for_load_state()
    page.keyboard.press("x")
    page.keyboard.type("Not needed")
    page.keyboard.press("Control+Enter")
    assert shop.wait(second, "rejected").remark == "Not needed"
    shop.wait(first, "merged")


def test_what_agents_write_stays_text_on_every_page(shop, page, visit):
    script = f"""
        echo '{HOSTILE}' | tee '<img src=x onerror=alert(1)>.txt'
        sentinel lane progress '{HOSTILE}'
        report '## Notes\\n- {HOSTILE}'
    """
    shop.wait(shop.start(script, task=f"{HOSTILE} ![](x) [a](javascript:alert(1))"))
    shop.draft("", task=HOSTILE, after="T-1")
    tabs = [("ticket", 1, tab) for tab in ("diff", "brief", "report", "transcript", "history")]
    others = [(name,) for name in ("needs-you", "board", "graph", "ledger", "memory")]
    for address in [*tabs, *others, ("edit-ticket", 2)]:
        visit(*address)
        expect(page.locator("main")).to_contain_text("onerror=alert(1)")
        assert page.locator("main :is(img, script:not([src]), [href^=javascript])").count() == 0
    assert Ticket.objects.count() == 2


def test_a_long_transcript_shows_its_end_and_offers_the_rest(shop, page, visit):
    shop.wait(shop.start("seq 100000; exit 1"), "halted")
    visit("ticket", 1)
    events = page.locator(".events")
    expect(events).to_contain_text("99999\n100000")
    assert "\n50000\n" not in events.text_content()
    button(page, "Show earlier output").click()
    expect(events).to_contain_text("50000")
    numbers = [
        int(line) for line in events.locator("pre").all_inner_texts() for line in line.split()
    ]
    assert numbers == list(range(numbers[0], 100001))


def test_a_baseline_that_the_sandbox_breaks_is_mended_with_one_click(shop, page, visit, tmp_path):
    (folder := tmp_path / "fixed").mkdir()
    shop.set(test_command=f"touch {folder}/x && {shop.project.test_command}")
    visit("needs-you")
    button(page, f"Allow {folder}").click()
    expect(page.locator("#baseline")).to_contain_text("The baseline is green")
