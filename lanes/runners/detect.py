"""The setup and test commands to suggest for a project."""

import re
from collections.abc import Sequence
from pathlib import Path

from lanes.runners import node_packages
from lanes.runners.project import Project
from lanes.runners.registry import RUNNERS
from lanes.runners.runner import Commands

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_TEST_TARGET = re.compile(r"^test(?: [\w -]*)?:(?!=)", re.MULTILINE)


def detect_commands(checkout: Path, tracked: Sequence[str]) -> Commands:
    """Reads files and runs nothing. The commands are meant for the root of a fresh checkout."""
    project = Project(checkout, tracked)
    candidates = [
        (runner.source_suffixes, commands)
        for runner in RUNNERS
        if runner.detect and (commands := runner.detect(project))
    ]
    if script := node_packages.plain_test_script(project):
        candidates.append((node_packages.SOURCE_SUFFIXES, script))
    if candidates:
        return max(candidates, key=lambda found: sum(p.endswith(found[0]) for p in tracked))[1]
    if any(_TEST_TARGET.search(project.text(makefile)) for makefile in _MAKEFILES):
        return Commands(test="make test")
    return Commands()
