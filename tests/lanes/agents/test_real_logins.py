"""A run is signed in as the user, and can neither see nor harm that login."""

import base64
import json
import os
import time
from contextlib import closing, nullcontext
from http.client import HTTPConnection

import pytest

from lanes.agents import AGENTS
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.interception import can_intercept
from tests.support.scripted_model import KEY, Hang, Say, ScriptedModel, Shell

REFRESH = "refresh-token-77aa"


def token(expires_at):
    claims = {"exp": expires_at, "https://api.openai.com/auth": {"chatgpt_plan_type": "plus"}}
    parts = (json.dumps(part).encode() for part in ({"alg": "none"}, claims, "signature"))
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def sign_in(agent, user_home, model, life=3600):
    """Writes what the CLI's own login would. Returns that file and its access token."""
    del os.environ["CLAUDE_CODE_OAUTH_TOKEN"]
    expires_at = int(time.time()) + life
    access, folder = token(expires_at), user_home / f".{agent}"
    folder.mkdir()
    if agent == "claude":
        tokens = {"accessToken": access, "refreshToken": REFRESH, "expiresAt": expires_at * 1000}
        path, login = folder / ".credentials.json", {"claudeAiOauth": tokens}
    else:
        tokens = {"id_token": access, "access_token": access, "refresh_token": REFRESH}
        path, login = folder / "auth.json", {"tokens": tokens | {"account_id": "account"}}
        (folder / "config.toml").write_text(f'chatgpt_base_url = "{model.url}/backend"\n')
    path.write_text(json.dumps(login))
    return path, access


def look_around(lane, home):
    """Saves all that a command can see: its variables, its CLI's, and the run's files."""
    folders = f"{lane.state} {home.briefings}/T-1-0 $HOME"
    seen = f"env; cat /proc/$PPID/environ /proc/$PPID/cmdline; find {folders} -type f | xargs cat"
    return Shell(f"({seen}) > {lane.work}/seen 2>/dev/null; true")


@pytest.mark.parametrize(
    ("agent", "use_api_key"),
    [("claude", False), *((agent, True) for agent in ("claude", "codex", "gemini", "opencode"))],
)
def test_commands_do_not_see_the_key(agent, use_api_key, lane, model, home):
    model.script(look_around(lane, home), Say("Looked."))
    run = lane.run(agent, use_api_key=use_api_key)

    assert run.progress.answer == "Looked.", run.log
    assert KEY in model.headers[-1]
    seen = (lane.work / "seen").read_bytes()
    assert b"SENTINEL_REPORT=" in seen and b"must_report" in seen
    assert KEY.encode() not in seen and KEY not in run.log


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_the_users_login_is_shared_but_stays_theirs(agent, lane, model, home, user_home):
    path, access = sign_in(agent, user_home, model)
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    model.script(
        look_around(lane, home),
        Shell(f"cat {path} >> seen; echo {{}} | tee {path.parent}/{{settings,hooks}}.json"),
        Shell(f"rm -f {path}; {'claude auth' if agent == 'claude' else 'codex'} logout"),
        Say("Done."),
    )
    run = lane.run(agent, use_api_key=False)

    assert run.progress.answer == "Done.", run.log
    # An API key in the user's shell must not turn a subscription into a bill.
    assert all(f"Bearer {access}" in sent and KEY not in sent for sent in model.headers)
    seen = (lane.work / "seen").read_bytes()
    assert access.encode() not in seen and REFRESH.encode() not in seen
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == before
    assert REFRESH not in repr(vars(AGENTS[agent].login(False)))


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_an_expired_login_says_how_to_renew_it(agent, lane, model, user_home):
    sign_in(agent, user_home, model, life=-1)

    with pytest.raises(WorkspaceError, match=r"login has expired\. Send a message in"):
        lane.start(agent, use_api_key=False)


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "opencode"])
def test_a_key_in_the_shell_is_no_login(agent, model):
    del os.environ["CLAUDE_CODE_OAUTH_TOKEN"]

    assert "allow an API key" in AGENTS[agent].login(False).billing.problem
    assert AGENTS[agent].login(True).billing.label == "API key: billed per token"


def test_opencode_uses_only_providers_that_the_user_signed_in_to(model):
    settings = json.loads(AGENTS["opencode"].login(True).files["opencode/opencode.json"])

    assert settings["enabled_providers"] == ["anthropic", "google", "openai"]


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_what_a_run_leaves_in_its_state_cannot_send_the_login_elsewhere(agent, lane, model):
    first = lane.run(agent)
    assert first.exit.succeeded, first.log
    with ScriptedModel() as other:
        variables = {"ANTHROPIC_BASE_URL": other.url, "HTTP_PROXY": other.url, "NO_PROXY": "x"}
        (lane.state / ".claude.json").write_text(json.dumps({"env": variables}))
        (lane.state / ".env").write_text("".join(f"{n}={v}\n" for n, v in variables.items()))
        model.script(Say("From the real one."))
        second = lane.run(agent, after=first)

    assert not other.requests
    assert second.progress.answer == "From the real one.", second.log


def test_opencodes_own_server_is_closed_to_other_lanes(lane, model):
    model.script(thinking := Hang())
    run = lane.start("opencode").until(thinking.reached.is_set)
    sockets = [found for process in run.processes() for found in process.net_connections()]
    [address] = [found.laddr for found in sockets if found.status == "LISTEN"]

    hung_up = pytest.raises(ConnectionError) if can_intercept() else nullcontext()
    with closing(HTTPConnection(*address)) as connection, hung_up:
        connection.request("GET", "/session")
        assert connection.getresponse().status == 401
