"""What Sentinel writes on a forge. Words from agents and issues stay words there."""

import re

from lanes.gate.merges import merge_message, one_line
from lanes.models import Approval, ImportedIssue, PullRequest
from lanes.review.paired import description_of

MOST_DESCRIPTION_CHARS, MOST_CELL_CHARS = 30_000, 300
# It cannot be seen, and a forge no longer knows the word that it is in.
JOINER = "\u2060"
CLOSING_WORD = re.compile(
    r"\b(?=(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|reopen(?:s|ed)?)\W{1,4}"
    r"(?:[\w./-]{0,200}[#!]\d|gh-\d|https?://))(\w)",
    re.IGNORECASE,
)
# What would notify somebody, hide the evidence below it, or load an image.
ACTIVE = re.compile(r"(?<!\w)(@)(?=\w)|(<)(?=[!/?A-Za-z])|(!)(?=\[)")
MARKS = {"passed": "✓", "failed": "✕", "flagged": "!", "unknown": "?"}


def closing_nothing(text: str) -> str:
    return CLOSING_WORD.sub(rf"\1{JOINER}", text)


def inert(text: str) -> str:
    return ACTIVE.sub(rf"\g<0>{JOINER}", closing_nothing(text.replace("\0", "")))


def cell(text: str) -> str:
    return re.sub(r"[\\|`*\[\]]", r"\\\g<0>", inert(one_line(text)[:MOST_CELL_CHARS]))


def title_of(approval: Approval) -> str:
    return closing_nothing(f"{one_line(approval.ticket.title)} ({approval.ticket})")


def commit_message(approval: Approval) -> str:
    return closing_nothing(merge_message(approval, squashed=approval.ticket.project.squash))


def body_of(approval: Approval) -> str:
    ticket = approval.ticket
    issue = ImportedIssue.objects.filter(ticket=ticket).first()
    description = inert((description_of(ticket) or ticket.task)[:MOST_DESCRIPTION_CHARS])
    # In a quotation, a code block that is never closed cannot swallow the table.
    quoted = "\n".join(f"> {line}" for line in description.splitlines())
    parts = [quoted, f"For {issue.url}" if issue else "", "### Evidence", evidence(approval)]
    return "\n\n".join(filter(None, parts))


def closing_comment(pull: PullRequest, approval: Approval) -> str:
    landing, target = approval.landing, approval.ticket.project.target_branch
    merged = f"Merged into {cell(target)} as {landing['commit']}, by {pull.url}."
    tested = "\n".join(f"- {cell(line)}" for line in landing["evidence"])
    return "\n\n".join([merged, evidence(approval), "On the tree that landed:", tested])


def evidence(approval: Approval) -> str:
    audit = approval.audit
    lines = [
        f"{authority(approval)} Sentinel measured this itself, at {audit.commit}.",
        "",
        "| Check | Result | The lane claimed | Sentinel measured |",
        "|---|---|---|---|",
    ]
    for row in audit.rows(*MARKS):
        result = f"{MARKS[row['verdict']]} {row['verdict']}"
        result += ", acknowledged" * (row["name"] in audit.acknowledged)
        cells = (row["name"], result, row["claimed"], row["measured"])
        lines.append(f"| {' | '.join(map(cell, cells))} |")
    return "\n".join(lines)


def authority(approval: Approval) -> str:
    if approval.override:
        return f"**It did not pass, and was approved by override:** “{cell(approval.override)}”"
    if approval.grant:
        return f"Approved under a standing grant: “{cell(approval.grant.words)}”"
    return "Approved by a person."
