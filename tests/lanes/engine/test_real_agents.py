"""The real CLIs through the whole engine, against a scripted model."""

import sys
import time
from datetime import timedelta

import pytest

from lanes.actions.steering import send_message
from lanes.models import QuotaStop
from ledger.actors import PERSON
from tests.support.agent_clis import MODELS, has_saved, kill_descendants, scripted_world
from tests.support.programs import need
from tests.support.scripted_model import Call, Hang, OutOfQuota, Say, Shell, Write
from tests.support.shop import until

REPORT = Shell(
    "git add -A && git commit -qm Work && { echo '## Commit'; git rev-parse HEAD; echo '## Files'; "
    f"git diff --name-only main...HEAD; echo '## Suite'; {sys.executable} -S -m unittest 2>&1; }}"
    ' > "$SENTINEL_REPORT"'
)


@pytest.fixture
def model(tmp_path, database, request):
    with scripted_world(tmp_path / "user") as scripted:
        # Its threads must start inside the scripted world's network.
        request.getfixturevalue("engine")
        yield scripted


def hire(shop, agent):
    need(agent)
    shop.set(coder_agent=agent, coder_model=MODELS.get(agent, ""), use_api_key=agent != "claude")


def test_claude_code_completes_a_lane_and_cannot_write_outside_it(shop, model):
    hire(shop, "claude")
    shop.repo.commit({"AGENTS.md": "Prices are in groats.\n"})
    outside = shop.repo.path / "planted.txt"
    model.script(
        Shell(f"python3 -c \"open('{outside}', 'w')\""),
        Write("docs/not-mine.md", "x"),
        Call("progress", {"text": "Writing the module"}),
        Write("shop/new.py", "x = 1\n"),
        Say("Done, without a report."),
        REPORT,
        Say("Done."),
    )
    ticket = shop.wait(shop.start("", touch="shop/"))
    assert (ticket.ending, ticket.audit.verdict) == ("complete", "passed")
    assert not outside.exists()
    assert "Prices are in groats." in model.heard()
    for refusal in ("Permission denied", "docs/not-mine.md is outside TOUCH", "Before you stop"):
        assert refusal in model.heard()
    assert [lock.path for lock in ticket.locks.all()] == ["shop/new.py"]
    assert shop.entries(ticket, "progress")[0].body == "Writing the module"
    run = ticket.runs.get()
    assert run.dollars > 0
    assert run.turns == 7


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini"])
def test_after_kill_9_the_same_conversation_goes_on(shop, model, agent):
    hire(shop, agent)
    hang = Hang()
    model.script(Shell("echo marker-$((6*7)) | tee -a shop/new.py"), hang)
    ticket = shop.start("")
    shop.wait_for(ticket, lambda: hang.reached.is_set() and ticket.last_run().session)
    until(lambda: has_saved(ticket.lane.root / "agent", "marker-42"))
    history = []
    model.script(lambda heard: history.append(heard) or REPORT, Say("Done."))
    kill_descendants(ticket.last_run().files)

    first, second = shop.wait(ticket).runs.all()
    assert (first.ending, second.ending, second.resumes) == ("crashed", "complete", first)
    assert "marker-42" in history[0]
    assert shop.repo.git("show", f"{ticket.head}:shop/new.py") == "marker-42"


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_quota_stop_pauses_the_lane_and_it_resumes_by_itself(shop, model, agent):
    hire(shop, agent)
    model.script(
        Write("shop/new.py", "x = 1\n"),
        lambda _: OutOfQuota(int(time.time()) + 5),
        REPORT,
        Say("Done."),
    )
    ticket = shop.start("")
    until(lambda: shop.entries(ticket, "quota"))
    # Codex names only the minute, and the test would wait out the rest of it.
    QuotaStop.objects.update(until=ticket.runs.first().ended_at + timedelta(seconds=5))
    first, second = shop.wait(ticket).runs.all()
    assert (first.ending, second.resumes, ticket.audit.verdict) == ("out_of_quota", first, "passed")
    assert (second.started_at - first.ended_at).total_seconds() >= 4


def test_a_message_interrupts_a_running_agent_and_reaches_its_conversation(shop, model):
    hire(shop, "claude")
    hang = Hang()
    model.script(Write("shop/new.py", "x = 1\n"), hang)
    ticket = shop.start("")
    shop.wait_for(ticket, lambda: hang.reached.is_set() and ticket.last_run().session)
    until(lambda: has_saved(ticket.lane.root / "agent", "x = 1"))
    model.script(REPORT, Say("Done."))
    send_message(PERSON, ticket, "Please wrap up")
    until(lambda: "Please wrap up" in model.heard())
    assert [run.ending for run in shop.wait(ticket).runs.all()] == ["interrupted", "complete"]


def test_the_same_error_repeating_reaches_a_cap(shop, model):
    hire(shop, "claude")
    model.script(*[Shell("cat missing.txt")] * 8, Hang())
    ticket = shop.wait(shop.start(""), "halted")
    assert ticket.ending == "cap_reached"
    assert "cat missing.txt" in ticket.remark
