"""Whether a ticket may be approved without an override. This is derived, never stored."""

from lanes.gate.authority import why_frozen
from lanes.models import State, Ticket
from lanes.review.standing import Standing


def why_not_mergeable(ticket: Ticket, standing: Standing | None = None) -> str:
    audit = ticket.audit
    if ticket.state != State.AT_GATE or audit is None:
        return "It is not at the gate."
    for verdict, wording in (("failed", "Failed"), ("unknown", "Unknown, which is never a pass")):
        if names := [row["name"] for row in audit.rows(verdict)]:
            return f"{wording}: {', '.join(names)}."
    if audit.open_flags:
        return f"Acknowledge first: {', '.join(row['name'] for row in audit.open_flags)}."
    standing = standing or Standing(ticket)
    objection = standing.objection if audit.holds else "Nothing was proved."
    return objection or why_frozen(ticket.project, standing.records)


def lacks_only_acknowledgement(standing: Standing) -> bool:
    audit = standing.ticket.audit
    is_flagged = audit and audit.verdict == "flagged" and audit.open_flags
    return bool(is_flagged) and not standing.objection


def is_mergeable(ticket: Ticket, standing: Standing | None = None) -> bool:
    return not why_not_mergeable(ticket, standing)
