"""The real CLIs, in the sandbox, against a scripted model."""

import time
from itertools import pairwise

import pytest

from lanes.agents import Guard, Kind, TroubleKind, repository_instructions
from lanes.agents.prompts.paired import SLASH_COMMANDS
from tests.support.agent_clis import has_saved
from tests.support.scripted_model import (
    TOKENS_IN,
    TOKENS_OUT,
    Call,
    OutOfQuota,
    Refuse,
    Say,
    Shell,
    Use,
    Write,
)

HOOKED = ["claude", "codex"]
EVERY = [*HOOKED, "gemini", "opencode"]


@pytest.mark.parametrize("agent", EVERY)
def test_a_run_edits_commits_and_reports(agent, lane, model, repo):
    repo.commit({"CLAUDE.md": "@docs/money.md", "docs/money.md": "Prices are in pence."})
    instructions = repository_instructions(lane.recipe.repository, "main")
    model.script(
        Write(f"{lane.work}/shop/tax.py", "RATE = 20\n"),
        Shell("git add -A && git commit -qm 'Add tax' && sentinel lane ask-scope docs/"),
        Call("report", {"text": "Tax is in. ✓"}),
        Say("All done."),
    )
    guard = Guard("shop/", must_report=True)
    run = lane.run(agent, "Add the tax.", guard=guard, instructions=instructions)

    assert run.exit.succeeded, run.log
    assert lane.git("log", "-1", "--format=%s") == "Add tax"
    assert lane.git("show", "HEAD:shop/tax.py") == "RATE = 20"
    assert lane.git("status", "--porcelain") == ""
    assert lane.calls("report") == [{"text": "Tax is in. ✓"}]
    assert lane.calls("ask_scope") == [{"paths": "docs/"}]
    for text in ("Add the tax.", "Prices are in pence.", "Sentinel heard report"):
        assert text in model.heard()
    [edit] = run.of_kind(Kind.EDIT)
    assert edit.title.endswith("shop/tax.py") and "+RATE = 20" in edit.text
    assert run.of_kind(Kind.TOOL_CALL)[0].title.startswith("git add -A")
    assert not run.of_kind(Kind.NOTICE) + run.of_kind(Kind.ERROR)
    # No telemetry or update check. OpenCode asks the npm registry for its plugin package.
    assert [host for host in model.proxied_hosts if "npm" not in host] == []
    progress = run.progress
    assert (progress.finished, progress.answer, progress.trouble) == (True, "All done.", None)
    assert progress.turns == 4
    assert progress.input_tokens == 4 * TOKENS_IN
    assert progress.output_tokens == 4 * TOKENS_OUT


@pytest.mark.parametrize("agent", EVERY)
def test_a_killed_run_resumes_with_its_history(agent, lane, model):
    model.script(
        Shell("echo once >> shop/log.txt; echo marker-$((6 * 7))"),
        Shell("touch $TMPDIR/busy; sleep 600"),
    )
    first = lane.start(agent, "Remember the heron.")
    first.until((lane.checkout.root / "tmp/busy").exists)
    first.until(lambda: has_saved(lane.state, "marker-42")).kill()
    assert not first.exit.succeeded and not first.progress.finished

    model.script(Say("Back again."))
    second = lane.run(agent, "Carry on, please.", after=first)

    assert second.progress.answer == "Back again.", second.log
    assert second.progress.session == first.progress.session != ""
    for text in ("Remember the heron.", "marker-42", "Carry on, please."):
        assert text in model.heard()
    assert (lane.work / "shop/log.txt").read_text() == "once\n"
    assert not second.of_kind(Kind.TOOL_CALL)


@pytest.mark.parametrize("agent", [*HOOKED, "gemini"])
def test_a_lost_conversation_is_told_apart(agent, lane, model):
    run = lane.run(agent, session="0199c0de-0000-7000-8000-000000000000")

    assert run.progress.trouble.kind == TroubleKind.NO_SESSION, run.log
    assert not model.requests


@pytest.mark.parametrize("agent", HOOKED)
def test_a_quota_stop_has_its_reset_time_and_resumes(agent, lane, model):
    resets_at = int(time.time()) + 3 * 3600
    model.script(Shell("echo marker-$((6 * 7))"), OutOfQuota(resets_at))
    first = lane.run(agent, "Remember the heron.")

    assert first.progress.trouble.kind == TroubleKind.QUOTA, first.log
    assert 0 <= first.progress.trouble.resets_at - resets_at < 60
    assert first.progress.answer == ""

    model.script(Say("Back again."))
    second = lane.run(agent, "Carry on.", after=first)

    assert (second.progress.answer, second.progress.trouble) == ("Back again.", None)
    assert "Remember the heron." in model.heard() and "marker-42" in model.heard()


def test_a_refused_login_is_told_apart(lane, model):
    model.script(*[Refuse(401)] * 30)

    assert lane.run("claude").progress.trouble.kind == TroubleKind.LOGIN


@pytest.mark.parametrize("agent", HOOKED)
def test_a_message_may_start_with_a_slash_and_figures_cover_one_run(agent, lane, model):
    commands = {"status": "Tell how far you are."}
    first = lane.run(agent, "/status briefly", slash_commands=commands)
    second = lane.run(agent, "/clear the cache", after=first, slash_commands=commands)

    assert "Message:\n/status briefly" in model.heard()
    assert "/clear the cache" in model.heard()
    assert second.progress.input_tokens == first.progress.input_tokens == TOKENS_IN
    assert second.progress.dollars == pytest.approx(first.progress.dollars)
    assert second.progress.cost == pytest.approx(first.progress.cost) != 0
    assert (first.progress.dollars > 0) == (agent == "claude")


def test_claude_expands_each_command_of_the_paired_process(lane, model):
    assert list(SLASH_COMMANDS) == ["plan", "segment-done", "handoff", "status"]
    model.script(*(Use("Skill", {"skill": f"sentinel:{name}"}) for name in SLASH_COMMANDS))
    run = lane.run("claude", slash_commands=SLASH_COMMANDS)

    assert not [result for result in run.of_kind(Kind.TOOL_RESULT) if result.failed], run.log
    for (before, after), text in zip(
        pairwise(model.requests), SLASH_COMMANDS.values(), strict=True
    ):
        assert after.count(text) == before.count(text) + 1


def test_claude_stops_at_its_cap_on_turns(lane, model):
    model.script(*[Shell("true")] * 5)

    assert lane.run("claude", max_turns=2).progress.trouble.kind == TroubleKind.CAP
    assert len(model.requests) == 2
