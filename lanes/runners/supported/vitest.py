"""Vitest."""

import re
from collections.abc import Sequence

from lanes.runners import node_packages
from lanes.runners.cases import Case, Counts
from lanes.runners.junit import Entry, Report
from lanes.runners.project import Project
from lanes.runners.runner import Commands, Runner
from lanes.runners.text import numbered_words, short_lines

_TESTS = re.compile(r"Tests +(?:\d+ [a-z].*|no tests)")


def detect(project: Project) -> Commands | None:
    flags = "--reporter=default --reporter=junit --outputFile.junit={junit}"
    # Vitest refuses a flag that is given twice.
    if not any("--run" in step for step in node_packages.all_test_steps(project)):
        flags = f"--run {flags}"
    return node_packages.commands_for(project, "vitest", flags)


def wrote(report: Report) -> bool:
    return report.root_attributes.get("name") == "vitest tests"


def read_entry(entry: Entry) -> Case:
    if entry.name == entry.classname:
        return entry.as_case(entry.name, load_error=True)
    return entry.as_case(f"{entry.classname} > {entry.name}")


def read_tallies(text: str) -> list[Counts]:
    lines = short_lines(text)
    tests = [line for line in lines if _TESTS.fullmatch(line)]
    if not tests:
        return []
    files = [numbered_words(line) for line in lines if line.startswith("Test Files ")]
    errors = [numbered_words(line) for line in lines if line.startswith("Errors  ")]
    count = numbered_words(tests[-1])
    # A file that does not load is counted only among the files.
    failed = max(count["failed"], files[-1]["failed"] if files else 0)
    failed += errors[-1].total() if errors else 0
    # The result file shows a `test.fails` that duly failed as a pass.
    passed = count["passed"] + count["expected"]
    return [Counts(passed, failed, count["skipped"] + count["todo"])]


def explains(printed: Counts, cases: Sequence[Case]) -> bool:
    """Failures of files and hooks are counted apart from those of tests."""
    measured = Counts.of(cases)
    return (printed.passed, printed.skipped) == (measured.passed, measured.skipped)


RUNNER = Runner(
    name="Vitest",
    config_paths=("vitest.config.*", "vitest.workspace.*", "vitest.setup.*", "vite.config.*"),
    source_suffixes=node_packages.SOURCE_SUFFIXES,
    detect=detect,
    wrote=wrote,
    read_entry=read_entry,
    read_tallies=read_tallies,
    explains=explains,
)
