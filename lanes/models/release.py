"""Anything paid or irreversible: the person's named commands, and each use of one."""

from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from lanes.models.project import Project
from lanes.models.ticket import Ticket
from ledger.actors import Actor, Refusal
from ledger.chain import record

if TYPE_CHECKING:
    from lanes.workspace.supervised import Supervised


class Purpose(models.TextChoices):
    PUSH = "push", "Push"
    DEPLOY = "deploy", "Deploy"
    EVALUATION = "evaluation", "Evaluation"
    OTHER = "other", "Tag, release or other"
    # The project's verify command, which Sentinel starts by itself.
    VERIFY = "verify", "Verify"


class Action(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="actions")
    name = models.TextField()
    purpose = models.TextField(choices=Purpose)
    # A shell script, or for an evaluation one "Name: command" a line.
    command = models.TextField()
    # The variables of Sentinel's own environment that an evaluation's sandbox is given.
    keys = models.TextField(default="", blank=True)
    minutes = models.PositiveIntegerField(default=60)
    # An approval is for the version that was shown.
    version = models.PositiveIntegerField(default=1)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_action")]

    def __str__(self) -> str:
        return self.name


class Release(models.Model):
    """One action on one commit. It is approved at most once."""

    class State(models.TextChoices):
        PROPOSED = "proposed", "Proposed"
        APPROVED = "approved", "Approved"
        RUNNING = "running", "Running"
        DONE = "done", "Succeeded"
        FAILED = "failed", "Failed"
        UNKNOWN = "unknown", "Unknown"
        DECLINED = "declined", "Declined"

    project = models.ForeignKey(Project, models.PROTECT, related_name="releases")
    ticket = models.ForeignKey(Ticket, models.PROTECT, null=True, related_name="releases")
    action = models.ForeignKey(Action, models.SET_NULL, null=True, related_name="releases")
    name = models.TextField()
    purpose = models.TextField(choices=Purpose)
    proposer = models.TextField()
    reason = models.TextField(default="")
    # Empty in a ticket's proposal, which follows the ticket until it is approved.
    commit = models.TextField(default="")
    # Copied from the action on approval. The steps are [name, command] pairs.
    steps = models.JSONField(default=list)
    keys = models.TextField(default="")
    minutes = models.PositiveIntegerField(default=60)

    state = models.TextField(choices=State, default=State.PROPOSED)
    remark = models.TextField(default="")
    # The person has seen that it failed, or a later verification has taken its place.
    is_dismissed = models.BooleanField(default=False)
    has_checkout = models.BooleanField(default=False)
    changed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["state", "is_dismissed"])]

    def __str__(self) -> str:
        return f"{self.name} of {self.commit[:7] or self.ticket}"

    def get_absolute_url(self) -> str:
        return reverse("release", args=[self.pk])

    @property
    def is_sandboxed(self) -> bool:
        return self.purpose in (Purpose.EVALUATION, Purpose.VERIFY)

    @property
    def was_only_seen(self) -> bool:
        """A push that was made outside the gate."""
        return self.state == self.State.DONE and not self.steps

    @property
    def root(self) -> Path:
        return Path(settings.SENTINEL_HOME.lanes, f"release-{self.pk}")

    @property
    def look(self) -> tuple[str, str]:
        return LOOKS[self.state]

    def expect(self, *states: State) -> None:
        self.refresh_from_db()
        if self.state not in states:
            raise Refusal(f"{self} is now “{self.get_state_display()}”, so nothing was done.")

    def move(self, state: State, remark: str = "") -> None:
        self.state, self.remark, self.changed_at = state, remark, timezone.now()
        self.save()

    def record(self, actor: Actor, summary: str, body: str = "", **data: object) -> None:
        record(
            actor,
            "action",
            summary,
            body,
            project_id=self.project_id,
            ticket_id=self.ticket_id,
            commit=self.commit,
            release=self.pk,
            name=self.name,
            release_state=self.state,
            **data,
        )


LOOKS: dict[str, tuple[str, str]] = {
    Release.State.PROPOSED: ("sentinel", "accent"),
    Release.State.APPROVED: ("waiting", "plain"),
    Release.State.RUNNING: ("running", "accent"),
    Release.State.DONE: ("passed", "good"),
    Release.State.FAILED: ("failed", "bad"),
    Release.State.UNKNOWN: ("unknown", "warn"),
    Release.State.DECLINED: ("rejected", "plain"),
}


class Attempt(models.Model):
    """One start of one step. The row is written first, so that no crash can hide a start."""

    class Outcome(models.TextChoices):
        PASSED = "passed"
        FAILED = "failed"
        UNKNOWN = "unknown"
        OUT_OF_QUOTA = "paused", "out of quota"

    release = models.ForeignKey(Release, models.PROTECT, related_name="attempts")
    step = models.PositiveIntegerField()
    # Empty until it has ended.
    outcome = models.TextField(choices=Outcome, default="")
    remark = models.TextField(default="")
    last_lines = models.TextField(default="")
    dollars = models.FloatField(default=0)
    # An evaluation's share of the lanes' budget and quota.
    run = models.ForeignKey("Run", models.PROTECT, null=True, related_name="+")
    started_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"attempt-{self.pk}"

    @property
    def files(self) -> Supervised:
        from lanes.workspace.supervised import Supervised

        return Supervised(settings.SENTINEL_HOME.state / "runs" / str(self))

    @property
    def cost_file(self) -> Path:
        return self.release.root / f"cost-{self.pk}"
