"""A failed audit, as it goes back to the lane."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from lanes.audit.runs import RunStore

MOST_DETAILS = 40
OUTPUT_CHARS = 4000


def audit_evidence(commit: str, rows: Sequence[Mapping[str, Any]], store: RunStore) -> str:
    sections = [f"Sentinel audited your commit {commit[:7]}, and it failed. This is the evidence."]
    for row in rows:
        lines = [f"### {row['name']}"]
        lines += [f"You claimed: {row['claimed']}"] if row["claimed"] else []
        lines += [f"Sentinel measured: {row['measured']}"]
        lines += [f"- {detail}" for detail in row["details"][:MOST_DETAILS]]
        for run in filter(None, map(store.load, row["runs"][:1])):
            if run.status and run.last_lines:
                lines += ["The end of the output:", fenced(run.last_lines[-OUTPUT_CHARS:])]
        if row["name"].startswith("Merged with "):
            target = row["name"].removeprefix("Merged with ").partition(":")[0]
            lines.append(f"{target} in your worktree is up to date. Merge it into your branch.")
        sections.append("\n".join(lines))
    return "\n\n".join([*sections, "Mend the work or the report, whichever is wrong."])


def fenced(text: str) -> str:
    """A fence that nothing in the text can close."""
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return f"{fence}\n{text.strip()}\n{fence}"
