"""A check that turned out to be broken, and what rested on it."""

from django.db import models
from django.utils import timezone

from lanes.models.approval import Approval
from lanes.models.audit import Audit
from lanes.models.project import Project
from lanes.models.release import Release


class Incident(models.Model):
    """The project's gate is frozen for as long as one is open."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="incidents")
    reason = models.TextField()
    # The fields of each `lanes.gate.suspects.Suspicion` that was quarantined.
    suspicions = models.JSONField(default=list)
    # The person has asked to derive again since the last quarantine, so new results are trusted.
    is_mended = models.BooleanField(default=False)
    frozen_at = models.DateTimeField(default=timezone.now)
    resumed_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["project"], condition=models.Q(resumed_at=None), name="one_freeze"
            )
        ]

    def __str__(self) -> str:
        return f"incident {self.pk}"


class Quarantine(models.Model):
    """A mark beside a result that is not to be trusted. The result itself is left as it was."""

    class State(models.TextChoices):
        HELD = "held"
        DERIVING = "deriving"
        # A merge's checks are in, and its suspect reviewers are at work.
        REVIEWING = "reviewing"
        DERIVED = "derived"

    incident = models.ForeignKey(Incident, models.PROTECT, related_name="quarantines")
    # An audit, with the approval that merged it if one did; or else a release.
    audit = models.ForeignKey(Audit, models.PROTECT, null=True, related_name="quarantines")
    merge = models.ForeignKey(Approval, models.PROTECT, null=True, related_name="quarantines")
    release = models.ForeignKey(Release, models.PROTECT, null=True, related_name="quarantines")
    # The ledger entries that are suspect, and the reviewers who wrote any of them.
    entries = models.JSONField(default=list)
    reviewers = models.JSONField(default=list)
    state = models.TextField(choices=State, default=State.HELD)
    # What was derived again: a merge's rows, or the release that repeats this one.
    checks = models.JSONField(default=list)
    repeat = models.ForeignKey(Release, models.PROTECT, null=True, related_name="+")
    # What its reviewers wait for, in a sentence.
    remark = models.TextField(default="")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return str(self.audit.ticket if self.audit else self.release)
