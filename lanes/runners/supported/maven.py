"""Maven with Surefire."""

import re

from lanes.runners.blocks import blocks_at
from lanes.runners.cases import Case, Counts, Outcome
from lanes.runners.ids import TestId
from lanes.runners.junit import Entry, Report
from lanes.runners.project import Project
from lanes.runners.runner import Commands, Runner
from lanes.runners.text import clip, short_lines

_TALLY = re.compile(
    r"Tests run: (\d{1,9}), Failures: (\d{1,9}), Errors: (\d{1,9})(?:, Skipped: (\d{1,9}))?"
)
_COMPILER_ERROR = re.compile(r"^\[ERROR\] (/.{1,500}?\.java):\[\d+,\d+\].*", re.MULTILINE)
# Surefire has no setting for its report folder on the command line, and each module has its own.
_REPORTS = "find . -path '*/surefire-reports/TEST-*.xml'"
_COLLECT = f"mkdir -p {{junit}}; {_REPORTS} -exec mv {{}} {{junit}} \\;"


def detect(project: Project) -> Commands | None:
    if not project.has("pom.xml"):
        return None
    maven = "./mvnw" if project.has("mvnw") else "mvn"
    # A report that was committed, or left by an earlier run, must not count as a result.
    run = f"{_REPORTS} -delete; {maven} -B --fail-at-end test"
    return Commands(test=f"{run}; code=$?; {_COLLECT}; exit $code")


def wrote(report: Report) -> bool:
    return "surefire" in report.root_attributes.get("xsi:noNamespaceSchemaLocation", "")


def read_entry(entry: Entry) -> Case:
    if entry.name in ("", entry.classname, "initializationError"):
        return entry.as_case(entry.classname, load_error=True)
    return entry.as_case(f"{entry.classname}#{entry.name}")


def read_output(output: str) -> list[Case]:
    """Nothing is run, and no report written, once a source file fails to compile."""
    if "COMPILATION ERROR" not in output:
        return []
    errors: dict[str, dict[str, None]] = {}
    for error in _COMPILER_ERROR.finditer(output):
        errors.setdefault(error[1], {})[error[0]] = None
    return [
        Case(path, Outcome.FAILED, clip("\n".join(lines)), True) for path, lines in errors.items()
    ]


def read_tallies(text: str) -> list[Counts]:
    """Each module's total; the lines for single classes only where no total is given."""
    totals: list[Counts] = []
    classes: list[Counts] = []
    for line in short_lines(text):
        if found := _TALLY.search(line):
            run, failures, errors, skipped = (int(number or 0) for number in found.groups())
            counts = Counts(max(0, run - failures - errors - skipped), failures + errors, skipped)
            (classes if "Time elapsed" in line else totals).append(counts)
    return totals or classes


def read_verdicts(text: str) -> dict[str, bool]:
    verdicts = re.findall(r"\bBUILD (SUCCESS|FAILURE)\b", text)
    return {"": verdicts[-1] == "SUCCESS"} if verdicts else {}


def covers(scope: str, case_id: str) -> bool:
    if scope.endswith(".java"):
        return "src/main/" in scope or TestId.parse(case_id).could_be_in(scope)
    return case_id.startswith((f"{scope}#", f"{scope}$"))


def find_definitions(title: str, text: str) -> list[tuple[int, str]]:
    return blocks_at(re.finditer(rf"\b(?:void|fun) `?{re.escape(title)}`? ?\(", text))


RUNNER = Runner(
    name="Maven",
    test_paths=("**/src/test/",),
    config_paths=("pom.xml", ".mvn/", "mvnw", "junit-platform.properties", "testng.xml"),
    source_suffixes=(".java", ".kt"),
    detect=detect,
    wrote=wrote,
    read_entry=read_entry,
    read_output=read_output,
    read_tallies=read_tallies,
    read_verdicts=read_verdicts,
    covers=covers,
    find_definitions=find_definitions,
)
