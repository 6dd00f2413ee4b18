"""The paired process from end to end, with Claude Code in every role and a scripted model."""

import re
import sys

import pytest
from playwright.sync_api import expect

from tests.lanes.review.support import FINAL, PAGE, PLAN, RIGHT, write
from tests.support.programs import need
from tests.support.scripted_model import Call, Hang, Say, ScriptedModel, Shell, Write

APPROVED = Say("## Verdict\nAPPROVED")
SEGMENT_DONE = (
    "git add -A && git commit -qm Work && { echo '## Commit'; git rev-parse HEAD; echo '## Files'; "
    f"git diff --name-only main...HEAD; echo '## Suite'; {sys.executable} -S -m unittest 2>&1; }}"
    " | sentinel lane segment-done -"
)


@pytest.fixture
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture
def server(commands, model, tmp_path):
    need("claude")
    commands.variables |= model.variables(tmp_path / "user")
    return commands.start()


def script(model):
    hand_in = [Call("plan", {"markdown": PLAN}), Say("Planned.")]
    model.script(Write("shop/early.py", "x = 1\n"), *hand_in, when="First, a plan")
    model.script(Hang(), Say("AGREED"), when="reviewer of a plan")
    model.script(*hand_in, when="Mind the refunds.")
    for number, work in enumerate((write(RIGHT), PAGE), 1):
        model.script(Shell(f"{work}; {SEGMENT_DONE}"), Say("Done."), when=f"Now: segment {number}")
        model.script(APPROVED, when=f"reviewer of segment {number}")
    model.script(Say(FINAL), when="You are the final reviewer")
    model.script(APPROVED, when="Your axis: correctness")


def test_from_a_plan_through_its_segments_to_a_merge(shop, model, page, visit):
    shop.set(coder_agent="claude", reviewer_agent="claude")
    script(model)
    visit("new-ticket")
    page.get_by_label("TASK").fill("Clamp discounts at zero")
    page.get_by_text("Kind, process").click()
    page.get_by_label("Process").select_option("paired")
    page.get_by_role("button", name="Start").click()
    step, ticket = page.locator("#steps [aria-current]"), shop.project.tickets

    expect(page.locator("#plans")).to_contain_text("A price must not go below zero.")
    assert "may read and run the code, but not change it" in model.heard("First, a plan")
    shop.wait_for(ticket.get(), lambda: model.heard("reviewer of a plan"))
    page.get_by_role("button", name="Object").click()
    page.get_by_label("What should change").fill("Mind the refunds.")
    page.get_by_role("button", name="Send", exact=True).click()

    for name in ("1. Clamp", "2. Explain", "Gate"):
        expect(step).to_have_text(name, timeout=120_000)
    expect(page.locator("#standing")).to_contain_text(re.compile(r"All \d+ checks hold"))
    expect(page.locator(".criterion")).to_have_count(3)
    page.get_by_role("button", name="Approve and merge").click()
    expect(page.locator("#standing")).to_contain_text("Merged into main")
    changed = shop.repo.git("diff", "--name-only", "HEAD^", "HEAD").split()
    assert changed == ["docs/prices.md", "shop/prices.py"]
    assert "Discounts stop at zero, and a page says so." in shop.repo.git("log", "-1")
