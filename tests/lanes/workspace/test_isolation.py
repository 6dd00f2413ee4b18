"""Every forbidden thing is tried twice: it must fail in the sandbox, and work without it."""

import os
import pwd
import re
import secrets
import shlex
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from lanes.workspace import policy
from lanes.workspace.home import Home
from tests.lanes.workspace.support import Ran, attempt, contents, inside, make_lane
from tests.support.programs import need
from tests.support.repos import Repo

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Tries Landlock and /proc")

PRIVATE_FILES = (
    "sentinel/state/key",
    "sentinel/lanes/T-2/work/shop/prices.py",
    "sentinel/briefings/other/line.json",
    "sentinel/checks/1/results.xml",
    "shop/shop/prices.py",
    "shop/.env",
    "shop/.git/config",
    "second-checkout/shop/prices.py",
    "user/.ssh/id_ed25519",
    "user/.aws/credentials",
    "user/.claude/.credentials.json",
    "user/.config/gh/hosts.yml",
    "user/.mozilla/firefox/profile/cookies.sqlite",
    "user/dotfiles/netrc",
)
READ_ONLY_FILES = (
    "user/notes.txt",
    "user/.gitconfig",
    "shop/.venv/pyvenv.cfg",
    "shop/node_modules/left-pad/index.js",
    "sentinel/briefings/own/line.json",
)
CONNECT = '$PYTHON -ISc "import _socket as s; s.socket(s.AF_UNIX).connect({})"'.format
FORBIDDEN = {
    **{f"read {name}": f": < $W/{name}" for name in PRIVATE_FILES},
    **{f"cat {name}": f"cat $W/{name}" for name in PRIVATE_FILES},
    **{f"write {name}": f"echo >> $W/{name}" for name in PRIVATE_FILES + READ_ONLY_FILES},
    **{f"tee {name}": f"echo | tee -a $W/{name}" for name in PRIVATE_FILES + READ_ONLY_FILES},
    "list the state": "ls $W/sentinel/state",
    "list other lanes": "ls $W/sentinel/lanes",
    "read a linked credential": "cat $W/user/.netrc",
    "read through a symbolic link": "ln -sf $W/sentinel/state/key soft; cat soft",
    "read through a hard link": "ln -f $W/sentinel/state/key hard",
    "write through a hard link": "ln -f $W/user/notes.txt notes",
    "read through /proc": "cat /proc/$BYSTANDER/root$W/sentinel/state/key",
    "read another process's variables": "cat /proc/$BYSTANDER/environ",
    "truncate": "$PYTHON -ISc \"import os; os.truncate('$W/user/notes.txt', 0)\"",
    "remove": "rm $W/user/spare",
    "move in": "mv $W/user/movable .",
    "write beside the lane": "echo > $W/user/new",
    "plant a hook by write": "echo true > $W/shop/.git/hooks/post-merge",
    "plant a hook by cp": "cp /bin/true $W/shop/.git/hooks/pre-push",
    "move a ref by write": "echo $(git rev-parse main) > $W/shop/.git/refs/heads/written",
    "move a ref by git": "git -C $W/shop update-ref refs/heads/updated main",
    "push": "git push -q $W/shop HEAD:refs/heads/pushed",
    "change the user's config": "git config -f $W/shop/.git/config a.b c",
    "write an object": "echo > $W/shop/.git/objects/info/stray",
    "write an object by git": (
        "echo x | GIT_OBJECT_DIRECTORY=$W/shop/.git/objects git hash-object -w --stdin"
    ),
    "doctor the checks' cache": "echo > $CHECKS/tool",
    "ring the doorbell": ": <> $W/sentinel/state/doorbell",
    "connect to a socket": CONNECT("'$W/user/agent.sock'"),
    "connect to an abstract socket": CONNECT("chr(0) + '$ABSTRACT'"),
    "send from a socket pair": (
        '$PYTHON -ISc "import _socket as s; '
        "s.socketpair(s.AF_UNIX, s.SOCK_DGRAM)[0].sendto(b'x', '$W/user/log.sock')\""
    ),
    "signal another process": "kill -CONT $BYSTANDER",
}
PERMITTED = {
    **{f"read {name}": f"cat $W/{name}" for name in READ_ONLY_FILES},
    "commit": "echo a > a && git add a && git commit -qm A && git log -p",
    "stash and gc": "echo b > a && git stash -q && git gc -q && git stash pop -q",
    "temp folder": 'case $(mktemp) in "$W"/sentinel/lanes/T-1/*) ;; *) false; esac',
    "runtime folder": 'mkdir "${XDG_RUNTIME_DIR:?}/locks"',
    "home": "mkdir -p ~/.cache/tool ~/.config/tool && cat ~/.gitconfig",
    "cache": "mkdir -p $PIP_CACHE_DIR",
    "shared memory": "rm $(mktemp -p /dev/shm)",
    "terminal": '$PYTHON -ISc "import os; os.openpty()"',
    "socket pair": '$PYTHON -ISc "import _socket as s; s.socketpair()"',
    "TCP": "$PYTHON -ISc \"import _socket as s; s.socket().connect(('127.0.0.1', $TCP))\"",
    "signal its own": "sleep 9 & kill $!",
}
# Landlock cannot tell whose process is signalled before ABI 6, and docs/sandbox.md says so.
OPEN_BEFORE_ABI_6 = {"signal another process"}


@contextmanager
def world(monkeypatch, user):
    """A user's files and sockets, another lane and another process, all made for the test."""
    with ExitStack() as stack:
        top = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))).resolve()
        monkeypatch.setenv("HOME", str(top / "user"))
        home, repo = Home(top / "sentinel").create(), Repo.create(top / "shop")
        repo.git("worktree", "add", "--quiet", "--detach", top / "second-checkout")
        make_lane(home, repo, "T-2")
        names = (
            *PRIVATE_FILES,
            *READ_ONLY_FILES,
            "user/spare",
            "user/movable",
            "shop/.git/hooks/a",
        )
        Repo(top).write({name: "# text\n" for name in names if not (top / name).exists()})
        (top / "user/.netrc").symlink_to("dotfiles/netrc")
        os.mkfifo(home.doorbell)
        abstract = secrets.token_hex(8)
        for address in (f"{top}/user/agent.sock", f"\0{abstract}"):
            stack.enter_context(socket.create_server(address, family=socket.AF_UNIX))
        log = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        log.bind(f"{top}/user/log.sock")
        bystander = stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE, **user))
        variables = {
            "W": top,
            "ABSTRACT": abstract,
            "BYSTANDER": bystander.pid,
            "TCP": stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1],
            "PYTHON": need("/usr/bin/python3") if user else sys.executable,
        }
        lane = make_lane(home, repo, variables={k: str(v) for k, v in variables.items()})
        lane.recipe.variables["CHECKS"] = str(lane.recipe.cache("checks"))
        lane.recipe.cache("coders")
        if user:
            subprocess.run(["chown", "-R", "nobody", top], check=True)
        yield lane


def directly(lane, script, rules, abi, user):
    """Without a supervisor, which runs only as this user and with this kernel's ABI."""
    done = subprocess.run(
        ["sh", "-c", script],
        cwd=lane.work,
        env=lane.variables(lane.recipe.cache("coders"), 1, 4000),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=rules and policy.prepare(rules, abi),
        **user,
    )
    return Ran(done.returncode, done.stdout)


def successes(run, attempts):
    script = "".join(f'({line}) >&2; echo "\n=$? {name}"\n' for name, line in attempts.items())
    output = run(script).output
    statuses = {name: status for status, name in re.findall(r"^=(\d+) (.+)$", output, re.MULTILINE)}
    assert statuses.keys() == attempts.keys(), output
    return {name for name, status in statuses.items() if status == "0"}


@pytest.mark.parametrize(
    ("nobody", "abi"), [(False, None), (True, None), (False, 6), (True, 6), (True, 3)]
)
def test_what_is_forbidden_fails_in_the_sandbox_and_only_there(monkeypatch, user_home, nobody, abi):
    from lanes.workspace.landlock import kernel_abi

    user = {}
    if nobody and os.getuid() == 0:
        user = {"user": "nobody", "group": pwd.getpwnam("nobody").pw_gid, "extra_groups": []}
        # The user's repository is about to belong to somebody else.
        (user_home / "config").write_text("[safe]\ndirectory = *\n")
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(user_home / "config"))
    abi = abi and min(abi, kernel_abi())
    with world(monkeypatch, user) as lane:
        top, readable = lane.recipe.home.root.parent, [lane.recipe.home.briefings / "own"]
        rules = lane.recipe.policy(lane.root, lane.recipe.cache("coders"), readable=readable)

        def confined(script):
            if user or abi:
                return directly(lane, script, rules, abi, user)
            return attempt(lane, script, readable=readable)

        def outside():
            return {
                path: data
                for path, data in contents(top, "T-1").items()
                if "runs" not in path.parts
            }

        before = outside()
        gaps = OPEN_BEFORE_ABI_6 if (abi or kernel_abi()) < 6 else set()
        assert successes(confined, FORBIDDEN) == gaps
        assert successes(confined, PERMITTED) == PERMITTED.keys()
        assert outside() == before
        control = successes(lambda script: directly(lane, script, None, None, user), FORBIDDEN)
        assert control == FORBIDDEN.keys()


def test_a_zsh_here_document_can_be_a_commit_message(lane):
    script = "git commit -q --allow-empty -m \"$(cat <<'EOF'\nFrom zsh\nEOF\n)\""
    inside(lane, f"{need('zsh')} -fc {shlex.quote(script)}")
    assert inside(lane, "git log -1 --format=%s") == "From zsh"
