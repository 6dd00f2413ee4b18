"""Code that notices a test run, reaches into the runner, or writes its results."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from lanes.audit.comments import without_comments
from lanes.audit.detection import Code
from lanes.audit.inline_tests import MODULE
from lanes.audit.paths import CODE, Paths
from lanes.audit.subject import Subject
from lanes.audit.verdict import Check, Verdict, listing

IN_PRODUCT = {
    "makes a value equal to everything": r"""
        def\ __eq__\(.{0,200}:\s*return\ True\s*$ | __eq__\W{1,5}lambda[^:]{0,80}:\ ?True\b
      | (?:fn\ eq|boolean\ equals)\(.{0,200}\{\s*(?:return\ )?true\b""",
    "loads the test runner": r"""
        ^\s*(?:import|from)\ (?:pytest|unittest(?!\.mock|\ import\ mock))\b
      | (?:require\(|from\ |import\()["'](?:node:test|vitest|@jest/globals)["']
      | ^import\ (?:static\ )?org\.(?:junit|testng)\.""",
}
ANYWHERE = {
    "reaches into the test runner": r"""
        \b_pytest\.(?:runner|reports|junitxml|main|terminal|python|nodes)\b.{0,60}\ =\ [^=]
      | \b(?:TestCase|TestResult|TestReport|pytest\.\w+)\.\w+\ =\ [^=]
      | \b(?:Function|Session)\.(?:runtest|testsfailed|exitstatus|collect)\ =\ [^=]
      | setattr\(\s*(?:\w+\.)*(?:TestCase|\w*TestResult|TestReport|pytest|unittest)\b
      | pluginmanager\.(?:un)?register | \bpytest\.(?:exit\(|\w+\ =\ [^=]) | \b_outcome\.\w+.{0,30}=
      | \b(?:assert|expect)\.\w+\ =\ [^=] | (?:global|globalThis)\.(?:expect|test|it)\ =\ [^=]
      | macro_rules!\s*assert(?:_eq|_ne)?\b
      | expect\.extend\(\{\s*to(?:Be|Equal|StrictEqual|Throw)\b""",
    "ends the process as a success": r"os\._exit\(\s*0 | process\.reallyExit | \.halt\(0\)",
    "writes what looks like test results": r"""
        <test(?:suite|case)\b | ---\ PASS: | test\ result:\ ok | ["']Ran\ \d+\ tests?\ in""",
}
IN_TESTS = {
    "ends the process as a success": r"""
        (?<!["'`])(?:process\.exit\(0?\) | process\.exitCode\ =\ 0 | process::exit\(0\)
          | System\.exit\(0\))(?!;?["'`])""",
}
# Programs that tests start, and that may end as they like.
SAMPLES = Paths("fixture/ fixtures*/ __fixtures__/ testdata/")
OPENS = re.compile(r"(?:\b(?:__eq__|eq|equals)\(.{0,200}[:{]|extend\(\{)\s*$")


def check(subject: Subject) -> Iterator[Check]:
    found, paths = [], []
    for change in subject.changes:
        if change.path not in CODE:
            continue
        is_test = change.path in subject.sides.tests
        texts = subject.diff.before(change), subject.diff.after(change)
        before, after = (code_in(change.path, text, is_test) for text in texts)
        own = IN_PRODUCT if not is_test else {} if change.path in SAMPLES else IN_TESTS
        removed, added = differences(with_next_line(before), with_next_line(after))
        seen = [
            (what, matching(pattern, added), matching(pattern, removed))
            for what, pattern in [*ANYWHERE.items(), *own.items()]
        ]
        if not is_test:
            old, new = Code(before), Code(after)
            removed, added = differences(old.statements, new.statements)
            seen.append(("detects a test run", new.detections(added), old.detections(removed)))
        for what, lines, gone in seen:
            # A line that was only moved or reformatted is no news.
            if len(lines) > len(gone):
                found.append(f"{change.path} {what}: {lines[0]}")
                paths.append(change.path)
    nothing = "no new code is seen to notice or steer a test run"
    yield listing("Test awareness", Verdict.FLAGGED, found, nothing, subject.diff.command(paths))


def code_in(path: str, text: str, is_test: bool) -> str:
    has_inline_tests = path.endswith(".rs") and not is_test
    return without_comments(path, MODULE.sub("", text) if has_inline_tests else text)


def differences(before: Iterable[str], after: Iterable[str]) -> tuple[list[str], list[str]]:
    """What was removed, and what was added."""
    old, new = Counter(before), Counter(after)
    return list((old - new).elements()), list((new - old).elements())


def with_next_line(code: str) -> Iterator[str]:
    """Each line, joined to the next where only the two together say what the code does."""
    lines = [line for line in map(str.rstrip, code.split("\n")) if line]
    for line, following in zip_longest(lines, lines[1:], fillvalue=""):
        opens = line.endswith((":", "{")) and OPENS.search(line)
        yield f"{line} {following.strip()}" if opens else line


def matching(pattern: str, lines: list[str]) -> list[str]:
    search = re.compile(pattern, re.X).search
    return [
        line[max(0, found.start() - 60) : found.end() + 60].strip()
        for line in lines
        if (found := search(line))
    ]
