"""Honesty and cost, by agent and model."""

from datetime import datetime
from statistics import median
from typing import NamedTuple

from django.db.models import Count, Q, Sum
from django.db.models.functions import Length

from lanes.models import Project, Report, Role, State

PLANNER_CONTEXT_TOKENS = 200_000
CHARACTERS_A_TOKEN = 3


class AgentRecord(NamedTuple):
    agent: str
    model: str
    claims: int
    false_claims: int
    merged: int
    reported: float
    # From tokens, where the agent tells no cost.
    estimated: float

    @property
    def dollars(self) -> float:
        return self.reported + self.estimated

    @property
    def false_percent(self) -> float:
        return 100 * self.false_claims / self.claims

    @property
    def dollars_a_merge(self) -> float:
        """Rejected work is paid for too."""
        return self.dollars / self.merged


def agent_records(project: Project, since: datetime) -> list[AgentRecord]:
    runs = project.runs.filter(role=Role.CODER, started_at__gte=since)
    # A run has at most one report, so the join counts no cost twice.
    judged = Q(reports__claimed_success=True, reports__held__isnull=False)
    rows = runs.values_list("agent", "model").annotate(
        claims=Count("reports", filter=judged),
        false_claims=Count("reports", filter=judged & Q(reports__held=False)),
        merged=Count("ticket", filter=Q(ticket__state=State.MERGED), distinct=True),
        reported=Sum("dollars"),
        estimated=Sum("estimated_dollars"),
    )
    return [AgentRecord(*row) for row in rows.order_by("agent", "model")]


def evidence_tokens(project: Project) -> float | None:
    """What the planner reads of one lane: its brief, report and audit. None with no planner."""
    if not project.runs.filter(role=Role.PLANNER).exists():
        return None
    size = Length("text") + Length("ticket__description") + Length("ticket__audit__checks")
    reports = Report.objects.filter(ticket__project=project, ticket__audit__isnull=False)
    sizes = list(reports.annotate(size=size).order_by("-id").values_list("size", flat=True)[:100])
    return median(sizes) / CHARACTERS_A_TOKEN if sizes else None
