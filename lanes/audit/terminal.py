"""An audit as text for a terminal or a CI log. Nothing that a lane wrote can act as a command."""

import re
import shlex
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from lanes.audit.runs import RunStore
from lanes.audit.verdict import OBJECTIONS, Check, Verdict, count, worst

MARKS = {
    Verdict.FAILED: ("✕", "31"),
    Verdict.UNKNOWN: ("?", "35"),
    Verdict.FLAGGED: ("!", "33"),
    Verdict.PASSED: ("✓", "32"),
    Verdict.NOT_APPLICABLE: ("–", "2"),
}
# Where the output cannot hold the marks, each would otherwise turn into the one for unknown.
PLAIN_MARKS = str.maketrans("✕✓–│…", "x+-|~")
ALWAYS_EXPLAINED = ("Regression tests", "Prose")
OPTIONS = {"variables": "--env", "allowed_paths": "--allow", "copied_files": "--copy"}
NAME, CLAIMED, NARROWEST = 18, 26, 80
MOST_DETAILS, MOST_LINES = 10, 12
# CI services take orders from log lines: `::error`, `##[group]`, `##vso[…]`, `##teamcity[…]`.
CI_ORDER = re.compile(r"(?<=#)(?=#\w*\[)|(?<!\S):(?=:)")


def inert(text: str) -> str:
    """Control characters, and those that reorder or hide text, are spelled out."""
    text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text.expandtabs(4))
    return CI_ORDER.sub(lambda found: f"{found[0]}\\", text)


def encodable(text: str, encoding: str) -> str:
    if not encoding.lower().startswith("utf"):
        text = text.translate(PLAIN_MARKS)
    return text.encode(encoding, "backslashreplace").decode(encoding)


@dataclass(frozen=True)
class Printer:
    store: RunStore
    width: int
    colour: bool
    verbose: bool

    def heading(self) -> str:
        return self.paint(
            "2", f"{'':<{NAME + 3}}{'The lane claimed':<{CLAIMED + 2}}Sentinel measured"
        )

    def row(self, check: Check) -> str:
        mark, colour = MARKS[check.verdict]
        rest = max(self.width, NARROWEST) - NAME - CLAIMED - 5
        cells = [(check.name, NAME), (check.claimed, CLAIMED), (check.measured, rest)]
        columns = [
            textwrap.wrap(
                inert(text[:2000]), width, max_lines=6, placeholder=" …", break_on_hyphens=False
            )
            for text, width in cells
        ]
        lines = [
            f"{name:<{NAME}} {claimed:<{CLAIMED}}  {measured}".rstrip()
            for name, claimed, measured in zip_longest(*columns, fillvalue="")
        ]
        return f"{self.paint(colour, mark)} " + "\n  ".join(map(inert, lines))

    def ending(self, checks: Sequence[Check]) -> Iterator[str]:
        for check in checks:
            if self.verbose or check.verdict in OBJECTIONS or check.name in ALWAYS_EXPLAINED:
                colour = MARKS[check.verdict][1]
                state = check.verdict.replace("_", " ") if check.name != "Prose" else "unverified"
                yield f"\n{self.paint(colour, f'{inert(check.name)}: {state}')}"
                yield from (f"  {inert(line)}" for line in self.evidence(check))
        verdict, tally = worst(c.verdict for c in checks), Counter(c.verdict for c in checks)
        parts = [f"{tally[each]} {each}" for each in (*OBJECTIONS, Verdict.PASSED) if tally[each]]
        yield f"\n{self.paint('1;' + MARKS[verdict][1], verdict.upper())}  {', '.join(parts)}"

    def evidence(self, check: Check) -> Iterator[str]:
        details = check.details or [check.measured]
        shown = details if self.verbose else details[:MOST_DETAILS]
        for detail in shown:
            yield from self.quoted(detail)
        if len(details) > len(shown):
            yield f"and {len(details) - len(shown):,} more; --verbose shows all"
        for exhibit in check.exhibits if self.verbose else check.exhibits[:3]:
            yield f"{exhibit.path}:"
            yield from self.quoted(exhibit.code)
        for hint in check.hints:
            option = (
                f" Try {OPTIONS[hint.setting]} {shlex.quote(hint.line)}"
                if hint.setting in OPTIONS
                else ""
            )
            yield f"Hint: {hint.cause}{option}"
        if check.command:
            first, *rest = check.command.split("\n")
            # With line ends in it, a command could not be shown both safely and ready to paste.
            yield f"See it: {first}" if not rest else "See it: the command is in the --json output"
        if check.runs and check.verdict in OBJECTIONS:
            yield f"Output: {', '.join(str(self.store.files(run).folder) for run in check.runs)}"

    def quoted(self, text: str) -> Iterator[str]:
        lines = text.splitlines()
        if len(lines) > MOST_LINES and not self.verbose:
            left_out = f"… {count(len(lines) - MOST_LINES, 'line')} left out"
            lines = [*lines[:4], left_out, *lines[4 - MOST_LINES :]]
        yield from (f"│ {line if self.verbose else line[:500]}" for line in lines)

    def paint(self, colour: str, text: str) -> str:
        return f"\x1b[{colour}m{text}\x1b[0m" if self.colour else text
