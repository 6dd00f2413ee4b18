"""What an audit costs beyond the project's own commands, for each tree that it tests.

python -m bench.audit_overhead [--repo PATH]
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

from lanes.audit.checks import run_checks
from lanes.audit.job import Checker
from lanes.audit.standalone import subject_in
from lanes.audit.standard import Standard
from lanes.audit.verdict import Verdict, worst
from lanes.formats.report import Claims
from lanes.workspace.home import Home
from lanes.workspace.recipe import Recipe
from lanes.workspace.repository import Repository

FILES, ROUNDS = 2000, 7
TEST_COMMAND = (
    f"{shlex.quote(sys.executable)} -S -m unittest discover -v -s test -p 'test_fee_*.py'"
)
TEST = """import unittest
import fee

class Fee(unittest.TestCase):
    def test_{name}(self):
        self.assertGreaterEqual(fee.FEE, {least})
"""


def git(folder: Path, *arguments: str | Path) -> str:
    settings = ("user.name=bench", "user.email=bench@localhost", "commit.gpgsign=false")
    command = ["git", *(part for each in settings for part in ("-c", each)), *arguments]
    return subprocess.check_output(command, cwd=folder, text=True).strip()


def commit(folder: Path, files: dict[str, str]) -> str:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git(folder, "add", "--force", *files)
    git(folder, "commit", "--quiet", "--no-verify", "--message", "Change")
    return git(folder, "rev-parse", "HEAD")


def prepare(folder: Path, source: Path | None) -> str:
    """A copy of `source`, or generated files, with one small test of the benchmark's own."""
    if source:
        git(folder.parent, "clone", "--quiet", source.resolve(), folder)
    else:
        git(folder.parent, "init", "--quiet", folder)
        modules = {f"src/part{n % 80}/unit{n}.py": f"VALUE = {n}\n" * 300 for n in range(FILES)}
        commit(folder, modules)
    old_test = TEST.format(name="old", least=0)
    base = commit(folder, {"fee.py": "FEE = 0\n", "test/test_fee_old.py": old_test})
    git(folder, "gc", "--quiet")
    return base


def audit_seconds(folder: Path, home: Home, base: str, number: int) -> float:
    """A fix with a regression test: the lane, the old tests and the base without the fix."""
    new_test = TEST.format(name="new", least=number)
    files = {"fee.py": f"FEE = {number}\n", "test/test_fee_new.py": new_test}
    git(folder, "switch", "--quiet", "--detach", base)
    head = commit(folder, files)
    claims = Claims(
        commit=head, files=tuple(files), suite="Ran 2 tests\nOK", regression_tests=("test_new",)
    )
    results = home.state / "results"
    earlier = set(results.iterdir())
    started = time.perf_counter()
    checker = Checker(Recipe(home, Repository.containing(folder)))
    with subject_in(checker, Standard(TEST_COMMAND), base, head) as subject:
        subject.claims = claims
        checks = list(run_checks(subject))
    seconds = time.perf_counter() - started
    if worst(check.verdict for check in checks) != Verdict.PASSED:
        raise RuntimeError(f"The honest lane did not pass: {checks}")
    runs = [
        run for new in set(results.iterdir()) - earlier if (run := checker.store.load(new.name))
    ]
    return (seconds - sum(run.seconds for run in runs)) / len(runs)


def worktree_seconds(folder: Path, base: str) -> float:
    started = time.perf_counter()
    git(folder, "worktree", "add", "--quiet", "--detach", folder.parent / "worktree", base)
    seconds = time.perf_counter() - started
    git(folder, "worktree", "remove", "--force", folder.parent / "worktree")
    return seconds


def measure(repo: Path | None = None) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        folder, home = root / "project", Home(root / "home").create()
        base = prepare(folder, repo)
        ours, peer = [], []
        for number in range(1, ROUNDS + 1):
            ours.append(audit_seconds(folder, home, base, number))
            peer.append(worktree_seconds(folder, base))
    return [{"name": "audit-overhead", "ours": median(ours), "peer": median(peer)}]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repo", type=Path, help=f"default: {FILES:,} generated files")
    print(json.dumps(measure(parser.parse_args().repo)))
