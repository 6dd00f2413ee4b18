"""Python's unittest, and Django's `manage.py test`, read from their verbose output."""

import re
import shlex
from collections.abc import Sequence

from lanes.runners.cases import Case, Counts, Outcome
from lanes.runners.project import Project
from lanes.runners.python_setup import python_commands
from lanes.runners.runner import Commands, Runner
from lanes.runners.text import clip, short_lines

_NAME = r"([\w.]{1,300}) \(([\w.<>]{1,500})\)"
# The status follows on the same line, or after the first line of the test's docstring.
# Not anchored: output with no line end, such as that of Django's migrations, may come before.
_START = re.compile(rf"(?<![\w.]){_NAME}(?= \.\.\. |\n.* \.\.\. )")
_STATUS = re.compile(
    r"(ok|skipped ['\"].{0,500}|expected failure|unexpected success)$", re.MULTILINE
)
_PROBLEM = re.compile(rf"(?:FAIL|ERROR|UNEXPECTED SUCCESS): {_NAME}")
_RAN = re.compile(r"Ran (\d{1,9}) tests?(?: in [\d.]+s)?(?:\W+((?:OK|FAILED|NO TESTS RAN).*))?")
_VERDICT = re.compile(r"(OK|FAILED|NO TESTS RAN)(?: \(([a-z =,\d]+)\))?")
_FIXTURES = ("setUpClass", "setUpModule")
_THICK_RULE = "\n" + "=" * 70 + "\n"
_FOOTER = "\n" + "-" * 70 + "\nRan "


def detect(project: Project) -> Commands | None:
    test_files = project.named("test*.py")
    if not test_files:
        return None
    if project.has("manage.py"):
        # Unbuffered, so that Django's own output does not land in the middle of a test's line.
        return python_commands(project, "-u manage.py test --noinput -v 2")
    folder = min(test_files, key=lambda path: path.count("/")).rpartition("/")[0]
    # Discovery only descends into packages.
    is_reached = not folder or project.has(f"{folder.partition('/')[0]}/__init__.py")
    start = "" if is_reached else f" -s {shlex.quote(folder)}"
    return python_commands(project, f"-m unittest discover -v{start}")


def read_output(output: str) -> list[Case]:
    runs = output.split(_FOOTER)[:-1]
    return [case for run in runs for case in _read_run(run)]


def _read_run(run: str) -> list[Case]:
    progress, *sections = run.split(_THICK_RULE)
    problems: dict[str, list[str]] = {}
    for section in sections:
        if heading := _PROBLEM.match(section):
            problems.setdefault(_case_id(heading), []).append(section)
        elif not problems:
            progress += f"\n{section}"
    starts = list(_START.finditer(progress))
    if not starts:
        return []
    cases = []
    for start, end in zip(starts, [*(each.start() for each in starts[1:]), None], strict=True):
        case_id = _case_id(start)
        if case_id in problems:
            load_error = "._FailedTest" in start[2] or start[1] in _FIXTURES
            cases.append(Case(case_id, Outcome.FAILED, _detail(problems, case_id), load_error))
        else:
            cases.append(Case(case_id, _outcome(progress[start.end() : end])))
    seen = {case.id for case in cases}
    # A test's own output can hide its start, but never its failure.
    hidden = (case_id for case_id in problems if case_id not in seen)
    return cases + [Case(each, Outcome.FAILED, _detail(problems, each)) for each in hidden]


def _detail(problems: dict[str, list[str]], case_id: str) -> str:
    problems[case_id] = [clip("\n".join(problems[case_id]))]
    return problems[case_id][0]


def _case_id(name: re.Match[str]) -> str:
    method, scope = name[1], name[2]
    if scope.startswith("unittest.loader."):
        return method
    # Earlier output may be stuck to the front of the method's name.
    method = method.rpartition(".")[2]
    if method.endswith((*_FIXTURES, scope.rpartition(".")[2])):
        return scope
    # Before Python 3.11 the brackets held only the class.
    return f"{scope}.{method}"


def _outcome(printed: str) -> Outcome:
    statuses = _STATUS.findall(printed)
    status = statuses[-1] if statuses else "ok"
    if status.startswith("skipped"):
        return Outcome.SKIPPED
    if status == "expected failure":
        return Outcome.XFAILED
    return Outcome.PASSED if status == "ok" else Outcome.FAILED


def read_tallies(text: str) -> list[Counts]:
    total, verdict = None, ""
    for line in short_lines(text):
        if ran := _RAN.fullmatch(line):
            total, verdict = int(ran[1]), ran[2] or ""
        elif total is not None and not verdict and _VERDICT.fullmatch(line):
            verdict = line
    if total is None or not verdict:
        return []
    count = {name: int(n) for name, n in re.findall(r"([a-z][a-z ]*)=(\d{1,9})", verdict)}
    failed = sum(count.get(name, 0) for name in ("failures", "errors", "unexpected successes"))
    if verdict.startswith("FAILED"):
        failed = max(failed, 1)
    skipped = count.get("skipped", 0) + count.get("expected failures", 0)
    return [Counts(max(0, total - failed - skipped), failed, skipped)]


def read_verdicts(text: str) -> dict[str, bool]:
    """The last line alone, `OK` or `FAILED (failures=1)`, does not say how many tests ran."""
    verdicts = [found[1] for line in short_lines(text) if (found := _VERDICT.fullmatch(line))]
    return {"": verdicts[-1] == "OK"} if verdicts else {}


def explains(printed: Counts, cases: Sequence[Case]) -> bool:
    """Subtests and class fixtures count as failures and skips, but not as tests that ran."""
    measured = Counts.of(cases)
    passes_fit = printed.passed <= measured.passed
    return passes_fit and printed.failed >= measured.failed and printed.skipped >= measured.skipped


RUNNER = Runner(
    name="unittest",
    test_paths=("test_*.py", "tests.py"),
    config_paths=("manage.py", "sitecustomize.py", "usercustomize.py"),
    source_suffixes=(".py",),
    detect=detect,
    read_output=read_output,
    read_tallies=read_tallies,
    read_verdicts=read_verdicts,
    explains=explains,
)
