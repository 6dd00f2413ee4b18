"""`sentinel lane`, the MCP server and the command adapter, in the sandbox."""

import json
import shlex
import sys

import pytest

from lanes.agents import AGENTS, Kind, TroubleKind
from lanes.workspace.errors import WorkspaceError
from tests.support.agent_clis import Lane
from tests.support.scripted_model import KEY


def test_a_command_gets_the_prompt_and_no_key(lane):
    run = lane.shell('cat > "$SENTINEL_REPORT"; env; printf "\\033[1mlast"', prompt="/Do it ✓")

    assert lane.report.read_text() == "/Do it ✓"
    assert KEY not in run.log
    assert run.progress.last_step == "last" and run.of_kind(Kind.OUTPUT)
    assert KEY in lane.shell("env", use_api_key=True).log


def test_a_command_that_exits_0_out_of_quota_is_noticed(lane):
    run = lane.shell("echo 'Claude AI usage limit reached|1900000000'")

    assert run.exit.succeeded
    assert run.progress.trouble.kind == TroubleKind.QUOTA
    assert run.progress.trouble.resets_at == 1900000000


def test_a_missing_command_or_cli_is_named(lane, monkeypatch):
    with pytest.raises(WorkspaceError, match="needs a command"):
        lane.shell(" ")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert "npm install -g @openai/codex" in AGENTS["codex"].billing(True).problem


def test_an_acp_agent_that_dies_leaves_its_last_words(lane):
    run = lane.run("acp", command="echo 'No such option' >&2; exit 3")

    assert not run.exit.succeeded and not run.progress.finished
    assert run.progress.trouble.text == "The agent ended without an answer.\nNo such option"


def test_tools_take_words_or_standard_input(lane):
    run = lane.shell(
        "sentinel lane report two words && printf 'a\\n$b ✓' | sentinel lane report - && "
        "sentinel lane ask-scope docs/ 'to explain'"
    )

    assert run.exit.succeeded, run.log
    assert lane.calls("report") == [{"text": "two words"}, {"text": "a\n$b ✓"}]
    assert lane.calls("ask_scope") == [{"paths": "docs/", "why": "to explain"}]


@pytest.mark.parametrize(
    ("words", "status", "text"),
    [
        ("--help", 0, "sentinel lane ask_scope PATHS [WHY]"),
        ("refuse", 1, "Sentinel heard refuse"),
        ("may_stop", 2, "There is no tool may_stop."),
        ("ask_scope a b c", 2, "Quote what has spaces."),
        ("exclusive ../up -- true", 2, "NAME is one word"),
        ("exclusive db -- no-such-program", 127, "Could not start no-such-program"),
        ("exclusive db -- sentinel lane exclusive db -- sh -c 'echo in; exit 7'", 7, "in"),
    ],
)
def test_the_status_and_the_message_say_what_happened(words, status, text, lane):
    run = lane.shell(f"sentinel lane {words}")

    assert run.exit.status == status and text in run.log


HOLD = "sentinel lane exclusive db -- sh -c 'echo held; until [ -e go ]; do sleep 0.02; done'"


def test_jobs_of_one_name_run_one_at_a_time(lane, home, repo):
    other = Lane(home, repo, "T-2")
    holder = lane.start("command", command=HOLD)
    holder.until(lambda: "held" in holder.log)
    assert other.shell("sentinel lane exclusive browser -- echo ran").log == "ran\n"
    waiter = other.start("command", command="sentinel lane exclusive db -- echo ran")
    waiter.until(lambda: "Waiting for db" in waiter.log)
    assert lane.shell("sleep 0.2").exit.succeeded and "ran" not in waiter.log

    (lane.work / "go").touch()

    assert waiter.wait().log.endswith("ran\n") and holder.wait().exit.succeeded


def test_the_lock_dies_with_its_holder(lane, home, repo):
    holder = lane.start("command", command=f"{HOLD} & echo $! > pid; sleep 600")
    holder.until(lambda: "held" in holder.log and (lane.work / "pid").exists())
    waiter = Lane(home, repo, "T-2").start("command", command="sentinel lane exclusive db -- pwd")
    waiter.until(lambda: "Waiting for db" in waiter.log)

    pid = int((lane.work / "pid").read_text())
    next(process for process in holder.processes() if process.pid == pid).kill()

    assert waiter.wait().exit.succeeded and holder.supervised.is_alive()


def test_the_mcp_server_answers_bad_calls_and_carries_on(lane):
    def call(name, **arguments):
        request = {"id": 1, "method": "tools/call"}
        return json.dumps(request | {"params": {"name": name, "arguments": arguments}})

    lines = ["{", '{"id": 1, "method": "server/discover"}', '{"method": "notified"}']
    lines += [call("may_stop"), call("report"), call("report", txt="x")]
    lines += [call("ask_scope", paths=["a", "b"], why=None)]
    start = (
        "import json, os; s = json.load(open(os.environ['SENTINEL_MCP_CONFIG']))"
        "['mcpServers']['sentinel']; os.execv(s['command'], [s['command'], *s['args']])"
    )
    run = lane.shell(shlex.join([sys.executable, "-Sc", start]), prompt="\n".join(lines))

    unreadable, unknown, *results = map(json.loads, run.log.splitlines())
    assert (unreadable["error"]["code"], unknown["error"]["code"]) == (-32700, -32601)
    assert [(r["result"]["isError"], r["result"]["content"][0]["text"]) for r in results] == [
        (True, "There is no tool may_stop. There are: report, ask_scope, refuse."),
        (True, "report needs text."),
        (True, "report has no parameter txt. It takes text."),
        (False, "Sentinel heard ask_scope"),
    ]
    assert lane.calls("ask_scope") == [{"paths": "a\nb"}]
