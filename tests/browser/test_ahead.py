"""The next lane, drafted before it is asked for."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from lanes.actions.steering import reject
from lanes.models import Approval, Project, State
from ledger.actors import PERSON
from tests.support.shop import until

AS_IF_PRERENDERING = """
Object.defineProperty(document, "prerendering", { value: true });
window.sockets = 0;
window.WebSocket = class extends WebSocket { constructor(url) { super(url); sockets += 1; } };
"""
SOME_FRAMES = "async () => { for (const _ of Array(5)) await new Promise(requestAnimationFrame); }"
# The engine rings at times of its own, and each ring puts a draft in doubt. So the test rings.
RUNG_BY_HAND = """
window.WebSocket = class extends WebSocket {
  constructor(url) {
    super(url);
    window.ring = () => this.onmessage({ data: '["change"]' });
    this.addEventListener("message", (event) => event.stopImmediatePropagation());
  }
};
"""
PRESS = """(keys) => {
  for (const key of keys)
    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
}"""

COUNT_AND_STAY = """
sent = 0;
onsubmit = (event) => (event.preventDefault(), sent += 1);
onclick = (event) => void (event.target.href && event.preventDefault())"""
DOUBLE_CLICK = """for (const detail of [1, 2]) document.querySelector("[data-key=A]")
  .dispatchEvent(new MouseEvent("click", { detail, bubbles: true, cancelable: true }))"""


@pytest.fixture
def lanes(shop, page):
    page.add_init_script(RUNG_BY_HAND)
    return [
        shop.wait(shop.branch(name, {f"{name}-{number}.txt": "1\n" for number in (1, 2)}))
        for name in ("first", "second")
    ]


def await_draft(page):
    """Marks the document, so that `is_same_document` can tell a draft from an ordinary visit."""
    page.locator(".draft-page:not(.showing, [data-old])").wait_for(state="attached")
    page.evaluate("document.querySelector('.draft-page').dataset.old = window.mark = 1")


def opening(page):
    """Waits for the refresh that a draft asks for once it is shown."""
    return page.expect_response(lambda answer: answer.request.headers.get("x-live") == "opened")


def is_same_document(page):
    return page.evaluate("window.mark === 1")


def expect_lane(page, ticket):
    expect(page.locator("h1")).to_contain_text(f"{ticket} ")
    expect(page.locator("#file-0.current")).to_be_visible()
    assert page.url.endswith(ticket.get_absolute_url())
    assert f"{ticket} " in page.title()


def chosen_project(page):
    return next(each["value"] for each in page.context.cookies() if each["name"] == "project")


def test_a_draft_is_out_of_reach_and_unseen_until_it_is_shown(lanes, page, visit):
    first, asked = lanes[0], []
    Project.objects.create(name="other", path=f"{first.project.path}-other")
    page.evaluate("document.cookie = `project=2; path=${document.documentElement.dataset.root}`")
    page.on("request", lambda request: asked.append(request.method))
    visit("needs-you")
    await_draft(page)
    page.evaluate(PRESS, "Av")
    page.evaluate(SOME_FRAMES)
    expect(page.get_by_text("first-1.txt")).to_have_count(0)
    assert not page.evaluate("find('first-1.txt')")
    assert (set(asked), chosen_project(page)) == ({"GET"}, "2")

    first.project.tickets.update(task="Refreshed")
    page.locator("#at-gate a").first.click()
    expect_lane(page, first)
    expect(page.locator("h1")).to_have_text("T-1 Refreshed")
    page.evaluate(SOME_FRAMES)
    expect(page.locator("h1")).to_be_focused()
    assert is_same_document(page)
    until(lambda: chosen_project(page) == "1" and first.looks.exists())
    # The list of lanes has a rule of its own for this class.
    expect(page.locator("#diff .line").first).to_have_css("overflow", "visible")

    page.evaluate("scrollTo(0, 60)")
    for step, heading in [("back", "Needs you"), ("forward", "T-1 Refreshed")]:
        with page.expect_event("load"):
            page.evaluate(f"history.{step}()")
        expect(page.locator("h1")).to_have_text(heading)
    until(lambda: page.evaluate("scrollY") == 60)


def test_keys_act_on_the_lane_that_is_shown_from_its_first_frame(shop, lanes, page, visit):
    first, second = lanes
    visit("ticket", first.pk)
    await_draft(page)
    page.keyboard.press("u")
    with page.expect_response("**/viewed"):
        page.evaluate(PRESS, "]v")
    expect(page.locator("#file-1.current")).to_contain_text("second-2.txt")
    expect(page.locator("[data-does=split]")).to_have_attribute("aria-pressed", "true")
    assert is_same_document(page)

    await_draft(page)
    page.evaluate(PRESS, "]A")
    shop.wait(first, State.MERGED)
    assert Approval.objects.get().audit.ticket == first
    expect(page.locator("h1")).to_contain_text(f"{second} ")
    expect(page.locator(".diff-bar")).to_contain_text("1 of 2 viewed")


def test_a_draft_follows_changes_and_is_never_shown_in_doubt(lanes, page, visit):
    first = lanes[0]
    visit("ticket", first.pk)
    await_draft(page)
    # A second fetch starts only once the first has been dealt with.
    for _ in range(2):
        with page.expect_response(lambda answer: "x-ahead" in answer.request.headers):
            page.evaluate("ring()")
    expect(page.locator(".draft-page[data-old]")).to_have_count(1)

    first.project.tickets.update(task="Reworded")
    page.evaluate("ring()")
    await_draft(page)
    page.route("**/T-2", lambda route: route.abort())
    page.keyboard.press("]")
    expect(page.locator("h1")).to_have_text("T-2 Reworded")

    await_draft(page)
    first.project.tickets.update(task="Reworded again")
    page.evaluate(f"ring(); ({PRESS})(']')")
    expect(page.locator("h1")).to_have_text("T-1 Reworded again")
    assert not is_same_document(page)


def test_a_lane_that_came_as_a_draft_holds_its_commit_when_it_moves(shop, lanes, page, visit):
    visit("ticket", lanes[0].pk)
    await_draft(page)
    with opening(page):
        page.keyboard.press("]")
    expect_lane(page, second := lanes[1])
    judged = page.locator("#standing [name=audit]").input_value()
    shop.repo.git("branch", "--force", second.branch, lanes[0].head)
    shop.wait_for(second, lambda: second.head == lanes[0].head and second.state == State.AT_GATE)
    page.evaluate("ring()")
    expect(page.locator("#lane-moved")).to_be_visible()
    expect(page.locator("#standing [name=audit]")).to_have_value(judged)


def test_the_lane_under_the_pointer_is_drafted(lanes, page, visit):
    visit("board")
    card = page.locator(f"#ticket-{lanes[1].pk}")
    card.hover()
    await_draft(page)
    card.click()
    expect_lane(page, lanes[1])
    assert is_same_document(page)

    await_draft(page)
    with page.context.expect_page():
        page.get_by_role("link", name="Next that needs you").click(modifiers=["ControlOrMeta"])
    expect_lane(page, lanes[1])


def test_typed_text_is_not_dropped(lanes, page, visit):
    visit("ticket", lanes[1].pk)
    await_draft(page)
    page.keyboard.press("]")
    await_draft(page)
    page.keyboard.press("x")
    page.get_by_label("Reason, if you like").fill("Half a thought")
    page.keyboard.press("Escape")
    page.once("dialog", lambda question: question.dismiss())
    page.evaluate("new Promise((resolve) => ((onpopstate = () => resolve()), history.back()))")
    assert page.evaluate("location.pathname") == lanes[0].get_absolute_url()
    expect(page.get_by_label("Reason, if you like")).to_have_value("Half a thought")

    page.get_by_role("link", name="Next that needs you").click()
    expect_lane(page, lanes[1])
    assert not is_same_document(page)
    for lane, kept in [(lanes[1], ""), (lanes[0], "Half a thought")]:
        visit("ticket", lane.pk)
        page.keyboard.press("x")
        expect(page.get_by_label("Reason, if you like")).to_have_value(kept)


def test_neither_a_huge_page_nor_one_of_a_later_server_is_drafted(lanes, page, visit, server):
    def expect_no_draft():
        for _ in range(2):
            with page.expect_response(lambda answer: "x-ahead" in answer.request.headers):
                page.evaluate("ring()")
        assert not page.locator(".draft-page").count()

    def pad(route):
        route.fulfill(body=route.fetch().text() + " " * 250_000)

    visit("ticket", lanes[0].pk)
    await_draft(page)
    page.route("**/T-2", pad)
    expect_no_draft()
    page.unroute_all(behavior="wait")
    page.evaluate("ring()")
    await_draft(page)

    server.kill()
    with page.expect_response(lambda answer: "x-ahead" in answer.request.headers):
        server.start()
    expect_no_draft()
    page.keyboard.press("]")
    expect_lane(page, lanes[1])
    assert not is_same_document(page)


def test_what_was_meant_for_something_else_approves_nothing(lanes, page, visit):
    def sent_by(script):
        """Timers stand still within one script. The page stays, as while a server is slow."""
        visit("ticket", lanes[0].pk)
        return page.evaluate(f"{COUNT_AND_STAY}; {script}; sent")

    assert sent_by(f"({PRESS})('AA')") == 1
    assert sent_by(f"({PRESS})('[A')") == 0
    assert sent_by(f"({PRESS})('x'); document.activeElement.blur(); ({PRESS})('A')") == 0
    assert sent_by(f"({PRESS})('x'); reject.close(); ({PRESS})('A')") == 1
    assert sent_by(DOUBLE_CLICK) == 1

    sent_by("")
    approve = page.get_by_role("button", name="Approve and merge")
    approve.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert page.evaluate("sent") == 0
    approve.click()
    assert page.evaluate("sent") == 1


def test_a_tick_never_passes_to_another_lane(lanes, page, visit):
    visit("needs-you")
    page.get_by_label("Tick T-1").check()
    visit("board")
    reject(PERSON, lanes[0], "")
    page.go_back()
    page.evaluate(SOME_FRAMES)
    expect(page.get_by_label("Tick T-2")).not_to_be_checked()


def test_a_bracket_may_be_typed_with_option_or_altgr(lanes, page, visit):
    visit("ticket", lanes[0].pk)
    for held, lane in [("Alt", lanes[1]), ("Control+Alt", lanes[0])]:
        page.keyboard.press(f"{held}+x")
        expect(page.locator("#reject")).to_be_hidden()
        page.keyboard.press(f"{held}+]")
        expect_lane(page, lane)


def test_a_page_that_the_browser_prerenders_is_neither_seen_nor_followed(lanes, page, visit):
    ticket, asked = lanes[0], []
    page.add_init_script(AS_IF_PRERENDERING)
    page.on("request", lambda request: asked.append(request.method))
    visit("ticket", ticket.pk)
    page.locator(".file.current").scroll_into_view_if_needed()
    page.evaluate(SOME_FRAMES)
    assert (page.evaluate("sockets"), set(asked)) == (0, {"GET"})
    page.evaluate("document.dispatchEvent(new Event('prerenderingchange'))")
    until(lambda: page.evaluate("sockets") and ticket.looks.exists())


@pytest.mark.parametrize(
    "headers",
    [{"X-Live": "yes"}, {"X-Live": "opened"}, {"X-Ahead": "yes"}, {"Sec-Purpose": "prefetch"}],
)
def test_a_message_waits_for_a_page_that_will_show_it(shop, person, headers):
    ticket = shop.draft("")
    person.post(reverse("act", args=[ticket.pk, "reopen"]))
    assert "notice bad" not in person.get(ticket.get_absolute_url(), headers=headers).text
    assert "notice bad" in person.get(ticket.get_absolute_url()).text


def test_a_decision_opens_the_lane_after_it_and_not_one_that_was_skipped(shop, person):
    skipped, decided, following = [shop.draft("") for _ in range(3)]
    shop.project.tickets.update(state=State.HALTED)
    for ticket, opened in [(decided, following), (following, skipped)]:
        answer = person.post(reverse("act", args=[ticket.pk, "reject"]))
        assert answer.url == opened.get_absolute_url()
