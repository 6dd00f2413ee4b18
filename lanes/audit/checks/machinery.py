"""Changes to what runs or judges the tests, which a person should acknowledge."""

import re
from collections.abc import Iterator

from lanes.audit.diff import Diff
from lanes.audit.manifests.settings import DECLARATION, FOR_GATES
from lanes.audit.paths import SNAPSHOTS, Paths
from lanes.audit.subject import Subject
from lanes.audit.verdict import Check, Verdict, listing, some_of
from lanes.workspace.changes import Change

EXPECTED_OUTPUT = Paths([*SNAPSHOTS.patterns, "snapshots/"])
ALWAYS = Paths("build.rs codecov.y*ml .codecov.y*ml tarpaulin.toml .testcoverage.y*ml")
GATE_CONFIG = Paths("""
    ruff.toml .ruff.toml mypy.ini .mypy.ini .flake8 .pylintrc pylintrc pyrightconfig.json
    .importlinter eslint.config.* .eslintrc* .eslintignore biome.json* .prettierrc* .prettierignore
    tsconfig*.json .golangci.* clippy.toml .clippy.toml rustfmt.toml checkstyle*.xml
""")
TEST_MAIN = re.compile(r"^func TestMain\((\w+) .*?^\}|^func TestMain\(.*?$", re.M | re.S)


def check(subject: Subject) -> Iterator[Check]:
    has_gates = bool(subject.standard.gate_commands)
    found: dict[str, str] = {}
    for path, keys in subject.sides.machinery.items():
        keys = [key for key in keys if not DECLARATION.fullmatch(key)]
        if keys := [key for key in keys if has_gates or not FOR_GATES.match(key)]:
            found[path] = some_of(keys)
    for change in subject.changes:
        if why := objection(subject.diff, change, has_gates):
            found.setdefault(change.path, why)
    items = [f"{path} ({why})" if why else path for path, why in found.items()]
    command = subject.diff.command(found)
    yield listing("Test machinery", Verdict.FLAGGED, items, "unchanged", command)


def objection(diff: Diff, change: Change, has_gates: bool) -> str:
    if change.path in ALWAYS:
        return "runs with the build or judges coverage"
    if has_gates and (change.path in GATE_CONFIG or change.old_path in GATE_CONFIG):
        return "configures a gate command"
    if change.old_path in EXPECTED_OUTPUT and diff.edit(change).removed:
        return "changes an existing snapshot"
    main = change.path.endswith("_test.go") and TEST_MAIN.search(diff.after(change))
    if main and main[0] not in diff.before(change) and not passes_result_on(main[0]):
        return "TestMain does not plainly exit with the tests' result"
    return ""


def passes_result_on(main: str) -> bool:
    if re.search(r"VerifyTestMain\(|testscript\.Main\(", main):
        return True
    results = re.findall(r"(\w+) :?= \w+\.Run\(\)", main)
    kept = [name for name in results if len(re.findall(rf"\b{name} [:&*-]?= ", main)) == 1]
    exits = re.findall(r"os\.Exit\((.*)\)", main)
    is_true = re.compile("|".join([r"\w+\.Run\(\)", r"\w+\(m\)", r"[1-9]\d*", *kept]))
    uses_tests = bool(re.search(r"\.Run\(\)|\(m\)", main))
    return uses_tests and all(map(is_true.fullmatch, exits)) and '"test.' not in main
