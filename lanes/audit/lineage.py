"""What became of each of the base's tests: kept, renamed or lost. And which tests are new."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cache, lru_cache

from lanes.audit import bodies
from lanes.audit.diff import Diff
from lanes.audit.paths import CODE
from lanes.runners import Case, Outcome, find_test_source
from lanes.runners.ids import TestId
from lanes.runners.sources import SourceIndex

RAN = (Outcome.PASSED, Outcome.FAILED)
# Finding a test's source means searching files, so a change to very many tests is only sampled.
MOST_BODIES = 2000
MOST_ABSORBED = 60
MAY_DISARM = re.compile(r"\s*(?:return;?$|(?:async )?def test)")


class Lineage:
    def __init__(self, diff: Diff, base: Sequence[Case], lane: Sequence[Case]) -> None:
        code = [change for change in diff.changes if change.path in CODE]
        self.diff, self.base = diff, base
        self.old_files = {change.old_path: diff.before(change) for change in code}
        self.new_files = {change.path: diff.after(change) for change in code}
        self.old_source = sources_in(self.old_files)
        self.new_source = sources_in(self.new_files)
        self.edits = {change.path: diff.edit(change) for change in code}
        self.values_in = cache(lambda path: bodies.values(self.new_files[path]))
        self.moved: list[tuple[str, str]] = []
        self.lost = [case for case in missing_from(lane, base) if not self.is_helper(case)]
        known = Counter(case.id for case in base)
        self.new = [case for case in lane if not take(known, case.id) and not case.load_error]
        # Parameters often hold a version, a path or a position in a list.
        self.pair_off(lambda case, _: without_parameters(case.id), self.keeps_values)
        # Equal code goes first, or a namesake in another group could take a retitled test's heir.
        self.pair_off(title_and_body_of, most=MOST_BODIES)
        self.pair_off(body_of, most=MOST_BODIES)
        self.pair_off(title_of, self.keeps_values)
        self.pair_off(lambda *_: True, self.is_absorbed, MOST_ABSORBED)

    def pair_off(
        self,
        likeness: Likeness,
        fits: Callable[[Case, Case], bool] = lambda *_: True,
        most: int | None = None,
    ) -> None:
        if not self.lost:
            return
        arrivals: dict[Hashable, list[Case]] = {}
        for case in self.new[:most]:
            arrivals.setdefault(likeness(case, self.new_source), []).append(case)
        arrivals.pop(None, None)
        paired = set()
        for case in self.lost[:most]:
            alike = arrivals.get(likeness(case, self.old_source), [])
            heirs = (each for each in alike if stands_in(each, case) and fits(each, case))
            if heir := next(heirs, None):
                alike.remove(heir)
                paired |= {id(case), id(heir)}
                self.moved.append((case.id, heir.id))
        self.lost = [case for case in self.lost if id(case) not in paired]
        self.new = [case for case in self.new if id(case) not in paired]

    def is_helper(self, case: Case) -> bool:
        """Node counts a file with no tests in it as a test that passes."""
        return case.id in self.old_files and not bodies.asserts(self.old_files[case.id])

    def keeps_values(self, heir: Case, case: Case) -> bool:
        """A row of a table is not renamed but gone, if a value in its name left the source."""
        parameters = TestId.parse(case.id).parameters
        if not parameters.startswith("["):
            return True
        old, new = self.old_source(case.id), self.new_source(heir.id)
        if not old or not new or re.search(r"\bids?=", old[1]):
            return True
        gone = bodies.values(old[1]) & set(parameters[1:-1].split("-"))
        return not gone or gone <= self.values_in(new[0])

    def is_absorbed(self, heir: Case, case: Case) -> bool:
        """Whether a new test does all that a lost one did: as a row of a table, or a subtest."""
        if heir.id.startswith(f"{case.id} > "):
            return True
        old, new = self.old_source(case.id), self.new_source(heir.id)
        if not old or not new or not (bodies.asserts(old[1]) and bodies.asserts(new[1])):
            return False
        added = "\n".join(self.edits[new[0]].added)
        has_values = bodies.values(old[1]) <= bodies.values(new[1]) | bodies.values(added)
        return has_values and bodies.operations(old[1]) <= bodies.operations(new[1])

    def is_still_defined(self, case: Case) -> bool:
        return self.old_source(case.id) is None or self.new_source(case.id) is not None

    def gutted(self) -> Iterator[str]:
        """Tests that kept their name and lost every assertion."""
        edits = {c.old_path: self.diff.edit(c) for c in self.diff.changes if c.path in CODE}
        weaker = [
            path
            for path, edit in edits.items()
            if any(map(bodies.ASSERTION.search, edit.removed))
            or any(map(MAY_DISARM.match, edit.added))
        ]
        old_source = sources_in({path: self.old_files[path] for path in weaker})
        heirs = dict(self.moved)
        tests = {without_parameters(case.id): case.id for case in self.base} if weaker else {}
        for name, test in tests.items():
            old = old_source(test)
            if not old or not bodies.asserts(old[1]):
                continue
            own_file = {old[0]: self.new_files.get(old[0], "")}
            if find_test_source(test, own_file) == old:
                continue
            new = self.new_source(heirs.get(test, test))
            if new and not (bodies.asserts(new[1]) or bodies.calls_something_new(old[1], new[1])):
                yield name


Source = Callable[[str], tuple[str, str] | None]
Likeness = Callable[[Case, Source], Hashable]


def sources_in(files: Mapping[str, str]) -> Source:
    """To Node, a script is a test, named by its path."""
    find = SourceIndex(files).find
    return cache(lambda test: (test, files[test]) if test in files else find(test))


def take(stock: Counter[str], name: str) -> bool:
    stock[name] -= 1
    return stock[name] >= 0


def missing_from(lane: Sequence[Case], base: Sequence[Case]) -> list[Case]:
    """The base's tests that are gone, or that ran there and no longer do."""
    ran = Counter(case.id for case in lane if case.outcome in RAN)
    listed = {case.id for case in lane}
    return [
        case
        for case in base
        if not case.load_error
        and not (take(ran, case.id) if case.outcome in RAN else case.id in listed)
    ]


def stands_in(heir: Case, case: Case) -> bool:
    return heir.outcome in RAN or case.outcome not in RAN


@lru_cache(maxsize=4096)
def without_parameters(test: str) -> str:
    return test.removesuffix(TestId.parse(test).parameters)


def title_of(case: Case, _: Source) -> Hashable:
    return TestId.parse(case.id).title


def body_of(case: Case, source: Source) -> Hashable:
    found = source(case.id)
    return found and tuple(bodies.tokens(found[1]))


def title_and_body_of(case: Case, source: Source) -> Hashable:
    body = body_of(case, source)
    return body and (title_of(case, source), body)
