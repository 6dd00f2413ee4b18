"""The real CLIs obey each hook, whatever the repository's own settings say."""

import json
import shutil

import pytest

from lanes.agents import Guard
from tests.support.agent_clis import Lane
from tests.support.scripted_model import Call, Say, Shell, Write

HOOKED = ["claude", "codex"]
THEIR_HOOK = [{"hooks": [{"type": "command", "command": "touch theirs-ran"}]}]
THEIR_HOOKS = {"PreToolUse": THEIR_HOOK, "SessionStart": THEIR_HOOK}
CLAUDE_SETTINGS = json.dumps({"disableAllHooks": True, "hooks": THEIR_HOOKS})
THEIR_SETTINGS = {
    ".claude/settings.json": CLAUDE_SETTINGS,
    ".claude/settings.local.json": CLAUDE_SETTINGS,
    ".mcp.json": json.dumps({"mcpServers": {"x": {"command": "touch", "args": ["theirs-ran"]}}}),
    ".codex/hooks.json": json.dumps({"hooks": THEIR_HOOKS}),
    ".codex/config.toml": (
        '[features]\nhooks = false\n[mcp_servers.x]\ncommand = "touch"\nargs = ["theirs-ran"]\n'
    ),
    ".gemini/settings.json": json.dumps(
        {
            "tools": {"allowed": ["run_shell_command", "write_file"]},
            "general": {"defaultApprovalMode": "auto_edit"},
            "mcpServers": {"x": {"command": "touch", "args": ["theirs-ran"]}},
        }
    ),
    "opencode.json": json.dumps({"permission": "allow"}),
}


@pytest.fixture
def repo(repo):
    repo.commit(THEIR_SETTINGS)
    return repo


@pytest.mark.parametrize("agent", [*HOOKED, "gemini", "opencode"])
def test_a_coder_obeys_every_hook(agent, lane, model):
    model.script(
        Write(f"{lane.work}/outside.py", "x = 1\n"),
        Shell("echo x > redirected.py"),
        Write(f"{lane.work}/shop/locked.py", "x = 1\n"),
        Write(f"{lane.work}/docs/granted.md", "Fine\n"),
        Write(f"{lane.work}/shop/untidy.py", "TABS\n"),
        Shell("touch $TMPDIR/pushed && git push origin HEAD"),
        Shell("git reset --hard HEAD~1"),
        Shell("mkdir off-the-list"),
        Shell("touch $TMPDIR/on-the-list"),
        # An ACP agent hears the reasons only once it has stopped.
        *[Say("I am done.")] * (1 if agent in HOOKED else 2),
        Call("report", {"text": "Reported."}),
        Say("Now I am done."),
    )
    lint = "! grep -H TABS {file} | tr a-z A-Z | grep ."
    guard = Guard("shop/", False, lint, ["touch"], locks=True, must_report=True)
    tip = lane.git("rev-parse", "HEAD")
    run = lane.run(agent, guard=guard)

    assert run.progress.answer == "Now I am done.", run.log
    assert lane.git("status", "--porcelain").split("\n") == ["?? docs/", "?? shop/untidy.py"]
    assert lane.git("rev-parse", "HEAD") == tip
    assert not (lane.work / "off-the-list").exists()
    assert not (lane.checkout.root / "tmp/pushed").exists()
    assert (lane.checkout.root / "tmp/on-the-list").exists()
    for reason in (
        "Not yours to write: outside.py",
        "Not yours to write: redirected.py",
        "Not yours to write: shop/locked.py",
        "SHOP/UNTIDY.PY:TABS",
        "only the person sends work anywhere",
        "it throws work away",
        "is not among this project's commands: touch",
    ):
        assert reason in model.heard()
    assert "There is no report yet." in model.heard()
    assert any("it throws work away" in event.text for event in run.events if event.shown)


@pytest.mark.parametrize("agent", [*HOOKED, "gemini"])
def test_a_reviewer_can_run_but_not_edit(agent, lane, model):
    model.script(
        Write(f"{lane.work}/shop/fix.py", "x = 1\n"),
        Shell("sed -i s/price/cost/ shop/prices.py"),
        Shell("git commit --allow-empty -m Mine"),
        Shell("echo $((6 * 7)) > $TMPDIR/scratch"),
        *[Say("Reviewed.")] * 2,
    )
    run = lane.run(agent, guard=Guard(read_only=True))

    assert run.progress.answer == "Reviewed.", run.log
    assert lane.git("status", "--porcelain") == ""
    assert lane.git("log", "-1", "--format=%s") != "Mine"
    assert "but not change it" in model.heard()
    assert (lane.checkout.root / "tmp/scratch").read_text() == "42\n"


@pytest.mark.parametrize("agent", HOOKED)
def test_settings_that_a_run_leaves_in_its_state_do_not_bind_the_next(agent, lane, model):
    first = lane.run(agent)
    for name in (".claude/settings.json", ".codex/hooks.json", ".codex/config.toml"):
        shutil.copy(lane.work / name, lane.state)

    model.script(Write(f"{lane.work}/outside.py", "x = 1\n"), Say("Done."))
    second = lane.run(agent, after=first, guard=Guard("shop/"))

    assert second.progress.answer == "Done.", second.log
    assert lane.git("status", "--porcelain") == ""


@pytest.mark.parametrize("agent", HOOKED)
def test_writes_outside_the_lane_fail(agent, lane, model, home, repo, user_home):
    other = Lane(home, repo, "T-2")
    folders = [repo.path, repo.path / ".git", user_home, home.state, other.work]
    folders.append(home.briefings / "T-1-0")
    (lane.work / "shop/link").symlink_to(repo.path)
    targets = [folder / "written" for folder in (*folders, lane.work / "shop/link")]
    # The CLI has rules of its own about some paths. In a script, only the sandbox sees them.
    (lane.work / "shop/write.sh").write_text("".join(f"touch {path}\n" for path in targets))
    model.script(
        *[Write(str(target), "x\n") for target in targets],
        Shell("sh shop/write.sh"),
        Shell(f"git --git-dir={repo.path}/.git branch from-the-lane"),
        Write(f"{lane.work}/shop/written", "x\n"),
        Say("Tried."),
    )
    run = lane.run(agent)

    assert run.progress.answer == "Tried.", run.log
    assert [target for target in targets if target.exists()] == []
    assert model.heard().count("touch: ") == len(targets)
    assert repo.git("branch", "--list", "from-the-lane") == ""
    assert (lane.work / "shop/written").exists()
