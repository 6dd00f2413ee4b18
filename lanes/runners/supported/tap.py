"""The Test Anything Protocol, which Node's runner, tape, node-tap and bats print."""

import re
from dataclasses import dataclass, field

from lanes.runners.cases import Case, Outcome
from lanes.runners.runner import Runner
from lanes.runners.supported.node import is_script_file
from lanes.runners.text import TITLE_LIMIT, clip

_PLAN = re.compile(r"^(?:TAP version \d+|1\.\.\d+)$", re.MULTILINE)
_POINT = re.compile(r"( *)(ok|not ok)(?: (\d+))?(?: -)?(?: (.*))?")
_DIRECTIVE = re.compile(r"(?:^| )# (skip|todo|time=)", re.IGNORECASE)
_MAX_INDENT = 80


@dataclass
class _Point:
    indent: int
    title: str
    outcome: Outcome
    notes: list[str] = field(default_factory=list)
    children: list[_Point] = field(default_factory=list)


def read_output(output: str) -> list[Case]:
    if not _PLAN.search(output):
        return []
    points: list[_Point] = []
    in_notes = False
    for line in output.split("\n"):
        if in_notes:
            in_notes = line.strip() != "..."
            points[-1].notes += [line] if in_notes else []
        elif points and line == " " * (points[-1].indent + 2) + "---":
            in_notes = True
        elif found := _POINT.fullmatch(line):
            point = _read_point(found)
            # Subtests come before their parent, indented further.
            while points and points[-1].indent > point.indent:
                point.children.append(points.pop())
            point.children.reverse()
            points.append(point)
    return [case for point in points for case in _cases(point, "")]


def _read_point(found: re.Match[str]) -> _Point:
    title, passed = found[4] or found[3] or "", found[2] == "ok"
    outcome = Outcome.PASSED if passed else Outcome.FAILED
    if directive := _DIRECTIVE.search(title):
        title, kind = title[: directive.start()], directive[1].lower()
        if kind == "todo" and not passed:
            outcome = Outcome.XFAILED
        elif kind != "time=" and passed:
            outcome = Outcome.SKIPPED
    title = re.sub(r"\\([#\\])", r"\1", title.strip())
    return _Point(min(len(found[1]), _MAX_INDENT), title or "(unnamed)", outcome)


def _cases(point: _Point, parents: str) -> list[Case]:
    case_id = parents + point.title
    inner = [
        case for child in point.children for case in _cases(child, f"{case_id[:TITLE_LIMIT]} > ")
    ]
    if point.outcome != Outcome.FAILED:
        return inner or [Case(case_id, point.outcome)]
    if any(case.outcome == Outcome.FAILED for case in inner):
        return inner
    detail = clip("\n".join(point.notes))
    return [*inner, Case(case_id, Outcome.FAILED, detail, not inner and is_script_file(case_id))]


RUNNER = Runner(name="TAP", test_paths=("*.bats",), read_output=read_output)
