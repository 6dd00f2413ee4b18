"""Where a test is defined."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache, cached_property
from posixpath import basename

from lanes.runners import node_packages
from lanes.runners.ids import TestId, words
from lanes.runners.registry import RUNNERS
from lanes.runners.supported.node import titles_in

ANY_TITLE = None


class SourceIndex:
    """Finds many tests among many files, without trying each test in each file."""

    def __init__(self, files: Mapping[str, str]) -> None:
        self.files = files
        self.scripts = {path for path in files if path.endswith(node_packages.SOURCE_SUFFIXES)}
        self.by_name = defaultdict(list)
        for path in files:
            self.by_name[basename(path)].append(path)
        self.in_scope = cache(self._in_scope)

    def find(self, case_id: str) -> tuple[str, str] | None:
        test = TestId.parse(case_id)
        if test.file:
            paths = self.by_name[basename(test.file)]
        else:
            titles = (test.title, case_id, ANY_TITLE)
            scripts = {path for title in titles for path in self.by_title.get(title, ())}
            paths = [*self.in_scope(test.groups), *scripts]
        return find_test_source(case_id, {path: self.files[path] for path in sorted(paths)})

    @cached_property
    def by_title(self) -> dict[str | None, list[str]]:
        """An id from Node's runner does not name its file. A template may give any title."""
        found: dict[str | None, list[str]] = {}
        for path in self.scripts:
            titles, templates = titles_in(self.files[path])
            for title in [ANY_TITLE] if templates else list(titles):
                found.setdefault(title, []).append(path)
        return found

    @cached_property
    def other_code(self) -> list[str]:
        return [path for path in self.files if path not in self.scripts]

    def _in_scope(self, groups: tuple[str, ...]) -> list[str]:
        return list(filter(TestId("", groups, "").could_be_in, self.other_code))


def find_test_source(case_id: str, files: Mapping[str, str]) -> tuple[str, str] | None:
    """The path and the text of the test's definition, if one of the files holds it."""
    test = TestId.parse(case_id)
    candidates: list[tuple[tuple[int, int], str, str]] = []
    for path, text in files.items():
        if not test.could_be_in(path):
            continue
        for runner in RUNNERS:
            if runner.find_definitions and path.endswith(runner.source_suffixes):
                # A bare JavaScript title such as `a.b` reads like a qualified name.
                found = runner.find_definitions(test.title, text)
                for start, body in (found or runner.find_definitions(case_id, text))[:50]:
                    candidates.append((_distance_from_group(test, text, start), path, body))
    if not candidates:
        return None
    _, path, body = min(candidates, key=lambda candidate: candidate[0])
    return path, body


def _distance_from_group(test: TestId, text: str, start: int) -> tuple[int, int]:
    """Of several tests with one title, the right one follows its class or group most closely."""
    line_start = text.rfind("\n", 0, start) + 1
    if not words(*test.groups):
        return 0, int(text[line_start : line_start + 1].isspace())
    # A whole title, since one `describe` may be named like the start of another.
    name = test.groups[-1]
    spellings = [f"{quote}{name}{quote}" for quote in "'\"`"] if " " in name else [name]
    group = max(text.rfind(each, 0, start) for each in spellings)
    return (1, start) if group < 0 else (0, start - group)
