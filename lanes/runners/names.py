"""Which cases a name stands for."""

import re
from collections.abc import Sequence

from lanes.runners.cases import Case
from lanes.runners.ids import SOURCE_FILE, TestId, words
from lanes.runners.registry import RUNNERS
from lanes.runners.text import TITLE_LIMIT
from lanes.runners.titles import fills_template, is_template

_UNITTEST_SPELLING = re.compile(r"(\w+) \((\w+(?:\.\w+)+?)(?:\.\1)?\)")
_FILE_AFTER = re.compile(rf"(.+?) (?:in |\()({SOURCE_FILE})(?::\d+)?\)?")
_FILE_BEFORE = re.compile(rf"({SOURCE_FILE})(?::\d+)?")
_QUOTES = "`'\""
_REMARK = re.compile(r"(?: [-–—] .*| \([^()]*\)|\[(?:\*|\.\.\.|…)\])$")


def find_cases(name: str, cases: Sequence[Case]) -> list[Case]:
    name = name.strip()
    if not name or len(name) > TITLE_LIMIT:
        return []
    spellings = filter(None, dict.fromkeys((name, _REMARK.sub("", name))))
    return next(filter(None, (_find(spelling, cases) for spelling in spellings)), [])


def _find(name: str, cases: Sequence[Case]) -> list[Case]:
    # A title may itself look like a file or end in brackets, so it is first taken as written.
    for spelling in dict.fromkeys((name, _respell(name))):
        exact = [case for case in cases if _is_or_contains(spelling, case.id)]
        if found := exact or [case for case in cases if _names(spelling, TestId.parse(case.id))]:
            return found
    if is_template(name):
        return [case for case in cases if _fills(_respell(name), TestId.parse(case.id))]
    return [case for case in cases if _names_parent(_respell(name), case.id)]


def covers(load_error: Case, case: Case) -> bool:
    """Whether `case` is among the tests that the load error kept from running."""
    if not load_error.load_error:
        return False
    scope = load_error.id
    if case.id == scope or case.id.startswith(tuple(scope + mark for mark in ("::", " > ", "."))):
        return True
    return any(runner.covers(scope, case.id) for runner in RUNNERS if runner.covers)


def _respell(name: str) -> str:
    name = name.replace("`", "").strip(_QUOTES).removesuffix("()").replace(" › ", " > ")
    unittest = _UNITTEST_SPELLING.fullmatch(name)
    if unittest and not re.fullmatch(SOURCE_FILE, unittest[2]):
        return f"{unittest[2]}.{unittest[1]}"
    if located := _FILE_AFTER.fullmatch(name):
        return f"{located[2]} > {located[1].strip(_QUOTES)}"
    return name.removeprefix("./")


def _is_or_contains(name: str, case_id: str) -> bool:
    """Only a qualified id is exact: a bare title may also be that of a test in some group."""
    if not case_id.startswith(name):
        return False
    test = TestId.parse(case_id)
    return bool(test.file or test.groups) and case_id[len(name) :] in ("", test.parameters)


def _names(name: str, test: TestId) -> bool:
    endings = [test.title + test.parameters, test.title]
    if test.parameters.startswith("/"):
        # Go puts underscores for the spaces in a subtest's title.
        name = re.sub(r"(?<=\w) (?=\w)", "_", name)
        endings.append(test.parameters.rpartition("/")[2])
    return any(
        ending and name.endswith(ending) and _qualifies(name.removesuffix(ending), test)
        for ending in endings
    )


def _qualifies(qualifier: str, test: TestId) -> bool:
    """Whether what stands before the title is true of the test. Outer parts may be left out."""
    if qualifier[-1:].isalnum() or qualifier.endswith("_"):
        return False
    scope = words(test.file.rpartition(".")[0], *test.groups)
    if _ends_with(scope, words(qualifier)):
        return True
    file = _FILE_BEFORE.match(qualifier)
    if file is None or not test.could_be_in(file[1]):
        return False
    return _ends_with(words(*test.groups), words(qualifier[file.end() :]))


def _ends_with(scope: list[str], ending: list[str]) -> bool:
    return not ending or scope[-len(ending) :] == ending


def _fills(name: str, test: TestId) -> bool:
    qualifier, separator, template = name.rpartition(" > ")
    return fills_template(template, test.title) and _qualifies(qualifier + separator, test)


def _names_parent(name: str, case_id: str) -> bool:
    """A class or a `describe` stands for its tests. So does a JavaScript test for its subtests."""
    mark = next((mark for mark in (" > ", "::", "#") if mark in case_id), ".")
    parts = case_id[:TITLE_LIMIT].split(mark)
    first = 2 if TestId.parse(case_id).file else 1
    return any(
        _names(name, TestId.parse(mark.join(parts[:end])))
        for end in range(first, len(parts))
        if name.endswith(parts[end - 1])
    )
