from django.db import models
from django.utils import timezone

from lanes.models.errand import Errand
from lanes.models.project import Project
from lanes.models.ticket import Ticket


class Consultation(Errand):
    """The person's words to the planner: a goal, or with a ticket, a question about it."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="consultations")
    ticket = models.ForeignKey(Ticket, models.PROTECT, null=True, related_name="questions")
    words = models.TextField()
    answer = models.TextField(default="")
    # What it waits for or, once it has ended, why it came to nothing.
    remark = models.TextField(default="")
    asked_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{'question' if self.ticket_id else 'goal'} {self.pk}"
