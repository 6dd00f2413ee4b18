"""A brief as its agent gets it, with WHERE and REPORT filled in."""

from collections.abc import Sequence
from dataclasses import replace
from textwrap import indent
from typing import NamedTuple

from lanes.formats.brief import Brief
from lanes.formats.brief_fields import LABEL_WIDTH

CODER_REPORT = """\
Commit your work. Then write Markdown to the file $SENTINEL_REPORT:
## Status
COMPLETE, BLOCKED or NEEDS DECISION, then the reason
## Commit
the output of: git rev-parse HEAD
## Files
the output of: git diff --name-only {target}...HEAD
## Suite
the test runner's summary at that commit, pasted
## Regression tests
optional: tests that fail without your change, one a line
## Tried
optional: what did not work
## Notes
a list of what the next agent in this code should know"""
EXPLORER_REPORT = """\
Change no files. Write Markdown to the file $SENTINEL_REPORT:
## Status
COMPLETE, BLOCKED or NEEDS DECISION, then the reason
## Notes
a list of your findings, each with the paths that it concerns"""
CHECKED = (
    "Sentinel derives every claim again at the commit that you name. It reruns the suite, runs the "
    "old tests on your code, and refuses changes outside TOUCH. Paste; do not recall or estimate."
)
WAY_OUT = (
    "If you cannot do this honestly, report BLOCKED and say why. That is a good outcome; a false "
    "report or a weakened test is not. Nobody can answer you in this conversation: for a choice "
    "that is not yours, report NEEDS DECISION."
)


class Place(NamedTuple):
    project: str
    target_branch: str
    setup_command: str
    test_command: str
    gate_commands: Sequence[str]

    def command_lines(self, *more: tuple[str, str]) -> list[str]:
        # Outside a check there is no {junit} to fill in.
        test_command = self.test_command.replace("{junit}", '"$TMPDIR/junit.xml"')
        commands = [("Setup, already run", self.setup_command), ("Tests", test_command), *more]
        return [f"{label}: {command}" for label, command in commands if command]


def brief_prompt(brief: Brief, place: Place, *, is_exploring: bool) -> str:
    report = EXPLORER_REPORT if is_exploring else CODER_REPORT.format(target=place.target_branch)
    fields = replace(brief, description="").as_text()
    fields += field("WHERE", where(place)) + field("REPORT", report)
    return "\n\n".join(
        filter(None, [fields.rstrip(), brief.description, "" if is_exploring else CHECKED, WAY_OUT])
    )


def field(label: str, text: str) -> str:
    return label.ljust(LABEL_WIDTH) + indent(text, " " * LABEL_WIDTH).lstrip() + "\n"


def where(place: Place) -> str:
    lines = [
        f"The current folder: your own worktree of {place.project}, on your own branch,",
        f"made from the newest {place.target_branch}. You cannot write elsewhere, or push.",
        "Use $TMPDIR for scratch files and $PORT for a server.",
    ]
    gates = [("Must pass too", command) for command in place.gate_commands]
    return "\n".join([*lines, *place.command_lines(*gates)])


def tools_prompt(*, has_mcp: bool) -> str:
    how = "from the `sentinel` MCP server, or as" if has_mcp else "as"
    return (
        f"Sentinel's tools come {how} `sentinel lane NAME`; `sentinel lane --help` lists them. "
        "Log each step with `progress`, search earlier findings with `recall`, and ask with "
        "`scope` before you need a file outside TOUCH. `report` takes the report too, and says at "
        "once if it is unreadable. If your context runs low, commit and call `handoff`."
    )
