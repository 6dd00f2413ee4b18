"""The checks that a commit must pass before the target moves to it."""

from dataclasses import replace

from lanes.audit.by_hand import run_by_hand
from lanes.audit.green import judge
from lanes.audit.job import Checker, Merged
from lanes.audit.standard import Standard
from lanes.audit.verdict import Check


def checks_for_landing(
    checker: Checker, standard: Standard, commit: str, target: str, *, fresh: bool = False
) -> list[Check]:
    """The suite and every gate command on exactly this commit's tree, judged against `target`.

    Asking again gives the same answer, flakiness included, unless `fresh`.
    """
    checker = replace(checker, merged=Merged(target, standard.test_command))

    def row(name: str, command: str, is_suite: bool) -> Check:
        run = checker.run(commit, command, fresh=fresh, is_suite=is_suite)
        judged = judge(
            name,
            run,
            lambda: checker.latest(checker.run(target, command, is_suite=is_suite)),
            standard.acknowledged_failures,
            lambda: checker.rerun(commit, run),
        )
        return replace(judged, command=run_by_hand(checker.recipe, commit, command))

    suite = row("Suite", standard.test_command, True)
    return [suite, *(row(name, command, False) for name, command in standard.gates.items())]
