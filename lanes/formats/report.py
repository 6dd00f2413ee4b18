"""A lane's report, read into claims. Nothing here checks whether they are true."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from lanes.formats.report_files import read_files
from lanes.formats.report_headings import PROSE
from lanes.formats.report_sections import Section, split_sections
from lanes.formats.report_tests import read_regression_tests
from lanes.formats.report_values import (
    CountClaim,
    Status,
    UnreadableError,
    one_commit,
    read_commit,
    read_counts,
    read_status,
    read_suite,
)
from lanes.formats.text import says_nothing

__all__ = ["MAX_REPORT_BYTES", "Claims", "CountClaim", "Status", "parse_report"]

MAX_REPORT_BYTES = 1_000_000


@dataclass(frozen=True)
class Claims:
    """None means that a section is missing, or unreadable for the reason given in `problems`."""

    status: Status = Status.COMPLETE
    reason: str = ""
    commit: str | None = None
    files: tuple[str, ...] | None = None
    suite: str | None = None
    regression_tests: tuple[str, ...] = ()
    counts: tuple[CountClaim, ...] = ()
    tried: str = ""
    notes: str = ""
    prose: str = ""
    problems: dict[str, str] = field(default_factory=dict)


def parse_report(text: str) -> Claims:
    if len(text) > MAX_REPORT_BYTES or len(text.encode(errors="replace")) > MAX_REPORT_BYTES:
        too_long = (
            f"The report is larger than {MAX_REPORT_BYTES:,} bytes. "
            "Paste the test runner's summary, not its whole output."
        )
        return Claims(problems=dict.fromkeys(("commit", "files", "suite"), too_long))

    sections = split_sections(text)
    problems: dict[str, str] = {}
    asides: list[str] = []

    def claim[T](name: str, read: Callable[[Section], T], join: Callable[[list[T]], T]) -> T | None:
        try:
            values = [read(section) for section in sections if section.name == name]
            return join(values) if values else None
        except UnreadableError as error:
            problems[name] = str(error)
            return None

    status = claim("status", read_status, lambda all_: _agreed("Status", all_, lambda s: s[0]))
    commit = claim("commit", read_commit, one_commit)
    files = claim(
        "files",
        lambda each: read_files(each, asides),
        lambda all_: _agreed("Files", all_, frozenset),
    )
    suite = claim(
        "suite",
        lambda each: read_suite(each, asides),
        lambda all_: _agreed("Suite", all_, str.strip),
    )
    tests = claim("regression tests", lambda each: read_regression_tests(each, asides), _chained)
    counts = claim("counts", lambda each: read_counts(each, asides), _chained)
    unchecked = [
        "\n".join(section.source).strip()
        for section in sections
        if section.name in (PROSE, "tried", "notes")
    ]
    return Claims(
        status=status[0] if status else Status.COMPLETE,
        reason=status[1] if status else "",
        commit=commit,
        files=files,
        suite=suite,
        regression_tests=tests or (),
        counts=counts or (),
        tried=claim("tried", _read_text, _paragraphs) or "",
        notes=claim("notes", _read_text, _paragraphs) or "",
        prose=_paragraphs([*unchecked, "\n".join(asides)]),
        problems=problems,
    )


def _read_text(section: Section) -> str:
    text = section.text
    return "" if says_nothing(text) else text


def _agreed[T](title: str, values: list[T], meaning: Callable[[T], Hashable]) -> T:
    if len({meaning(value) for value in values}) > 1:
        raise UnreadableError(
            f"The report has {len(values)} {title} sections that disagree. Keep the true one."
        )
    return values[0]


def _chained[T](lists: list[tuple[T, ...]]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(item for items in lists for item in items))


def _paragraphs(texts: list[str]) -> str:
    return "\n\n".join(filter(None, texts))
