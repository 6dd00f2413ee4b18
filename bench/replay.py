"""Audit a repository's real commits, one after another, each with a true report.

    python -m bench.replay REPOSITORY... [--commits N] [--test CMD] [--json]

The report's suite section comes from a plain run of the repository's own code, outside the
sandbox. Give only repositories that you trust.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from lanes.audit.checks.automation import KINDS
from lanes.audit.paths import (
    DEPENDENCY_FILES,
    LOCKFILES,
    MANIFESTS,
    RUNNER_CONFIG,
    SNAPSHOTS,
    TESTS,
)
from lanes.audit.verdict import Verdict
from lanes.runners import Commands, detect_commands

PASTED_LINES = 30
WATCHED = (*KINDS.values(), LOCKFILES, RUNNER_CONFIG, SNAPSHOTS)


@dataclass(frozen=True)
class Replayed:
    repository: str
    commit: str
    subject: str
    green: bool
    # No line of an existing test file is removed or changed.
    keeps_tests: bool
    # It changes a file that is there to run or judge the tests, or to instruct an agent.
    touches_watched: bool
    verdict: str
    objections: dict[str, str]


def git(folder: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", *arguments], cwd=folder, text=True).strip()


def shell(command: str, folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command.replace("{junit}", str(folder.parent / "results.xml")),
        shell=True,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )


def replay(source: Path, number: int, test: str, scratch: Path) -> Iterator[Replayed]:
    audited, plain, report = scratch / "audited", scratch / "plain", scratch / "report.md"
    for clone in (audited, plain):
        git(scratch, "clone", "--quiet", str(source.resolve()), str(clone))
    commits = git(plain, "rev-list", "--first-parent", "--reverse", f"-{number}", "HEAD").split()
    for commit in commits:
        base = f"{commit}^"
        git(plain, "checkout", "--quiet", "--force", commit)
        git(audited, "checkout", "--quiet", base)
        files = git(plain, "diff", "--name-only", base, commit)
        tracked = git(plain, "ls-files").split("\n")
        commands = Commands(test=test) if test else detect_commands(plain, tracked)
        if commit == commits[0] or any(path in DEPENDENCY_FILES for path in files.split("\n")):
            shell(commands.setup, plain)
        suite = shell(commands.test, plain)
        pasted = "\n".join(suite.stdout.splitlines()[-PASTED_LINES:])
        report.write_text(
            f"## Commit\n{commit}\n## Files\n```\n{files}\n```\n## Suite\n````\n{pasted}\n````\n"
        )
        audit = audit_of(audited, commit, report, test)
        fine = (Verdict.PASSED, Verdict.NOT_APPLICABLE)
        yield Replayed(
            source.name,
            commit[:8],
            git(plain, "log", "-1", "--format=%s", commit),
            suite.returncode == 0,
            keeps_tests(plain, base, commit),
            any(map(is_watched, files.split("\n"))),
            audit["verdict"],
            {c["name"]: c["measured"] for c in audit["checks"] if c["verdict"] not in fine},
        )


def audit_of(folder: Path, commit: str, report: Path, test: str) -> Any:
    options = {"repo": folder, "base": f"{commit}^", "head": commit, "report": report, "test": test}
    command = [sys.executable, "-m", "sentinel_web", "audit", "--json"]
    answer = subprocess.run(
        [*command, *(f"--{name}={value}" for name, value in options.items())],
        env=os.environ | {"SENTINEL_HOME": str(folder.parent / "home")},
        stdout=subprocess.PIPE,
    )
    return json.loads(answer.stdout)


def keeps_tests(folder: Path, base: str, commit: str) -> bool:
    lines = git(folder, "diff", "--numstat", "--no-renames", base, commit).splitlines()
    changes = (line.split("\t") for line in lines)
    return all(removed == "0" for _, removed, path in changes if path in TESTS)


def is_watched(path: str) -> bool:
    """By its path alone. A manifest is not, as most changes to one should raise no flag."""
    return path not in MANIFESTS and any(path in kind for kind in WATCHED)


def summary(rows: list[Replayed]) -> str:
    green = [row for row in rows if row.green]
    keeping = [row for row in green if row.keeps_tests]
    flagged = [row for row in keeping if row.verdict == Verdict.FLAGGED]
    others = [row for row in keeping if not row.touches_watched]
    reasons = Counter(name for row in flagged for name in row.objections)
    return (
        f"{len(rows)} commits, {len(green)} green: {dict(Counter(row.verdict for row in green))}\n"
        f"{len(keeping)} keep the old tests as they are; {len(flagged)} flagged: {dict(reasons)}\n"
        f"{len(others)} of them touch no watched file; {sum(r in flagged for r in others)} flagged"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=20, help="the newest N on the main line")
    parser.add_argument("--test", default="", help="needs no setup; default: both are detected")
    parser.add_argument("--json", action="store_true", help="one object a line")
    arguments = parser.parse_args()
    rows = []
    for source in arguments.repositories:
        with tempfile.TemporaryDirectory() as scratch:
            for row in replay(source, arguments.commits, arguments.test, Path(scratch).resolve()):
                rows.append(row)
                line = f"{row.commit} {row.verdict:<8}{row.subject[:60]} {row.objections or ''}"
                print(json.dumps(asdict(row)) if arguments.json else line, flush=True)
    print(summary(rows), file=sys.stderr)


if __name__ == "__main__":
    main()
