from django.db import models

from lanes.models.ticket import Ticket


class Plan(models.Model):
    """What a coder in the paired process means to do. The agreed one is the contract."""

    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="plans")
    text = models.TextField()
    # [{"title", "files", "done"}]. Empty if the plan could not be read.
    segments = models.JSONField(default=list)
    objections = models.TextField(default="")
    agreed_by = models.TextField(default="")
    # One {"commit", "by"} for each segment that is approved, in order.
    approvals = models.JSONField(default=list)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"plan {self.pk}"
