import json
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from lanes.workspace import relay, switchboard
from lanes.workspace.steps import Clerk, How, Step
from lanes.workspace.supervised import PACKAGES, Order, Supervised
from tests.lanes.workspace.support import PATH, eventually

ECHO = ["/bin/cat"]
CALLER = (
    "import sys; sys.path.append(sys.argv[1]); from lanes.workspace import relay;"
    "print(relay.call(sys.argv[2], {'tool': 'progress'})['text'])"
)


@pytest.fixture
def line(home):
    return home.briefings / "line.json"


@pytest.fixture
def start(home, line, tmp_path):
    job = Supervised(home.state / "runs" / "1")

    def start(argv, time_limit=30, **options):
        clerk = Clerk(argv, {"ONLY": "this"}, line, time_limit)
        steps = [Step.shell("agent", "sleep 60")]
        job.start(Order(steps, tmp_path, PATH, None, 60, clerk=clerk, **options), home.doorbell, "")
        return job

    yield start
    job.stop()
    job.wait()


def shell(script):
    return ["/bin/sh", "-c", script]


def connect(line):
    details = json.loads(line.read_text())
    return socket.create_connection(("127.0.0.1", details["port"]), 10), details["token"].encode()


def test_a_sandboxed_caller_is_answered_by_a_clerk_that_can_read_the_state(lane, home, line):
    (home.state / "answer").write_text('{"ok": true, "text": "from the state"}')
    clerk = Clerk(["/bin/cat", str(home.state / "answer")], {}, line)
    step = Step("agent", [sys.executable, "-IS", "-c", CALLER, str(PACKAGES), str(line)])
    policy = lane.recipe.policy(lane.root, readable=[home.briefings])
    job = Supervised(home.state / "runs" / "1")
    assert job.run(Order([step], lane.work, PATH, policy, 30, clerk=clerk)).succeeded
    assert job.output("agent") == "from the state\n"


def test_many_calls_at_once_each_get_their_own_reply(start, line):
    start(ECHO)
    requests = [{"text": f"é\n\ud800 {n}" * 20_000} for n in range(20)]
    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(lambda request: relay.call(line, request), requests)) == requests


def test_the_clerk_gets_only_its_own_variables(start, line):
    start(
        ["/usr/bin/awk", 'BEGIN {printf "{\\"text\\": \\"%s\\"}", ENVIRON["ONLY"] ENVIRON["PATH"]}']
    )
    assert relay.call(line, {}) == {"text": "this"}


@pytest.mark.parametrize(
    ("argv", "cause"),
    [
        (shell("echo Traceback >&2; echo KeyError: x >&2; exit 3"), "status 3). KeyError: x"),
        (shell("echo not json"), "failed to answer"),
        (["/no/such/clerk"], "could not start /no/such/clerk"),
        (["/bin/sleep", "30"], "within 0.5 s"),
    ],
)
def test_a_clerk_that_fails_gives_the_cause(start, line, argv, cause):
    start(argv, time_limit=0.5)
    reply = relay.call(line, {})
    assert reply["ok"] is False
    assert cause in reply["text"]


def test_a_wrong_token_starts_no_clerk(start, line, tmp_path):
    start(shell(f"echo called >> {tmp_path}/calls; echo {{}}"))
    forged = tmp_path / "forged.json"
    forged.write_text(json.dumps(json.loads(line.read_text()) | {"token": "0" * 64}))
    with pytest.raises(relay.RelayError):
        relay.call(forged, {})
    relay.call(line, {})
    assert (tmp_path / "calls").read_text() == "called\n"


def test_both_ends_refuse_an_oversized_request(start, line):
    start(ECHO)
    with pytest.raises(relay.RelayError, match="limit"):
        relay.call(line, {"text": "x" * relay.MAX_REQUEST_BYTES})
    connection, token = connect(line)
    with connection:
        connection.sendall(token + b"\n" + b"x" * (relay.MAX_REQUEST_BYTES + 1))
        assert json.loads(connection.recv(1000)) == {"ok": False, "text": relay.TOO_LARGE}


def test_calls_past_the_rate_are_refused_until_the_minute_is_over(line, monkeypatch):
    monkeypatch.setattr(switchboard, "CALLS_A_MINUTE", 3)
    near, far = socket.socketpair()
    with near, far:
        board = switchboard.Switchboard(Clerk(ECHO, {}, line), "", near)
        replies = [json.loads(board.answer(b'{"ok": true}')) for _ in range(4)]
        assert [reply["ok"] for reply in replies] == [True, True, True, False]
        assert "3 tool calls a minute" in replies[3]["text"]
        board.calls.taken_at[0] -= 60
        assert json.loads(board.answer(b'{"ok": true}'))["ok"]


def test_a_caller_that_never_finishes_is_given_up_on(line, monkeypatch):
    monkeypatch.setattr(switchboard, "READ_SECONDS", 0.05)
    caller, connection = socket.socketpair()
    with caller, connection, pytest.raises(TimeoutError):
        caller.send(b"token\n{")
        switchboard.Switchboard(Clerk(ECHO, {}, line), "token", caller).receive(connection)


def test_an_idle_connection_holds_up_nobody(start, line):
    start(ECHO)
    with connect(line)[0]:
        assert relay.call(line, {"ok": True}) == {"ok": True}


def test_a_call_under_way_finishes_before_the_run_is_recorded_as_ended(start, line, tmp_path):
    job = start(shell(f"cd {tmp_path}; : > began; /bin/sleep 0.3; : > finished; echo {{}}"))
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(relay.call, line, {})
        eventually((tmp_path / "began").exists)
        job.stop()
        assert job.wait().how == How.STOPPED
        assert (tmp_path / "finished").exists()
        assert reply.result() == {}
    with pytest.raises(relay.RelayError, match="Cannot reach"):
        relay.call(line, {})


def test_a_call_is_not_silence(start, line):
    job = start(shell("/bin/sleep 0.8; echo {}"), silence_limit=0.5)
    began = time.monotonic()
    relay.call(line, {})
    assert job.wait().how == How.STALLED
    assert time.monotonic() - began > 1.25


def test_a_missing_line_file_is_named():
    with pytest.raises(relay.RelayError, match="/no/line"):
        relay.call(Path("/no/line"), {})
