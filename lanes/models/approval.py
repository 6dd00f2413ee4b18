from django.db import models
from django.utils import timezone

from lanes.models.audit import Audit
from lanes.models.grant import Grant
from lanes.models.release import Release
from lanes.models.ticket import Ticket


class Approval(models.Model):
    """Authority to merge the one commit of one audit, once."""

    class Outcome(models.TextChoices):
        WAITING = "waiting"
        USED = "used"
        VOID = "void"

    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="approvals")
    audit = models.ForeignKey(Audit, models.PROTECT, related_name="approvals")
    # The person's reason for merging what did not pass. Empty for a genuine pass.
    override = models.TextField(default="")
    # Set where the person gave it beforehand, as a standing permission.
    grant = models.ForeignKey(Grant, models.PROTECT, null=True, related_name="approvals")
    outcome = models.TextField(choices=Outcome, default=Outcome.WAITING)
    # The tested commit that the target is being moved to, noted first in case of a crash.
    landing = models.JSONField(default=dict)
    given_at = models.DateTimeField(default=timezone.now)

    # What became of the merge.
    landed_at = models.DateTimeField(null=True)
    # The text of a git note that could not be written yet.
    owed_note = models.TextField(default="")
    pushed = models.ForeignKey(Release, models.PROTECT, null=True, related_name="+")
    deployed = models.ForeignKey(Release, models.PROTECT, null=True, related_name="+")
    verified = models.ForeignKey(Release, models.PROTECT, null=True, related_name="+")
    revert = models.ForeignKey(Ticket, models.PROTECT, null=True, related_name="reverted")

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["id"], condition=~models.Q(owed_note=""), name="owed_notes")
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["ticket"], condition=models.Q(outcome="waiting"), name="one_approval_waits"
            )
        ]

    def __str__(self) -> str:
        return f"approval {self.pk}"
