"""A pasted test summary: what it claims, and whether a real run bears it out."""

import re
from collections import Counter
from collections.abc import Sequence

from lanes.runners.cases import Case, Counts
from lanes.runners.registry import RUNNERS
from lanes.runners.runner import Runner
from lanes.runners.text import numbered_words, plain, short_lines

# Markdown that an agent puts around pasted lines: quotes, bullets, bold and code spans.
_MARKDOWN = re.compile(r"^[ \t]*(?:> ?|[-*] )|\*\*|`", re.MULTILINE)
_DIGIT = re.compile(r"\d")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_TEST_NOUN = re.compile(r"(?<=\d) (?:tests?|specs?|cases?)\b")
_FRACTION = re.compile(r"(?<![\w.])(\d{1,9}) ?(?:/|of) ?\d{1,9}(?= pass)")
_TOTAL_AND_FAILURES = re.compile(r"\b(\d{1,9}) (?:tests?|examples?), 0 fail(?:ures|ed)\W*$")
_LABELLED_NUMBER = re.compile(r"\b(passed|failed|skipped): *(\d{1,9})")
_PASSED = ("passed", "passing", "pass", "xpassed")
_FAILED = ("failed", "failing", "fail", "failure", "failures", "error", "errors")
_SKIPPED = ("skipped", "skip", "pending", "ignored", "todo", "xfailed")


def read_summary(text: str) -> Counts | None:
    tallies = _read_pasted(text)
    return sum(tallies, Counts()) if tallies else None


def claims_success(text: str) -> bool | None:
    if (counts := read_summary(text)) is not None:
        return counts.green
    verdicts = _read_verdicts(_unwrap(text))
    return all(verdicts.values()) if verdicts else None


def summary_agrees(text: str, cases: Sequence[Case], output: str) -> bool | None:
    """Whether the run bears the pasted summary out. None if there is nothing to compare."""
    output = plain(output)
    claimed = _read_pasted(text)
    if not claimed:
        return _verdicts_agree(_read_verdicts(_unwrap(text)), cases, output)
    runner, printed = _read_tallies(output)
    claimed_total, printed_total = sum(claimed, Counts()), sum(printed, Counts())
    if cases and claimed_total == Counts.of(cases):
        # A failure outside any test, such as in a hook, shows only in the runner's own summary.
        return printed_total.green or not claimed_total.green
    if runner is None:
        return False if cases else None
    # The tail of a run in several parts is an honest paste, unless it leaves the failures out.
    was_printed = claimed_total == printed_total or Counter(claimed) <= Counter(printed)
    same_colour = claimed_total.green == printed_total.green
    return was_printed and same_colour and _fits_cases(runner, printed_total, cases)


def _fits_cases(runner: Runner, printed: Counts, cases: Sequence[Case]) -> bool:
    """Tests can print a summary of their own, so the printed one must square with the cases."""
    measured = Counts.of(cases)
    if not cases or printed == measured:
        return True
    if printed.green and not measured.green:
        return False
    return runner.explains is not None and runner.explains(printed, cases)


def _verdicts_agree(claimed: dict[str, bool], cases: Sequence[Case], output: str) -> bool | None:
    if not claimed:
        return None
    printed = _read_verdicts(output)
    if not printed and not cases:
        return None
    green = all(printed.values()) and Counts.of(cases).green
    if all(claimed.values()) != green:
        return False
    # The empty name is the verdict on the run as a whole.
    return not printed or all(printed.get(name) == ok for name, ok in claimed.items() if name)


def _unwrap(text: str) -> str:
    return _THOUSANDS.sub("", _MARKDOWN.sub("", plain(text)))


def _read_pasted(text: str) -> list[Counts]:
    text = _unwrap(text)
    _, tallies = _read_tallies(text)
    if tallies or _read_verdicts(text).keys() - {""}:
        return tallies
    return _read_own_words(text)


def _read_tallies(text: str) -> tuple[Runner | None, list[Counts]]:
    for runner in RUNNERS:
        if runner.read_tallies and (tallies := runner.read_tallies(text)):
            return runner, tallies
    return None, []


def _read_verdicts(text: str) -> dict[str, bool]:
    readers = (runner.read_verdicts for runner in RUNNERS if runner.read_verdicts)
    return next(filter(None, (read(text) for read in readers)), {})


def _read_own_words(text: str) -> list[Counts]:
    """Counts in no known runner's form, such as `412 passed, 3 skipped` or `12 passing`."""
    latest: dict[str, int] = {}
    for line in filter(_DIGIT.search, short_lines(text.lower())):
        line = _TOTAL_AND_FAILURES.sub(r"\1 passed", line) if "pass" not in line else line
        line = _FRACTION.sub(r"\1", _TEST_NOUN.sub("", _LABELLED_NUMBER.sub(r"\2 \1", line)))
        words = numbered_words(line)
        if any(word in words and word in latest for word in _PASSED):
            latest.clear()
        latest.update(words)
    if not any(word in latest for word in (*_PASSED, *_SKIPPED, "failed", "failing")):
        return []
    kinds = (_PASSED, _FAILED, _SKIPPED)
    return [Counts(*(sum(latest.get(word, 0) for word in kind) for kind in kinds))]
