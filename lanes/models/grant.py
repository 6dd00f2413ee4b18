from django.db import models
from django.utils import timezone

from lanes.models.project import Project


class Grant(models.Model):
    """The person's standing permission to merge small lanes that passed everything."""

    class State(models.TextChoices):
        ACTIVE = "active"
        SUSPENDED = "suspended"
        REVOKED = "revoked"

    project = models.ForeignKey(Project, models.PROTECT, related_name="grants")
    # Cited with each merge. Only the limits below decide what it covers.
    words = models.TextField()
    paths = models.TextField()
    max_files = models.PositiveIntegerField()
    max_lines = models.PositiveIntegerField()
    state = models.TextField(choices=State, default=State.ACTIVE)
    # The project's escapes when it was given or renewed. One more suspends it.
    escapes_seen = models.PositiveIntegerField(default=0)
    given_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"grant {self.pk}"
