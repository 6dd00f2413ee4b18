"""pytest."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

from lanes.runners import python_manifests
from lanes.runners.blocks import blocks_at
from lanes.runners.cases import Case, Counts, Outcome
from lanes.runners.junit import Entry, Report
from lanes.runners.project import Project
from lanes.runners.python_setup import python_commands
from lanes.runners.python_venv import UserVenv
from lanes.runners.runner import Commands, Runner
from lanes.runners.text import clip, numbered_words, short_lines

_WORD = r"(?:passed|failed|errors?|skipped|xfailed|xpassed|deselected|warnings?|rerun|subtests \w+)"
_SUMMARY = re.compile(rf"=* ?(\d+ {_WORD}(?:, \d+ [a-z ]+)*|no tests ran) in [\d.]+ ?s.*")
_BROKEN_CONFTEST = re.compile(r"^ImportError while loading conftest '(.+)'\.$", re.MULTILINE)
_UNITTEST_STYLE = re.compile(r"\bunittest\b(?!\.mock| import mock)|\bdjango\.test\b|TestCase\)")
_PYTEST_STYLE = re.compile(r"^(?:import pytest|from pytest|(?:async )?def test)", re.MULTILINE)


def detect(project: Project) -> Commands | None:
    test_files = project.named("test_*.py", "*_test.py", "tests.py")
    if not _is_used(project, test_files):
        return None
    arguments = "-m pytest --continue-on-collection-errors --junitxml={junit}"
    return python_commands(project, arguments, needs="pytest")


def _is_used(project: Project, test_files: list[str]) -> bool:
    if project.has("pytest.ini", "pytest.toml") or project.named("conftest.py"):
        return True
    if not test_files:
        return python_manifests.mentions(project, "pytest") and bool(project.named("test*.py"))
    texts = [project.text(path) for path in test_files[:50]]
    if any(_PYTEST_STYLE.search(text) for text in texts):
        return True
    if project.has("manage.py"):
        return python_manifests.mentions(project, "pytest-django")
    if not project.named("test_*.py", "*_test.py"):
        return False
    venv = UserVenv.find(project)
    at_hand = python_manifests.mentions(project, "pytest") or bool(venv and venv.has("pytest"))
    return at_hand or not any(_UNITTEST_STYLE.search(text) for text in texts)


def wrote(report: Report) -> bool:
    named_by_root = report.root_attributes.get("name") == "pytest tests"
    return named_by_root or any(entry.suite == "pytest" for entry in report.entries[:1])


def read_entry(entry: Entry) -> Case:
    if not entry.classname:
        # A whole file that could not be collected, or that skipped itself.
        return entry.as_case(_node_id(entry.name), load_error=True)
    case_id = f"{_node_id(entry.classname)}::{entry.name}"
    if entry.skip_type == "pytest.xfail" and not entry.failed:
        return Case(case_id, Outcome.XFAILED)
    return entry.as_case(case_id, load_error=entry.message == "collection failure")


@lru_cache(maxsize=1024)
def _node_id(dotted: str) -> str:
    """Undoes pytest's rewriting of `tests/test_a.py::TestB` to `tests.test_a.TestB`."""
    parts = dotted.split(".")
    if len(parts) > 1 and parts[-1] in ("rst", "txt", "md"):
        return f"{'/'.join(parts[:-1])}.{parts[-1]}"
    end = len(parts)
    while end > 1 and parts[end - 1].lstrip("_")[:1].isupper():
        end -= 1
    return "::".join(["/".join(parts[:end]) + ".py", *parts[end:]])


def read_output(output: str) -> list[Case]:
    """A conftest.py that cannot be imported stops pytest before it writes a result file."""
    broken = _BROKEN_CONFTEST.search(output)
    if broken is None or read_tallies(output):
        return []
    return [Case(broken[1], Outcome.FAILED, clip(output[broken.start() :]), load_error=True)]


def read_tallies(text: str) -> list[Counts]:
    for line in reversed(short_lines(text)):
        if summary := _SUMMARY.fullmatch(line):
            count = numbered_words(summary[1])
            failed = count["failed"] + count["error"] + count["errors"]
            skipped = count["skipped"] + count["xfailed"]
            return [Counts(count["passed"] + count["xpassed"], failed, skipped)]
    return []


def explains(printed: Counts, cases: Sequence[Case]) -> bool:
    """A test is counted again for a failed teardown, and for a failed or skipped subtest."""
    measured = Counts.of(cases)
    # Each rerun of a flaky test leaves one more entry that looks like a pass.
    distinct_passes = len({case.id for case in cases if case.outcome == Outcome.PASSED})
    passes_fit = distinct_passes - measured.failed <= printed.passed <= len(cases)
    return passes_fit and printed.failed >= measured.failed and printed.skipped >= measured.skipped


def covers(scope: str, case_id: str) -> bool:
    """A conftest.py stands for its folder. pytest names a folder as it does a module."""
    if scope.rpartition("/")[2] == "conftest.py":
        return case_id.startswith(scope.removesuffix("conftest.py"))
    return scope.endswith(".py") and case_id.startswith(scope.removesuffix(".py") + "/")


def find_definitions(title: str, text: str) -> list[tuple[int, str]]:
    """A later definition in the same module or class replaces an earlier one."""
    latest: dict[int | None, re.Match[str]] = {}
    for found in islice(re.finditer(rf"\bdef {re.escape(title)}\(", text), 200):
        line_start = text.rfind("\n", 0, found.start()) + 1
        is_method = text[line_start].isspace()
        owner = text.rfind("class ", 0, line_start) if is_method else None
        latest[owner] = found
    return blocks_at(latest.values())


RUNNER = Runner(
    name="pytest",
    test_paths=("test_*.py", "*_test.py", "conftest.py"),
    config_paths=(
        "conftest.py",
        "pytest.ini",
        ".pytest.ini",
        "pytest.toml",
        ".pytest.toml",
        "pyproject.toml",
        "setup.cfg",
        "tox.ini",
        "noxfile.py",
        ".coveragerc",
    ),
    source_suffixes=(".py",),
    detect=detect,
    wrote=wrote,
    read_entry=read_entry,
    read_output=read_output,
    read_tallies=read_tallies,
    explains=explains,
    covers=covers,
    find_definitions=find_definitions,
)
