"""What lanes share: the pause switch, the budget, quotas and files."""

from django.db import models

from lanes.models.project import Project
from lanes.models.ticket import Ticket


class Fleet(models.Model):
    """One row, for all projects."""

    paused = models.BooleanField(default=False)
    daily_dollars = models.FloatField(default=100)
    disk_gigabytes = models.FloatField(default=100)
    # Bytes by part, as last measured.
    disk_use = models.JSONField(default=dict)
    webhook = models.TextField(default="", blank=True)

    def __str__(self) -> str:
        return "the fleet"

    @classmethod
    def load(cls) -> Fleet:
        return cls.objects.first() or cls(pk=1)


class QuotaStop(models.Model):
    account = models.TextField(primary_key=True)
    until = models.DateTimeField()

    def __str__(self) -> str:
        return self.account


class FileLock(models.Model):
    """Held until its ticket is closed, since only then can another lane build on the file."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="locks")
    path = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "path"], name="one_holder")]

    def __str__(self) -> str:
        return self.path
