"""Each documented way to install Sentinel, into an empty environment.

These tests download packages, so only `pytest -m install` runs them. The start command and the git
URL install the last commit, and the wheel is built from the working tree.
"""

import json
import os
import re
import subprocess
import sys
import tomllib
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.support.repos import QUICK_TEST, Repo
from tests.support.server import ROOT, Server
from tests.support.shop import AGENT, scripted, until

pytestmark = pytest.mark.install
UV = ROOT / ".tools/bin/uv"


@pytest.fixture
def run_shell(tmp_path):
    """Return a function that runs a command as a user would: outside the tests' environment."""
    directories = [path for path in os.get_exec_path() if not path.startswith(sys.prefix)]
    environment = os.environ | {
        "PATH": os.pathsep.join(directories),
        "UV_TOOL_DIR": str(tmp_path / "tools"),
        "UV_TOOL_BIN_DIR": str(tmp_path / "bin"),
    }
    environment.pop("VIRTUAL_ENV", None)

    def run(command, cwd=tmp_path):
        result = subprocess.run(
            command, shell=True, cwd=cwd, env=environment, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


@contextmanager
def start_server(home, executable):
    server = Server(home, [executable])
    try:
        yield server.start()
    finally:
        server.stop()
    assert server.log.read_text() == ""


def merge_lane(server, repo, page):
    """Take one ticket from the command line to a merge in the browser."""
    agent = f"PYTHON={sys.executable} {AGENT}"
    server.run("project", "add", repo.path, "--test", QUICK_TEST, "--agent-command", agent)
    script = scripted("sentinel lane progress Working && echo 'FEE = 5' >shop/fee.py; report")
    server.run("ticket", "add", "-", "--start", stdin=f"TASK Add a fee\n\n{script}")
    until(lambda: server.tickets()["T-1"]["state"] in ("at_gate", "halted"), server.tickets)
    ticket = server.tickets()["T-1"]
    assert ticket["mergeable"], ticket

    page.goto(server.link)
    page.locator("header.top").wait_for()
    page.goto(ticket["url"])
    expect(page.locator("#diff .n")).to_have_text("5")
    page.get_by_role("button", name="Approve and merge").click()

    expect(page.locator("#standing")).to_contain_text("Merged into main")
    assert repo.git("show", "main:shop/fee.py") == "FEE = 5"


def test_the_start_command_installs_only_pinned_runtime_packages(
    run_shell, tmp_path, home, repo, blank_page
):
    clone = tmp_path / "clone"
    Repo(ROOT).git("clone", "--quiet", ROOT, clone)
    [command] = re.findall(r"^(.*\S) +# start$", (clone / "README.md").read_text(), re.MULTILINE)
    install_command, _, executable = command.rpartition(" && ")

    run_shell(install_command, clone)

    project = tomllib.loads((clone / "pyproject.toml").read_text())
    pins = {line.partition(" ")[0] for line in project["tool"]["uv"]["constraint-dependencies"]}
    installed = run_shell(f"{UV} pip freeze --exclude-editable", clone).split()
    assert installed and set(installed) <= pins
    names = {line.partition("==")[0] for line in installed}
    # The MCP library needs jsonschema too.
    assert names & set(project["dependency-groups"]["dev"]) == {"jsonschema"}
    with start_server(home, clone / executable) as server:
        merge_lane(server, repo, blank_page)


def test_a_wheel_merges_a_lane(run_shell, tmp_path, home, repo, blank_page):
    run_shell(f"{UV} build --wheel --out-dir . {ROOT}")
    run_shell(f"{UV} tool install --python 3.14 sentinel_web-*.whl")

    with start_server(home, tmp_path / "bin/sentinel") as server:
        merge_lane(server, repo, blank_page)


def test_a_git_url_with_both_extras_merges_a_lane(run_shell, tmp_path, home, repo, blank_page):
    requirement = f"sentinel-web[github,workers] @ git+{ROOT.as_uri()}"
    run_shell(f"{UV} tool install --python 3.14 '{requirement}'")

    run_shell("tools/sentinel-web/bin/python -c 'import celery, github, redis'")
    with start_server(home, tmp_path / "bin/sentinel") as server:
        merge_lane(server, repo, blank_page)


def test_the_packages_for_an_intel_mac_recall_by_full_text(run_shell, tmp_path, home):
    """Runs here what resolves for an Intel Mac. autobahn needs only a C compiler."""
    platform = "--python-version 3.14 --python-platform x86_64-apple-darwin"
    wheels_only = "--only-binary :all: --no-binary autobahn"
    run_shell(f"{UV} pip compile {platform} {wheels_only} {ROOT}/pyproject.toml -o mac.txt")
    assert "onnx" not in (tmp_path / "mac.txt").read_text()
    run_shell(f"{UV} venv --python 3.14 && {UV} pip install --no-deps -r mac.txt {ROOT}")
    commands = Server(home, [tmp_path / ".venv/bin/sentinel"])
    del commands.variables["SENTINEL_MODELS"]

    note = {"id": "a1", "author": "coder", "text": "Amounts are integer cents."}
    imported = commands.run("note", "import", "-", stdin=json.dumps(note))
    answer = json.loads(commands.run("note", "recall", "cents", "--json").stdout)

    assert "full text only, since onnxruntime has no build" in imported.stderr
    assert (answer["method"], answer["notes"][0]["id"]) == ("full text", "a1")
    with start_server(home, tmp_path / ".venv/bin/sentinel") as server:
        assert server.link
