"""Reading what a finished check run left behind. Whatever is missing or odd is a problem."""

from dataclasses import replace
from pathlib import Path

from lanes.audit.runs import CheckRun
from lanes.runners import Counts, ResultsError, read_cases, read_summary
from lanes.workspace.checkout import Checkout
from lanes.workspace.hints import explain
from lanes.workspace.steps import Exit, How
from lanes.workspace.supervised import Supervised
from lanes.workspace.untrusted import UnreadableError, read_plain_file

MAX_RESULTS_BYTES = 200_000_000
CANNOT_START = (126, 127)


def read_run(
    run: CheckRun, ended: Exit, files: Supervised, checkout: Checkout, results: Path
) -> CheckRun:
    output = files.output(ended.step or "supervisor")
    run = replace(run, status=ended.status, seconds=sum(ended.seconds.values()))
    if not ended.succeeded:
        last_lines = "\n".join(output[-4000:].strip().splitlines()[-20:])
        run = replace(run, hints=explain(output, checkout), last_lines=last_lines)
    if problem := why_it_did_not_run(ended, output):
        return replace(run, problem=problem)
    if not run.is_suite:
        return run
    try:
        cases = read_cases(result_files(results), output, str(checkout.work))
    except UnreadableError as error:
        return replace(run, problem=f"The results file {error}.")
    except ResultsError as error:
        return replace(run, problem=f"The results file cannot be read: {error}")
    counts = read_summary(output) if cases is None else Counts.of(cases)
    run = replace(run, cases=cases, counts=counts)
    return replace(run, problem=why_it_shows_nothing(run))


def why_it_did_not_run(ended: Exit, output: str) -> str:
    what = "Setup" if ended.step == "setup" else "The command"
    last_line = output.strip().rpartition("\n")[2][:300]
    if ended.how == How.TIMED_OUT:
        return f"{what} hit the time limit after {sum(ended.seconds.values()):.0f} s."
    if ended.how != How.EXITED:
        return f"The run was cut off. {last_line}".strip()
    if ended.step == "setup":
        return f"Setup failed with exit code {ended.status}: {last_line}"
    if ended.status in CANNOT_START:
        return f"The command could not start (exit code {ended.status}): {last_line}"
    return ""


def why_it_shows_nothing(run: CheckRun) -> str:
    if wrong_code := next((hint for hint in run.hints if hint.wrong_code), None):
        return wrong_code.cause
    if run.cases is None and "{junit}" in run.command:
        return f"The test command exited {run.status} without writing any results."
    if run.counts and not run.counts.passed + run.counts.failed:
        return f"No test ran ({run.counts})."
    return ""


def result_files(results: Path) -> list[bytes]:
    if results.is_symlink() or not results.is_dir():
        exists = results.is_symlink() or results.exists()
        return [read_plain_file(results, MAX_RESULTS_BYTES)] if exists else []
    contents: list[bytes] = []
    room = MAX_RESULTS_BYTES
    for path in sorted(results.iterdir()):
        contents.append(read_plain_file(path, room))
        room -= len(contents[-1])
    return contents
