from django.db import models

from lanes.models.errand import Errand
from lanes.models.review import Review


class Finding(Errand):
    """A reviewer's objection, which is a claim until it is tried. Its run is its verifier's."""

    class Status(models.TextChoices):
        UNTRIED = "untried", "being tried"
        VERIFYING = "verifying", "being verified"
        CONFIRMED = "confirmed", "confirmed"
        REFUTED = "refuted", "refuted"
        INTENDED = "intended", "not a defect"
        INCONCLUSIVE = "inconclusive", "fails on the base too"
        UNSUPPORTED = "unsupported", "no reproduction"
        UNKNOWN = "unknown", "could not be tried"

    class Ruling(models.TextChoices):
        UPHELD = "upheld"
        DISMISSED = "dismissed"
        # For an upheld finding that no command can show to be fixed.
        RESOLVED = "resolved"

    review = models.ForeignKey(Review, models.PROTECT, related_name="findings")
    path = models.TextField(default="")
    line = models.PositiveIntegerField(null=True)
    problem = models.TextField()
    fix = models.TextField(default="")
    reproduction = models.TextField(default="")

    status = models.TextField(choices=Status, default=Status.UNTRIED)
    # The verifier's reasons, or why it could not be tried.
    reason = models.TextField(default="")
    # {"lane" | "base" | "since": {"run", "summary", "failed"}}
    trials = models.JSONField(default=dict)
    # The last tree that the reproduction ran on, and whether it had come to pass there.
    tried_on = models.TextField(default="")
    is_fixed = models.BooleanField(default=False)

    dispute = models.TextField(default="")
    ruling = models.TextField(choices=Ruling, default="")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"F-{self.pk}"

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path

    @property
    def is_pending(self) -> bool:
        return self.status in (self.Status.UNTRIED, self.Status.VERIFYING)

    @property
    def went_untried(self) -> bool:
        return self.status == self.Status.UNKNOWN and not self.ruling

    @property
    def reproduces(self) -> bool:
        return bool(self.trials.get("lane", {}).get("failed"))

    @property
    def stands(self) -> bool:
        """The person's ruling outweighs the trial, either way."""
        if self.ruling:
            return self.ruling == self.Ruling.UPHELD
        return self.status == self.Status.CONFIRMED

    @property
    def is_accounted_for(self) -> bool:
        """Its reproduction is run on every commit, or the person has dismissed it."""
        return (self.stands and self.reproduces) or self.ruling == self.Ruling.DISMISSED

    @property
    def blocks(self) -> bool:
        return self.stands and not self.is_fixed

    @property
    def is_disputed(self) -> bool:
        return bool(self.dispute) and not self.ruling and self.blocks

    @property
    def label(self) -> str:
        if self.stands and self.is_fixed:
            return "fixed"
        said = self.ruling or self.get_status_display()
        return f"{said}, disputed" if self.is_disputed else said

    @property
    def look(self) -> tuple[str, str]:
        if self.blocks:
            return ("flagged", "warn") if self.is_disputed else ("failed", "bad")
        if self.stands or self.ruling == self.Ruling.RESOLVED:
            return "passed", "good"
        return ("running", "accent") if self.is_pending else ("rejected", "plain")
