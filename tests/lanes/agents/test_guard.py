"""What the hooks refuse. Sentinel is out of reach here, so TOUCH alone decides."""

import json
import random
import subprocess

import pytest

from lanes.agents import Guard, Launch
from lanes.agents.briefing import Briefing
from lanes.agents.inside.guard import Checks
from lanes.agents.inside.run import Run
from lanes.agents.inside.shell import simple_commands
from tests.support.repos import Repo


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("guard") / "shop")
    repo.commit({".gitignore": "*.log\n", "README.md": "Shop\n"})
    return repo.path


@pytest.fixture
def briefed(work, tmp_path):
    def briefed(**guard):
        folders = (work, tmp_path / "state", tmp_path / "briefing", tmp_path / "report.md")
        return Briefing.write(Launch("", *folders, "", guard=Guard(**guard)))

    return briefed


@pytest.fixture
def refusal(briefed, work):
    def refusal(command, **guard):
        return Checks(Run(str(briefed(**guard).folder))).before_command(command, str(work))

    return refusal


@pytest.mark.parametrize(
    "command",
    [
        "git push",
        "git -C . -c a=b push --force origin main",
        "cd shop && /usr/bin/git reset --hard",
        "GIT_TRACE=1 timeout 5 git clean -fdx",
        "bash -lc 'git checkout -- .'",
        "bash -e -c 'git push'",
        "bash -o pipefail -c 'git push'",
        "command git push",
        "eval 'git push'",
        "env -u EDITOR git push",
        "timeout -s KILL 5 git push",
        'echo "$(git stash drop)"',
        "if true; then git branch -D old; fi",
        "make test ||\n  git restore .",
        "sentinel lane exclusive db -- git push",
    ],
)
def test_push_and_destructive_git_are_refused(command, refusal):
    assert "is refused, because" in refusal(command)


@pytest.mark.parametrize(
    "command",
    [
        "git commit -m 'Never git push; git reset --hard'",
        "git commit -m \"$(cat <<'EOF'\nDon't (ever)\ngit push\nEOF\n)\"",
        "cat > shop/notes.txt <<EOF\ngit push\nx > y\nEOF",
        "git stash push && git stash pop",
        "git restore --staged . && git checkout -- shop/prices.py && git clean -nd",
        "git checkout -b fix && git reset --soft HEAD~1 # git push",
        "grep -rn 'a > b' . 2>&1 >/dev/null | tee run.log",
        "cd shop && echo x > new.py && sed -i s/a/b/ prices.py",
        "[[ a > b ]] && echo $((2 > 1)) > $TMPDIR/out",
        "command -v git",
    ],
)
def test_ordinary_commands_pass(command, refusal):
    assert refusal(command, touch="shop/") == ""


@pytest.mark.parametrize(
    "command",
    [
        "echo x >> README.md",
        "cd shop; echo x | tee ../README.md",
        "(cd shop; true); sed -Ei 's/a/b/' README.md",
        "cat > 'README.md' <<EOF\nx\nEOF",
    ],
)
def test_the_shell_cannot_plainly_write_outside_touch(command, refusal):
    assert refusal(command, touch="shop/") == "README.md is outside TOUCH, which is: shop/"


@pytest.mark.parametrize(
    ("command", "allowed"),
    [
        ("CI=1 npm test -- -t x && git status", True),
        (".venv/bin/pytest -q | cat", True),
        ("sentinel lane exclusive db -- pytest", True),
        ("for f in a b; do pytest $f; done", True),
        ("npm testing", False),
        ("npm install", False),
        ("pytest $(make list)", False),
        ("sentinel lane exclusive db -- make", False),
    ],
)
def test_the_allow_list(command, allowed, refusal):
    assert (refusal(command, allowed_commands=["npm test", "pytest *"]) == "") == allowed


def test_any_line_can_be_read():
    generator = random.Random(4)
    pieces = [*"\"'`$()<>|&;\\\n#{} ", "cd", "sh -c", "eval", "<<E", "\nE\n", "env", "-u", "tee"]
    for _ in range(3000):
        line = " ".join(generator.choices(pieces, k=generator.randrange(15)))
        for command in simple_commands(line, "/work"):
            assert all(path.startswith("/") for path in command.written()), line


def test_a_file_name_stays_a_name_to_the_linter(briefed, work):
    name = "-$(touch ran) x.log"
    (work / name).write_text("untidy")
    checks = Checks(Run(str(briefed(lint_command='cat "{file}"; false').folder)))

    assert checks.after_write([name]).endswith("fails:\nuntidy")
    assert not (work / "ran").exists()


def test_a_hook_loads_only_what_it_needs(briefed, work):
    python, *arguments = briefed(touch="shop/").program("hook")
    call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "cwd": str(work)}
    message = json.dumps(call | {"tool_input": {"command": "git status"}})
    command = [python, "-Ximporttime", *arguments]
    done = subprocess.run(command, input=message, capture_output=True, text=True, check=True)

    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "lanes.agents.inside.shell" in loaded and done.stdout == ""
    assert not loaded & {"site", "typing", "dataclasses", "pathlib", "subprocess", "socket"}
