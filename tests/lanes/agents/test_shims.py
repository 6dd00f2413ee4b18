"""Agents that a version manager put on PATH as shims."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from lanes.agents import AGENTS, Guard
from lanes.workspace.errors import WorkspaceError
from tests.support.programs import need
from tests.support.repos import Repo
from tests.support.scripted_model import Say, Shell

AGENT_NAMES = ["claude", "codex", "gemini", "opencode"]


def install_with_mise(user_home, programs):
    """Register `programs` as global packages of mise's Node, and put mise's shims on PATH."""
    tool_directory = user_home / "tools"
    (tool_directory / "bin").mkdir(parents=True)
    for program in ("node", *programs):
        (tool_directory / "bin" / program).symlink_to(need(program))
    # Unlike the others, this program has no copy on PATH that its shim could fall back to.
    (tool_directory / "bin/greet").write_text("#!/bin/sh\necho hello\n")
    (tool_directory / "bin/greet").chmod(0o755)
    Repo(user_home).write({".config/mise/config.toml": '[tools]\nnode = "26.0.0"\n'})
    for arguments in (["link", "node@26.0.0", tool_directory], ["reshim"]):
        environment = os.environ | {"MISE_OFFLINE": "1"}
        subprocess.run([need("mise"), *arguments], cwd=user_home, env=environment, check=True)
    os.environ["PATH"] = f"{user_home}/.local/share/mise/shims:{os.environ['PATH']}"
    assert {Path(shutil.which(program)).resolve().name for program in programs} == {"mise"}


@pytest.mark.parametrize(
    ("agent", "read_only"), [*((name, False) for name in AGENT_NAMES), ("opencode", True)]
)
def test_an_agent_and_its_commands_run_through_mise_shims(agent, read_only, lane, model, user_home):
    install_with_mise(user_home, [agent])
    # mise refuses to run any shim beside a configuration file that the user has not trusted.
    (lane.work / "mise.toml").write_text('[env]\nSTAGE = "test"\n')
    model.script(Shell('cd "$TMPDIR" && greet >greeting.txt'), Say("Done."))

    run = lane.run(agent, guard=Guard(read_only=read_only))

    assert run.exit.succeeded, run.log
    assert (lane.checkout.root / "tmp/greeting.txt").read_text() == "hello\n"


def test_an_inactive_mise_shim_is_named(lane, user_home):
    install_with_mise(user_home, ["codex"])
    (user_home / ".config/mise/config.toml").unlink()

    with pytest.raises(WorkspaceError, match="codex is a mise shim, and `mise which codex`"):
        lane.run("codex")


def test_an_agent_behind_a_volta_shim_is_resolved(model, user_home):
    """Volta is a stand-in here: its links, and the output of `volta which`."""
    expected = Path(need("codex")).resolve()
    bin_directory = user_home / ".volta/bin"
    volta = f'#!/bin/sh\ntest "$*" = "which codex" && echo {need("codex")}\n'
    Repo(bin_directory).write({"volta": volta, "volta-shim": "#!/bin/sh\nexit 126\n"})
    for script in bin_directory.iterdir():
        script.chmod(0o755)
    (bin_directory / "codex").symlink_to("volta-shim")
    os.environ["PATH"] = f"{bin_directory}:{os.environ['PATH']}"

    assert AGENTS["codex"].executable() == expected
