"""Jest, read from its own JSON so that no reporter has to be installed."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from lanes.runners import node_packages
from lanes.runners.cases import Case, Counts, Outcome, ResultsError
from lanes.runners.project import Project, table
from lanes.runners.runner import Commands, Runner
from lanes.runners.text import TITLE_LIMIT, clip, numbered_words, short_lines

_OUTCOMES = {"passed": Outcome.PASSED, "failed": Outcome.FAILED}


def detect(project: Project) -> Commands | None:
    flags = "--ci --json --outputFile={junit}"
    if any(
        "--watch" in step or "scripts test" in step
        for step in node_packages.all_test_steps(project)
    ):
        flags = f"--watch=false --watchAll=false {flags}"
    if _can_force_workers(project):
        # On a small machine Jest runs tests in its own process, where they see these flags in
        # process.argv. A memory limit makes it use a worker, unless it is told --runInBand.
        flags = f"--workerIdleMemoryLimit=2GB {flags}"
    return node_packages.commands_for(project, "jest|react-scripts test", flags)


def _can_force_workers(project: Project) -> bool:
    declared = table(project.manifest("package.json"), "devDependencies").get("jest")
    major = re.match(r"\W*(\d{1,4})", str(declared))
    settings = ["package.json", *project.named("jest.config.*")]
    has_limit = any("workerIdleMemoryLimit" in project.text(path) for path in settings)
    return bool(major and int(major[1]) >= 29 and not has_limit)


def read_json(document: Any) -> list[Case] | None:
    if "testResults" not in document:
        return None
    try:
        return [case for file in document["testResults"] for case in _read_file(file)]
    except (KeyError, TypeError, AttributeError) as error:
        raise ResultsError(f"The result file is not in the form of Jest's: {error!r}.") from error


def _read_file(file: dict[str, Any]) -> Iterator[Case]:
    path, tests = file["name"][:TITLE_LIMIT], file["assertionResults"]
    for test in tests:
        yield Case(
            " > ".join([path, *test["ancestorTitles"], test["title"]]),
            _OUTCOMES.get(test["status"], Outcome.SKIPPED),
            clip("\n".join(test.get("failureMessages") or ())),
        )
    if file["status"] == "failed" and not any(test["status"] == "failed" for test in tests):
        yield Case(path, Outcome.FAILED, clip(file["message"]), load_error=not tests)


def read_tallies(text: str) -> list[Counts]:
    lines = short_lines(text)
    tests = [line for line in lines if line.startswith("Tests:") and " total" in line]
    if not tests:
        return []
    files = [numbered_words(line) for line in lines if line.startswith("Test Suites:")]
    count = numbered_words(tests[-1])
    # A file that does not load is counted only among the suites.
    failed = max(count["failed"], files[-1]["failed"] if files else 0)
    return [Counts(count["passed"], failed, count["skipped"] + count["todo"])]


def explains(printed: Counts, cases: Sequence[Case]) -> bool:
    """The summary does not tell a file that failed to load from one with a failed test."""
    measured = Counts.of(cases)
    return (printed.passed, printed.skipped) == (measured.passed, measured.skipped)


RUNNER = Runner(
    name="Jest",
    test_paths=("__tests__/", "__mocks__/", "__snapshots__/", "__fixtures__/"),
    config_paths=("jest.config.*", "jest.setup.*", "setupTests.*", "babel.config.*", ".babelrc*"),
    source_suffixes=node_packages.SOURCE_SUFFIXES,
    detect=detect,
    read_json=read_json,
    read_tallies=read_tallies,
    explains=explains,
)
