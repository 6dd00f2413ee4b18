"""Per-test results of a run, from its result files or else from its output."""

import json
from collections.abc import Sequence

from lanes.runners.cases import Case, ResultsError
from lanes.runners.junit import parse_report, read_any_entry
from lanes.runners.registry import RUNNERS
from lanes.runners.text import checkout_prefixes, plain


def read_cases(junit: Sequence[bytes], output: str, checkout: str = "") -> list[Case] | None:
    """None if the run left no per-test results; empty if its result file lists no tests."""
    files = [content for content in junit if content.strip()]
    cases = [case for content in files for case in _read_file(content)] or _read_output(output)
    if not cases and not files:
        return None
    for prefix in checkout_prefixes(checkout):
        cases = [_without_prefix(case, prefix) for case in cases]
    return cases


def _read_file(content: bytes) -> list[Case]:
    if content.lstrip().startswith(b"{"):
        return _read_json(content)
    report = parse_report(content)
    readers = (runner.read_entry for runner in RUNNERS if runner.wrote and runner.wrote(report))
    read_entry = next(readers, None) or read_any_entry
    return [read_entry(entry) for entry in report.entries]


def _read_json(content: bytes) -> list[Case]:
    try:
        document = json.loads(content.decode(errors="replace"))
    except (ValueError, RecursionError) as error:
        raise ResultsError(f"The result file is not valid JSON: {error}.") from error
    for runner in RUNNERS:
        if runner.read_json and (cases := runner.read_json(document)) is not None:
            return cases
    raise ResultsError("The result file holds JSON, but not that of a known test runner.")


def _read_output(output: str) -> list[Case]:
    text = plain(output)
    return [case for runner in RUNNERS if runner.read_output for case in runner.read_output(text)]


def _without_prefix(case: Case, prefix: str) -> Case:
    if prefix not in case.id and prefix not in case.detail:
        return case
    case_id, detail = case.id.replace(prefix, ""), case.detail.replace(prefix, "")
    return Case(case_id, case.outcome, detail, case.load_error)
