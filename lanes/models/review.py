from django.db import models

from lanes.models.audit import Audit
from lanes.models.errand import Errand
from lanes.models.incident import Quarantine
from lanes.models.plan import Plan
from lanes.models.project import Project
from lanes.models.ticket import Ticket


class Reviewer(models.Model):
    """The person's own reviewer, or their settings for a shipped one of the same name."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="reviewers")
    name = models.TextField()
    # Empty for a shipped reviewer that keeps its own.
    knowledge = models.TextField(default="", blank=True)
    # It is called when one of these changes. Empty calls it for every change.
    paths = models.TextField(default="", blank=True)
    is_on = models.BooleanField(default=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_reviewer")]

    def __str__(self) -> str:
        return self.name


class Submission(models.Model):
    """An audited commit, as it goes before the reviewers."""

    audit = models.OneToOneField(Audit, models.PROTECT, primary_key=True)
    tree = models.TextField()
    paths = models.JSONField(default=list)
    # Findings were still open when the rounds ran out.
    is_capped = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"submission {self.pk}"


class Review(Errand):
    """One reviewer's word on one tree, or on one plan."""

    class Kind(models.TextChoices):
        ADVERSARIAL = "adversarial"
        PLAN = "plan"
        SEGMENT = "segment"
        FINAL = "final"

    class Outcome(models.TextChoices):
        PASSED = "passed"
        CHANGES = "changes"
        # The reviewer died, or its answer could not be read or tried.
        MISSING = "missing"

    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="reviews")
    kind = models.TextField(choices=Kind)
    name = models.TextField()
    plan = models.ForeignKey(Plan, models.PROTECT, null=True, related_name="reviews")
    # Set if it judges work that is merged already. It is then no part of the ticket's course.
    quarantine = models.ForeignKey(Quarantine, models.PROTECT, null=True, related_name="reviews")
    commit = models.TextField()
    base = models.TextField(default="")
    tree = models.TextField(default="")

    # As the reviewer wrote it, and the verdict that it claims there.
    answer = models.TextField(default="")
    verdict = models.TextField(default="")
    # A final review's [{"text", "is_met", "evidence"}], and its words for the merge commit.
    criteria = models.JSONField(default=list)
    description = models.TextField(default="")

    # Empty until every finding has been tried.
    outcome = models.TextField(choices=Outcome, default="")
    problem = models.TextField(default="")
    # A missing review that has been asked for again.
    is_replaced = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.name} review"
