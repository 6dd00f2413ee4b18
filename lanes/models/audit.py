from typing import Any

from django.db import models
from django.utils import timezone

from lanes.models.report import Report
from lanes.models.ticket import Ticket

Row = dict[str, Any]


class Audit(models.Model):
    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="audits")
    report = models.ForeignKey(Report, models.PROTECT, null=True, related_name="audits")
    head = models.TextField()
    # The commit that is judged, the target at the time, and where the two part.
    commit = models.TextField(default="")
    target = models.TextField(default="")
    base = models.TextField(default="")
    # Reuse no earlier run.
    fresh = models.BooleanField(default=False)
    # The fields of each `lanes.audit.verdict.Check`, added as they come.
    checks = models.JSONField(default=list)
    # Empty until the last check is in.
    verdict = models.TextField(default="")
    # The names of the flagged checks that the person has acknowledged.
    acknowledged = models.JSONField(default=list)
    started_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"audit {self.pk}"

    def rows(self, *verdicts: str) -> list[Row]:
        return [row for row in self.checks if row["verdict"] in verdicts]

    @property
    def open_flags(self) -> list[Row]:
        return [row for row in self.rows("flagged") if row["name"] not in self.acknowledged]

    @property
    def holds(self) -> bool:
        return self.verdict in ("passed", "flagged") and not self.open_flags
