from playwright.sync_api import expect


def test_the_sliders_answer_and_keep_their_place_while_the_page_follows_the_gate(shop, page, visit):
    visit("insights")
    expect(page.locator("#batch")).to_have_text("2.67×")
    page.get_by_role("slider", name="Lanes N").press("End")
    expect(page.get_by_role("spinbutton", name="Lanes N")).to_have_value("16")
    expect(page.locator("#batch")).to_have_text("4.57×")
    expect(page.locator("#stream")).to_have_text("6.00×")
    page.get_by_role("slider", name="Rework f").fill("0.5")
    expect(page.locator("#delivered")).to_have_text("5.0/h")
    page.get_by_role("spinbutton", name="Lane time").fill("0")
    expect(page.locator("#outcome")).to_contain_text("greater than or equal to 0.1")
    page.get_by_role("spinbutton", name="Lane time").fill("4")
    expect(page.get_by_role("slider", name="Lane time")).to_have_value("4")
    expect(page.locator("#outcome")).to_contain_text("too small for a fleet")

    shop.wait(shop.branch("mine", {"a.txt": "1"}))
    expect(page.locator(".timeline")).to_contain_text("T-1")
    expect(page.locator("#outcome")).to_contain_text("L = 4 min, A = 8 min, N = 16, f = 0.50.")
