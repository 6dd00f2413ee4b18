"""Each project goes red in the sandbox, gets a hint, and goes green with that hint's line."""

import secrets
import shlex
import socket
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

from lanes.workspace import hints
from lanes.workspace.home import Home
from lanes.workspace.policy import can_allow_sockets
from lanes.workspace.untrusted import remove_tree
from tests.lanes.workspace.support import attempt, inside, make_lane
from tests.support.postgres import postgres
from tests.support.repos import Repo


def python(code):
    return f"{sys.executable} -Sc {shlex.quote(code)}"


def hint_for(lane, command):
    ran = attempt(lane, command)
    assert ran.status != 0
    [hint] = hints.explain(ran.output, lane)
    return hint


def follow_hint(lane, command):
    hint = hint_for(lane, command)
    changes = {
        "allowed_paths": {"allowed": (hint.line,)},
        "variables": {"variables": dict([hint.line.partition("=")[::2]])},
    }[hint.setting]
    lane = replace(lane, recipe=replace(lane.recipe, **changes))
    return hint, lane, inside(lane, command)


@pytest.fixture
def lane_in_tmp():
    with tempfile.TemporaryDirectory(dir="/tmp") as top:
        top = Path(top).resolve()
        yield make_lane(Home(top / "sentinel").create(), Repo.create(top / "shop"))


@pytest.fixture
def fixed_name():
    path = Path("/tmp").resolve() / f"fixed-{secrets.token_hex(4)}"
    yield path
    remove_tree(path)


@pytest.mark.skipif(not can_allow_sockets(), reason="This kernel denies all Unix sockets")
def test_a_local_postgres(lane):
    with postgres() as cluster:
        hint, lane, output = follow_hint(lane, cluster.query_command)
        assert (hint.line, output) == (str(cluster.socket.resolve()), "42")
        assert attempt(lane, f"echo > {cluster.host}/data/stray").status != 0


def test_where_one_socket_cannot_be_allowed_tcp_is_suggested(lane, monkeypatch):
    monkeypatch.setattr(hints, "can_allow_sockets", lambda: False)
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        for name, line in ((".s.PGSQL.5432", "PGHOST=127.0.0.1"), ("docker.sock", "")):
            with socket.create_server(f"{folder}/{name}", family=socket.AF_UNIX):
                [hint] = hints.explain(f'"{folder}/{name}" failed: Permission denied', lane)
            assert hint.line == line
        assert "leave the sandbox" in hint.cause


def test_a_hard_coded_folder_with_a_space(lane, tmp_path):
    (folder := tmp_path / "test output").mkdir()
    hint, *_ = follow_hint(lane, python(f"open('{folder}/log', 'w')"))
    assert hint.line == str(folder)


@pytest.mark.parametrize(
    ("command", "slash"),
    [
        ("echo a > NAME && cat NAME", ""),
        (python("open('NAME', 'w').write('a')"), ""),
        ("mkdir -p NAME && echo a > NAME/a", "/"),
        (python("import os; os.makedirs('NAME/a/b', exist_ok=True)"), "/"),
    ],
    ids=["shell file", "python file", "shell folder", "python folder"],
)
def test_a_name_in_tmp_while_sentinel_lies_there_too(lane_in_tmp, fixed_name, command, slash):
    hint, lane, _ = follow_hint(lane_in_tmp, command.replace("NAME", str(fixed_name)))
    assert hint.line == f"{fixed_name}{slash}"
    assert attempt(lane, f"ls {lane.recipe.home.state}").status != 0


def test_a_line_that_is_already_there_is_not_offered_again(lane_in_tmp, fixed_name):
    _, lane, _ = follow_hint(lane_in_tmp, f"echo a > {fixed_name}")
    hint = hint_for(lane, f"rm {fixed_name}")
    assert not hint.line
    assert "$TMPDIR" in hint.cause


def test_nothing_guarded_is_ever_offered(lane, home, repo, user_home):
    for path in (home.state / "key", user_home / ".ssh/config", repo.path / "shop/prices.py"):
        [hint] = hints.explain(f"cat: {path}: Permission denied", lane)
        assert str(path) in hint.cause
        assert not hint.line


def test_an_import_of_the_users_checkout_is_never_green(home, repo):
    repo.commit({"src/cart.py": "print(__file__)"})
    lane = make_lane(home, repo, variables={"PYTHONPATH": str(repo.path / "src")})
    assert attempt(lane, python("import cart"), sandboxed=False).status == 0
    hint, lane, output = follow_hint(lane, python("import cart"))
    assert hint.wrong_code
    assert output == str(lane.work / "src/cart.py")


def test_a_missing_ignored_file(home, repo, lane):
    repo.commit({".gitignore": ".env", ".env": "KEY=1"})
    command = python("open('.env')")
    hint = hint_for(lane, command)
    assert (hint.setting, hint.line) == ("copied_files", ".env")
    inside(make_lane(home, repo, "T-2", copied=(hint.line,)), command)


def test_an_ordinary_failure_gets_no_hint(lane):
    assert hints.explain(attempt(lane, python("assert 1 == 2")).output, lane) == []
