"""`go test`, read from its `-v` or `-json` output."""

import json
import re
from collections import defaultdict

from lanes.runners.blocks import blocks_at
from lanes.runners.cases import Case, Outcome
from lanes.runners.project import Project
from lanes.runners.runner import Commands, Runner
from lanes.runners.text import TITLE_LIMIT, clip, short_lines

# Not anchored, since a test may print something with no line end just before.
_FOCUS = re.compile(r"=== (RUN|CONT|NAME|PAUSE) +(\S+)$")
_RESULT = re.compile(r"--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$")
_PACKAGE = re.compile(r"(ok|FAIL)\s+(\S+)(?:\s+([\d.]+s|\(cached\)|\[[a-z ]+\]).*)?")
_OUTCOMES = {"PASS": Outcome.PASSED, "FAIL": Outcome.FAILED, "SKIP": Outcome.SKIPPED}


def detect(project: Project) -> Commands | None:
    if not project.has("go.mod"):
        return None
    # Without -count, Go replays a cached result.
    return Commands(test="go test -v -count=1 ./...")


def read_output(output: str) -> list[Case]:
    lines = _as_verbose(output)
    is_verbose = any(line.startswith("=== RUN") for line in lines)
    if not is_verbose and any(line.startswith(("ok  \t", "--- FAIL")) for line in lines):
        return []
    cases: list[Case] = []
    outcomes: dict[str, Outcome] = {}
    printed: defaultdict[str, list[str]] = defaultdict(list)
    compiler_messages = clip("\n".join(line for line in lines if re.match(r"\S+\.go:\d", line)))
    current = ""
    for line in lines:
        if focus := _FOCUS.search(line):
            current = focus[2]
            # A test that never reports was cut short by a panic or the time limit.
            outcomes.setdefault(current, Outcome.FAILED)
        elif result := _RESULT.search(line):
            current = result[2]
            outcomes[current] = _OUTCOMES[result[1]]
        elif "\t" in line[:5] and (package := _PACKAGE.fullmatch(line)):
            name = package[2][:TITLE_LIMIT]
            for test, outcome in outcomes.items():
                detail = clip("\n".join(printed[test])) if outcome == Outcome.FAILED else ""
                cases.append(Case(f"{name}.{test}", outcome, detail))
            if package[1] == "FAIL" and Outcome.FAILED not in outcomes.values():
                unbuilt = line.endswith("failed]")
                detail = compiler_messages if unbuilt else clip("\n".join(printed[current]))
                cases.append(Case(name, Outcome.FAILED, detail, load_error=not outcomes))
            outcomes, printed, current = {}, defaultdict(list), ""
        else:
            printed[current].append(line)
    return cases


def _as_verbose(output: str) -> list[str]:
    """`-json` wraps the lines of `-v`, with those of several packages interleaved."""
    by_package: defaultdict[str, list[str]] = defaultdict(list)
    for line in output.split("\n"):
        package, text = "", line + "\n"
        if line.startswith("{") and '"Action":' in line:
            try:
                event = json.loads(line)
                package, text = str(event.get("Package", "")), str(event.get("Output", ""))
            except ValueError, RecursionError:
                pass
        by_package[package].append(text)
    return "".join("".join(texts) for texts in by_package.values()).split("\n")


def read_verdicts(text: str) -> dict[str, bool]:
    """Go prints no totals, only `ok` or `FAIL` for each package."""
    verdicts: dict[str, bool] = {}
    for line in short_lines("\n".join(_as_verbose(text))):
        package = _PACKAGE.fullmatch(line)
        if package and (package[3] or "/" in package[2]):
            verdicts[package[2]] = package[1] == "ok"
        elif line in ("PASS", "FAIL") or line.startswith("--- FAIL: "):
            verdicts[""] = verdicts.get("", True) and line == "PASS"
    return verdicts


def find_definitions(title: str, text: str) -> list[tuple[int, str]]:
    return blocks_at(re.finditer(rf"\bfunc {re.escape(title)}\(", text))


RUNNER = Runner(
    name="go test",
    test_paths=("*_test.go", "testdata/"),
    config_paths=("go.mod", "go.work"),
    source_suffixes=(".go",),
    detect=detect,
    read_output=read_output,
    read_verdicts=read_verdicts,
    find_definitions=find_definitions,
)
