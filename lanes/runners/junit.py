"""JUnit XML, as written by untrusted code, into plain entries."""

import re
from dataclasses import dataclass, field
from xml.parsers import expat

from lanes.runners.cases import Case, Outcome, ResultsError
from lanes.runners.text import DETAIL_LIMIT, TITLE_LIMIT, clip

# XML forbids these, but runners copy them from failure messages all the same.
_CONTROL_BYTES = bytes(byte for byte in range(1, 32) if byte not in b"\t\n\r")
_COLOUR_CODE = re.compile(rb"(?:\x1b|&#27;|&#x1[bB];)(?:\[[0-9;]*m)?")
_SKIPPED_STATUSES = {"disabled", "skipped", "notrun"}


@dataclass(slots=True)
class Entry:
    """One <testcase>."""

    name: str
    classname: str
    file: str
    # The names of the enclosing suites, outermost first, joined by " > ".
    suite: str
    failed: bool = False
    message: str = ""
    # None unless the entry was skipped.
    skip_type: str | None = None
    text: str = ""

    def as_case(self, case_id: str, *, load_error: bool = False) -> Case:
        if self.failed:
            in_text = self.message[:80] in self.text[: DETAIL_LIMIT * 10]
            detail = self.text if in_text else f"{self.message}\n{self.text}"
            return Case(case_id, Outcome.FAILED, clip(detail), load_error)
        return Case(case_id, Outcome.PASSED if self.skip_type is None else Outcome.SKIPPED)


@dataclass
class Report:
    root_attributes: dict[str, str] = field(default_factory=dict)
    entries: list[Entry] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)


def parse_report(content: bytes) -> Report:
    try:
        return _Reader().read(_COLOUR_CODE.sub(b"", content).translate(None, _CONTROL_BYTES))
    except ResultsError:
        raise
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise ResultsError(f"The result file is not well-formed XML: {error}.") from error


def read_any_entry(entry: Entry) -> Case:
    """The spelling for runners that have no file of their own."""
    name = entry.name or "(unnamed)"
    scope = entry.classname or entry.file or entry.suite
    repeats_scope = name == scope or name.startswith((f"{scope}.", f"{scope} "))
    return entry.as_case(name if not scope or repeats_scope else f"{scope}::{name}")


class _Reader:
    def __init__(self) -> None:
        self.report = Report()
        self.suites = [""]
        self.entry: Entry | None = None
        self.failure_text: list[str] = []
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartDoctypeDeclHandler = self.refuse_definitions
        self.parser.CommentHandler = self.report.comments.append
        self.parser.StartElementHandler = self.start_root
        self.parser.EndElementHandler = self.end

    def read(self, content: bytes) -> Report:
        self.parser.Parse(content.lstrip(), True)
        return self.report

    def refuse_definitions(
        self, name: str, system_id: str | None, public_id: str | None, has_definitions: bool
    ) -> None:
        # Entities and attribute defaults both let a small file expand without limit.
        if has_definitions:
            raise ResultsError("The result file has DOCTYPE definitions, which are not allowed.")

    def start_root(self, tag: str, attributes: dict[str, str]) -> None:
        if tag not in ("testsuites", "testsuite"):
            raise ResultsError(f"The result file is not JUnit XML: it starts with <{tag[:40]}>.")
        self.report.root_attributes = attributes
        self.parser.StartElementHandler = self.start
        self.start(tag, attributes)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        get = attributes.get
        if tag == "testcase":
            self.entry = Entry(
                get("name", ""), get("classname", ""), get("file", ""), self.suites[-1]
            )
            if get("status") in _SKIPPED_STATUSES:
                self.entry.skip_type = ""
            self.report.entries.append(self.entry)
        elif tag == "testsuite":
            path = " > ".join(filter(None, (self.suites[-1], get("name"))))
            # Every entry repeats this in its id, so an unbounded one would cost quadratic time.
            self.suites.append(path[:TITLE_LIMIT])
        elif self.entry is None:
            return
        elif tag in ("failure", "error"):
            self.entry.failed = True
            self.entry.message = self.entry.message or get("message", "")
            self.parser.CharacterDataHandler = self.failure_text.append
        elif tag == "skipped":
            self.entry.skip_type = get("type", "")

    def end(self, tag: str) -> None:
        if tag == "testcase":
            if self.entry is not None and self.failure_text:
                self.entry.text = "".join(self.failure_text)
                self.failure_text.clear()
            self.entry = None
        elif tag == "testsuite":
            self.suites.pop()
        elif tag in ("failure", "error") and self.entry is not None:
            self.failure_text.append("\n")
            self.parser.CharacterDataHandler = None
