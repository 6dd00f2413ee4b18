"""The commands of docs/getting-started.md, each as a process of its own."""

import json
import socket
import subprocess
from datetime import UTC, datetime

import pytest

from lanes.models import Project, QuotaStop, Ticket
from tests.support.repos import QUICK_TEST, Repo
from tests.support.shop import scripted


@pytest.fixture
def brief(tmp_path):
    def write(text):
        (tmp_path / "brief.txt").write_bytes(text.encode())
        return tmp_path / "brief.txt"

    return write


def test_a_project_and_a_ticket_are_added_with_no_server(commands, repo, brief):
    added = commands.run("project", "add", repo.path / "shop", "--agent-command", "true")
    assert added.returncode == 0, added.stderr
    project = Project.objects.get()
    assert (project.path, project.reviewer_agent) == (str(repo.path), "")
    assert "unittest" in project.test_command
    file = brief("\ufeffTASK  Clamp it\r\nTOUCH shop/prices.py, tests/\r\n")
    assert commands.run("ticket", "add", file, "--start").stdout == "T-1\n"
    shown = commands.tickets()["T-1"]
    assert (shown["state"], shown["verdict"], shown["mergeable"]) == ("queued", None, False)
    assert shown["url"].endswith("/T-1")


def test_usage_errors_exit_2_and_name_the_cause(commands, shop, brief, tmp_path):
    def refusal(*words):
        done = commands.run(*words)
        assert (done.returncode, done.stdout) == (2, "")
        return done.stderr

    assert "already the project" in refusal("project", "add", shop.repo.path)
    assert "not in a git repository" in refusal("project", "add", shop.cues)
    assert "no TASK" in refusal("ticket", "add", brief("TOUCH a.py"))
    assert "T-7" in refusal("ticket", "add", brief("TASK x\nDepends on: T-7"))
    assert "no branch" in refusal("ticket", "add", brief("TASK x"), "--branch", "nope")
    assert "~nobody-here" in refusal("restore", "~nobody-here/backup.zip")
    assert "~nobody-here" in refusal("backup", "~nobody-here/backup.zip")
    assert "~nobody-here" in refusal("status", "--project", "~nobody-here")
    assert "invalid choice" in refusal("ticket", "approve", "T-1")
    other = Repo.create(tmp_path / "other")
    commands.run("project", "add", other.path, "--test", QUICK_TEST)
    assert "--project: shop, other" in refusal("ticket", "add", brief("TASK x"))
    assert not Ticket.objects.exists()


def test_a_home_under_an_unknown_user_is_named(commands):
    commands.variables["SENTINEL_HOME"] = "~sentinel-data"
    result = commands.run("status")
    expected = "sentinel: SENTINEL_HOME is ~sentinel-data, which is no user's home directory.\n"
    assert (result.returncode, result.stderr) == (2, expected)


def test_a_missing_git_is_named(commands, repo, tmp_path):
    commands.variables["PATH"] = str(tmp_path)
    added = commands.run("project", "add", repo.path)
    assert (added.returncode, "git is not installed" in added.stderr) == (2, True)
    assert "FIX  git: It is not on PATH" in commands.run("doctor").stdout


def test_status_prints_any_title_in_any_locale(commands, shop):
    shop.draft("", task="Prix du café")
    commands.variables |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "Prix du caf\\xe9" in commands.run("status").stdout


def test_lanes_and_remarks_keep_the_users_time_zone(commands, shop):
    commands.variables["TZ"] = "JST-9"
    commands.start()
    assert "+0900" in shop.wait(shop.start("date +%z; exit 1"), "halted").remark
    QuotaStop("command", datetime(2999, 1, 1, 3, 5, tzinfo=UTC)).save()
    waiting = shop.start("")
    assert "at 12:05" in shop.wait_for(waiting, lambda: waiting.remark).remark


def test_wait_exits_with_the_ending(commands, shop, engine, brief):
    for script in ("echo 1 >a.txt; report", "sentinel lane blocked why", "exit 1", "await never"):
        shop.start(script)
    assert [commands.run("ticket", "wait", f"T-{n}").returncode for n in (1, 2, 3)] == [0, 10, 15]
    assert commands.run("ticket", "wait", "T-4", "--timeout", "0").returncode == 124
    commands.run("ticket", "stop", "T-4")
    assert commands.run("ticket", "wait", "T-4").returncode == 16


def test_status_reconciles_the_tickets_with_the_branches(commands, shop, engine):
    start = shop.repo.tip()
    shop.merge(shop.branch("done", {"a.txt": "1"}))
    shop.wait(shop.branch("open", {"b.txt": "1"}))
    assert "Git agrees" in commands.run("status").stdout
    shop.repo.git("reset", "--hard", start)
    shop.repo.git("branch", "--move", "open", "sentinel/T-9")
    told = commands.run("status").stdout
    assert "2 tickets, 1 open, 1 merged" in told
    assert "which main has lost" in told
    assert "T-2: the branch open is gone" in told
    assert "sentinel/T-9 belongs to no ticket" in told


def test_a_busy_port_and_a_second_server_are_named(commands):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        refused = commands.run("--no-browser", "--port", port)
    assert (refused.returncode, f"Port {port} is in use" in refused.stderr) == (2, True)
    second = commands.start().run("--no-browser", "--port", 0)
    assert (second.returncode, "already running" in second.stderr) == (2, True)


def test_an_assistant_can_draft_and_read_but_not_approve(commands, shop, engine):
    shop.wait(shop.branch("mine", {"a.txt": "1"}))
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*commands.command, "mcp"], env=commands.variables, **options) as server:

        def ask(method, **params):
            request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"]

        def call(name, **arguments):
            return ask("tools/call", name=name, arguments=arguments)["content"][0]["text"]

        client = {"name": "test", "version": "1"}
        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        names = {tool["name"] for tool in ask("tools/list")["tools"]}
        assert names == {"status", "draft_ticket", "evidence", "search_ledger", "recall"}
        assert json.loads(call("draft_ticket", brief=f"TASK Tidy\n\n{scripted('')}"))["id"] == "T-2"
        assert "no TASK" in call("draft_ticket", brief="nothing")
        assert json.loads(call("evidence", ticket="T-1"))["mergeable"] is True
        assert "Drafted T-2" in call("search_ledger", text="tidy")
        assert [t["state"] for t in json.loads(call("status"))["tickets"]] == ["at_gate", "draft"]
    assert shop.entries(Ticket.objects.get(pk=2))[0].author == "assistant"
