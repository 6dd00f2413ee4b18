"""Reading a diff in Chromium."""

import base64

import pytest
from playwright.sync_api import expect

from lanes.actions.reading import comments_message
from lanes.actions.steering import send_message
from lanes.engine.bell import announce
from ledger.actors import PERSON
from tests.lanes.diffs.support import NUMBERED
from tests.lanes.diffs.tickets import resubmit, ticket_for

PIXEL = base64.b64decode("R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=")
EDITED = NUMBERED.replace("line 50\n", "new\nline 50 again\n").replace("line 90\n", " line 90\n")


@pytest.fixture
def ticket(repo, database):
    texts = [f"text/{number:02}.txt" for number in range(30)]
    base = repo.commit(dict.fromkeys(texts, NUMBERED))
    files = dict.fromkeys(texts, EDITED) | {"uv.lock": "locked = 1\n", "x.gif": PIXEL}
    return ticket_for(repo, base, repo.branch("lane", files))


@pytest.fixture
def diff(ticket, page, visit):
    visit("ticket", ticket.pk, "diff")
    page.locator("#file-0.current").wait_for()
    return page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def line(page, number, side="new", file=0):
    return page.locator(f'#file-{file} .line[data-{side}="{number}"]:not(.twin)')


def test_keys_walk_the_files_and_viewed_marks_last(diff, ticket):
    press(diff, "j", "j", "k")
    with diff.expect_response("**/1/viewed"):
        press(diff, "v")
    expect(diff.locator("#file-2.current")).to_be_in_viewport()
    diff.reload()
    expect(diff.locator(".diff-bar")).to_contain_text("1 of 32 viewed")
    expect(diff.locator("#file-1").get_by_label("Viewed")).to_be_checked()
    expect(line(diff, 50, file=1)).to_be_hidden()
    expect(diff.locator(".file.current")).to_be_in_viewport()

    diff.locator(".diff-tree").get_by_text("25.txt").click()
    expect(diff.locator(".stub")).to_have_count(0)
    expect(diff.locator("#file-25.current > header")).to_be_in_viewport()

    press(diff, "f", *"lock", "Enter")
    expect(diff.locator(".file:visible")).to_have_count(1)
    expect(diff.locator("#file-30")).to_be_focused()
    expect(diff.locator("#file-30")).to_contain_text("Folded: a generated file")
    press(diff, "z")
    expect(line(diff, 1, file=30)).to_have_text("locked = 1")

    diff.get_by_label("Filter files").fill("gif")
    expect(diff.get_by_alt_text("The new image")).to_have_js_property("naturalWidth", 1)


def test_layouts_whitespace_and_context(diff):
    def box(*place):
        return line(diff, *place).bounding_box()

    assert box(50, "old")["y"] < box(51)["y"]
    press(diff, "u")
    assert box(50, "old")["y"] == box(51)["y"]
    assert box(50, "old")["x"] < box(51)["x"]

    diff.locator("#file-0").get_by_label("Show the previous 20 lines").first.click()
    expect(line(diff, 27)).to_have_text("line 27")
    expect(line(diff, 26)).to_have_count(0)
    press(diff, "z")
    expect(diff.locator("#file-0 .line[data-new]:not(.twin)")).to_have_text(EDITED.splitlines())

    press(diff, "w")
    expect(diff.locator("#file-0 .line.added")).to_have_count(2)
    press(diff, "w")
    expect(diff.locator("#file-0 .line.added")).to_have_count(3)

    diff.set_viewport_size({"width": 390, "height": 800})
    expect(diff.locator(".split")).to_have_count(0)
    assert diff.evaluate("document.documentElement.scrollWidth") <= 390


def test_comments_are_written_edited_and_found_again(diff, ticket, server):
    press(diff, "J")
    expect(line(diff, 50, "old")).to_be_focused()
    press(diff, "ArrowDown", "Enter", *"<b>?", "Control+Enter")
    expect(diff.locator('[data-new="50"] + .notes .text')).to_have_text("<b>?")
    diff.get_by_role("button", name="Edit").last.click()
    diff.get_by_label("Comment", exact=True).fill("Why?")
    press(diff, "Control+Enter")
    expect(diff.locator(".comment .text")).to_have_text("Why?")

    # On a line that a fresh page does not show, in a file that it has not loaded.
    diff.locator("#file-20").scroll_into_view_if_needed()
    diff.locator("#file-20").get_by_label("Show 46 unchanged lines").click()
    line(diff, 10, file=20).click(position={"x": 20, "y": 8})
    press(diff, *"Far", "Control+Enter")
    expect(diff.locator("#diff-note-count")).to_have_text("2 comments")
    assert "> new\nWhy?\n\ntext/20.txt:10" in comments_message(ticket)

    diff.reload()
    diff.locator(".file.current").wait_for()
    diff.locator(".diff-tree").get_by_text("20.txt").click()
    far = diff.locator('#file-20 [data-new="10"] + .notes .comment')
    far.get_by_role("button", name="Delete").click()
    expect(diff.locator("#diff-note-count")).to_have_text("1 comment")
    press(diff, "m")
    expect(diff.locator(".note.comment")).to_be_in_viewport()

    # The file's lines are replaced while the comment is being typed.
    line(diff, 51).click(position={"x": 20, "y": 8})
    diff.get_by_role("button", name="Ignore whitespace").dispatch_event("click")
    expect(line(diff, 90, "old").and_(diff.locator(".removed"))).to_have_count(0)
    expect(diff.get_by_label("Comment", exact=True)).to_be_focused()
    server.kill()
    press(diff, *"Kept", "Control+Enter")
    expect(diff.locator(".draft")).to_contain_text("not answering")
    expect(diff.get_by_label("Comment", exact=True)).to_have_value("Kept")


def test_a_resubmission_can_be_read_since_the_last_look(ticket, page, visit, repo):
    with page.expect_response("**/looked"):
        visit("ticket", ticket.pk, "diff")
        page.locator("#file-0").scroll_into_view_if_needed()
    resubmit(ticket, ticket.audit.base, repo.branch("lane", {"text/07.txt": f"{EDITED}more\n"}))
    announce()
    page.get_by_role("link", name="Show the current one").click()
    expect(page.locator("#diff-moved")).to_be_hidden()
    page.get_by_role("link", name="Since my last look").click()
    expect(page.locator(".line.added, .line.removed")).to_have_text(["more"])
    page.locator(".file.current").wait_for()
    press(page, "z")
    expect(line(page, 1)).to_have_text("line 1")


def test_no_approval_is_offered_above_the_diff_of_another_commit(shop, page, visit):
    ticket = shop.wait(shop.start("echo 1 >>a.txt; report"))
    visit("ticket", ticket.pk, "diff")
    # The page follows a ticket that leaves the gate.
    shop.project.tickets.update(state="halted")
    announce()
    page.locator("#ticket[data-state=halted]").wait_for()
    earlier = shop.wait(ticket, "halted").head
    send_message(PERSON, ticket, "Once more")
    shop.wait_for(ticket, lambda: ticket.state == "at_gate" and ticket.head != earlier)
    expect(page.locator("#lane-moved")).to_be_visible()
    approve = page.get_by_role("button", name="Approve and merge")
    expect(approve).to_have_count(0)
    page.get_by_role("link", name="Show the new evidence").click()
    expect(approve).to_be_visible()
    expect(line(page, 2)).to_be_visible()
