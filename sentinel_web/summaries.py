"""Tickets as scripts and assistants read them."""

from django.db.models import QuerySet

from lanes.gate.readiness import is_mergeable
from lanes.models import State, Ticket
from lanes.review.standing import standings
from sentinel_web.address import public_url

FIELDS = ("id", "state", "branch", "head", "task", "ending", "remark", "merge_commit")


def ticket_summaries(tickets: QuerySet[Ticket]) -> list[dict[str, object]]:
    at_gate = tickets.filter(state=State.AT_GATE).select_related("audit", "project")
    mergeable = {one.ticket.pk for one in standings(at_gate) if is_mergeable(one.ticket, one)}
    rows = tickets.order_by("id").values(
        *FIELDS, "audit__commit", "audit__verdict", "project__name"
    )
    root = public_url("")
    return [
        {
            "id": f"T-{row['id']}",
            "state": row["state"],
            "url": f"{root}T-{row['id']}",
            "branch": row["branch"] or None,
            "commit": row["audit__commit"] or row["head"] or None,
            "verdict": row["audit__verdict"] or None,
            "mergeable": row["id"] in mergeable and row["state"] == State.AT_GATE,
            "project": row["project__name"],
            "title": row["task"].partition("\n")[0],
            "ending": row["ending"] or None,
            "remark": row["remark"],
            "merge_commit": row["merge_commit"] or None,
        }
        for row in rows
    ]
