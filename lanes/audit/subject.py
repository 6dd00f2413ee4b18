"""What is being audited. Each fact is derived when a check first asks for it, and only once."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from lanes.audit.by_hand import run_by_hand
from lanes.audit.diff import Diff
from lanes.audit.green import judge
from lanes.audit.job import Checker, Merged
from lanes.audit.lineage import Lineage
from lanes.audit.mixing import Mix, mix
from lanes.audit.runs import CheckRun
from lanes.audit.sides import Sides
from lanes.audit.standard import Standard
from lanes.audit.verdict import Check
from lanes.formats.brief import Brief
from lanes.formats.report import Claims, Status
from lanes.runners import claims_success
from lanes.workspace.changes import Change
from lanes.workspace.repository import Merge, Repository

__all__ = ["Standard", "Subject"]

# Git wants a name even for a merge that it does not commit.
MERGE = "git -c user.name=trial -c user.email=trial merge -q --no-commit"


@dataclass
class Subject:
    checker: Checker
    standard: Standard
    target_name: str
    target: str
    head: str
    brief: Brief | None = None
    claims: Claims | None = None
    # Why there are no claims, where a report was owed.
    report_problem: str = ""
    # Reuse no earlier run.
    fresh: bool = False
    _runs: dict[tuple[str, str], CheckRun] = field(default_factory=dict, init=False, repr=False)

    @property
    def repository(self) -> Repository:
        return self.checker.recipe.repository

    @property
    def claimed_success(self) -> bool | None:
        """Whether the report says that the work is done and green. None where it does not say."""
        if self.claims is None or "status" in self.claims.problems:
            return None
        if self.claims.status != Status.COMPLETE:
            return False
        return claims_success(self.claims.suite) if self.claims.suite else None

    @cached_property
    def claimed_commit(self) -> str | None:
        claimed = self.claims and self.claims.commit
        if not claimed:
            return None
        if self.head.startswith(claimed):
            return self.head
        # A branch or tag may be named like a commit id.
        found = self.repository.resolve(claimed)
        return found if found and found.startswith(claimed) else None

    @cached_property
    def commit(self) -> str:
        """The reported commit if it is one of the lane's own, and otherwise the lane's head."""
        claimed, contains = self.claimed_commit, self.repository.contains
        if claimed is None or claimed == self.head:
            return self.head
        is_the_lanes = contains(self.head, claimed) and not contains(self.target, claimed)
        return claimed if is_the_lanes else self.head

    @cached_property
    def base(self) -> str:
        return self.repository.merge_base(self.target, self.commit)

    @cached_property
    def diff(self) -> Diff:
        return Diff(self.repository, self.base, self.commit)

    @property
    def changes(self) -> list[Change]:
        return self.diff.changes

    @cached_property
    def sides(self) -> Sides:
        return Sides(self.diff, self.standard, self.checker.recipe.setup)

    @property
    def base_files(self) -> list[str]:
        return self.diff.base_files

    @cached_property
    def suite_row(self) -> Check:
        """Whether the lane's own suite is green, whatever the report says."""
        self.run(self.commit, fresh=True)
        return self.judged("Suite", self.commit, self.base)

    @cached_property
    def lane_run(self) -> CheckRun:
        """After a flaky failure, the second attempt."""
        first = self.run(self.commit, fresh=True)
        return self.checker.latest(first) if self.suite_row.flaky else first

    @cached_property
    def base_run(self) -> CheckRun:
        return self.checker.latest(self.run(self.base))

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self.diff, self.base_run.cases or (), self.lane_run.cases or ())

    def run(self, commit: str, gate: str = "", *, fresh: bool = False) -> CheckRun:
        """The suite, or a gate command. Within one audit, equal trees are run only once."""
        job = (self.tree_of(commit), gate)
        if job not in self._runs:
            command = gate or self.standard.test_command
            fresh = fresh or self.fresh
            self._runs[job] = self._checker.run(commit, command, fresh=fresh, is_suite=not gate)
        return self._runs[job]

    def judged(self, name: str, commit: str, without_lane: str, gate: str = "") -> Check:
        run = self.run(commit, gate)
        row = judge(
            name,
            run,
            lambda: self.checker.latest(self.run(without_lane, gate)),
            self.standard.acknowledged_failures,
            lambda: self._checker.rerun(commit, run),
        )
        return replace(row, command=self.by_hand(commit, gate=gate))

    @cached_property
    def trial_merge(self) -> Merge:
        if self.base == self.target:
            return Merge(self.tree_of(self.commit), ())
        return self.repository.merge(self.target, self.commit)

    @cached_property
    def merged_commit(self) -> str | None:
        """None where merging conflicts, or gives the lane's own tree."""
        merge = self.trial_merge
        if merge.conflicts or merge.tree == self.tree_of(self.commit):
            return None
        return self.repository.make_commit(merge.tree, [self.target, self.commit], "Trial merge")

    def mix(self, product: str, tests: str, paths: Collection[str]) -> Mix:
        return mix(self.diff, product, tests, paths)

    def by_hand(self, commit: str, then: str = "", gate: str = "") -> str:
        if commit not in (self.commit, self.base) and commit == self.merged_commit:
            commit, then = self.target, f"{MERGE} {self.commit[:12]}"
        return run_by_hand(self.checker.recipe, commit, gate or self.standard.test_command, then)

    def missing_claim(self, section: str) -> str:
        assert self.claims
        absent = f"The report has no {section.capitalize()} section."
        return self.claims.problems.get(section, absent)

    @cached_property
    def tree_of(self) -> Callable[[str], str]:
        return cache(self.repository.tree_of)

    @cached_property
    def _checker(self) -> Checker:
        return replace(self.checker, merged=Merged(self.base, self.standard.test_command))
