from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models
from django.utils import timezone

from lanes.models.project import LANE_ROLES, Project, Role
from lanes.models.ticket import Ticket
from ledger.actors import Actor

if TYPE_CHECKING:
    from lanes.workspace.supervised import Supervised

# A review of merged work, and its verifiers, go their own way if the ticket is reopened.
IN_ITS_TICKETS_COURSE = models.Q(review__quarantine=None, finding__review__quarantine=None)


class Ending(models.TextChoices):
    COMPLETE = "complete", "Complete"
    BLOCKED = "blocked", "Blocked"
    NEEDS_DECISION = "needs_decision", "Needs a decision"
    CAP_REACHED = "cap_reached", "Cap reached"
    STALLED = "stalled", "Stalled"
    OUT_OF_QUOTA = "out_of_quota", "Out of quota"
    CRASHED = "crashed", "Crashed"
    STOPPED = "stopped", "Stopped"
    SETUP_FAILED = "setup_failed", "Setup failed"
    INTERNAL_ERROR = "internal_error", "Internal error"
    HANDED_OFF = "handed_off", "Handed off"
    # Cut short by a message, a pause or a sleep. It goes on by itself.
    INTERRUPTED = "interrupted", "Interrupted"


class Run(models.Model):
    """One agent process. Its transcript is a file, in `files`."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="runs")
    ticket = models.ForeignKey(Ticket, models.PROTECT, null=True, related_name="runs")
    role = models.TextField(choices=[*Role.choices, ("evaluation", "Evaluation")])
    agent = models.TextField()
    model = models.TextField(default="")
    # Runs on one account share its quota.
    account = models.TextField(default="")
    # What it was told beyond the brief.
    message = models.TextField(default="")
    resumes = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    # Only for a run with a checkout of its own. A coder has its lane's.
    slot = models.PositiveIntegerField(null=True)
    # {rule id: version}
    rules = models.JSONField(default=dict)
    has_outdated_rules = models.BooleanField(default=False)

    started_at = models.DateTimeField(default=timezone.now, db_index=True)
    ended_at = models.DateTimeField(null=True, db_index=True)
    ending = models.TextField(choices=Ending, default="")
    reason = models.TextField(default="")
    # Set before it is stopped, so that the cause outlives the server.
    ordered_ending = models.TextField(choices=Ending, default="")
    # What it said through its tools.
    declared_ending = models.TextField(choices=Ending, default="")
    declared_reason = models.TextField(default="")
    handoff = models.TextField(default="")

    session = models.TextField(default="")
    last_step = models.TextField(default="")
    last_step_at = models.DateTimeField(null=True)
    turns = models.PositiveIntegerField(default=0)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    dollars = models.FloatField(default=0)
    # Beside those: the price of the tokens whose cost the agent has not told.
    estimated_dollars = models.FloatField(default=0)
    # The agent's own running totals, which a resumed run counts on from.
    totals = models.JSONField(default=dict)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"run-{self.pk}"

    @property
    def actor(self) -> Actor:
        return Actor(f"{self.role} {self}")

    @property
    def own_ticket(self) -> Ticket:
        """Only a planner's run has none."""
        assert self.ticket
        return self.ticket

    @property
    def seconds(self) -> float:
        return ((self.ended_at or timezone.now()) - self.started_at).total_seconds()

    @property
    def silence_minutes(self) -> float:
        """A command that reviews waits on no long tool call, and keeps a finished lane waiting."""
        return self.project.silence_minutes / (2 if self.reviews_by_file else 1)

    @property
    def reviews_by_file(self) -> bool:
        return self.role == Role.REVIEWER and self.agent == "command"

    @property
    def cost(self) -> float:
        return self.dollars + self.estimated_dollars

    @property
    def is_unmetered(self) -> bool:
        """It has told neither tokens nor a cost, so no cap on money can bind it."""
        has_told = self.input_tokens or self.output_tokens or self.dollars
        return not has_told and (
            self.agent == "command" or (self.agent == "acp" and self.turns > 0)
        )

    @property
    def has_lane(self) -> bool:
        return self.role in LANE_ROLES

    @property
    def root(self) -> Path:
        """The one folder of its own that it can write to."""
        name = f"T-{self.ticket_id}" if self.has_lane else str(self)
        return Path(settings.SENTINEL_HOME.lanes, name)

    @property
    def answer_folder(self) -> Path:
        """Made for a command reviewer, whose supervisor alone can write there."""
        return self.briefing / "answer"

    @property
    def report_file(self) -> Path:
        if self.answer_folder.exists():
            return self.answer_folder / "report.md"
        # Named by run, so that an earlier report can never pass for this one's.
        return self.root / f"report-{self.pk}.md"

    @property
    def submitted_file(self) -> Path:
        """Where a report that came by tool is kept."""
        return self.files.folder / "report.md"

    @property
    def prompt_file(self) -> Path:
        return self.files.folder / "prompt.md"

    @property
    def logged_steps(self) -> list[str]:
        return [step for step in ("setup", "agent") if self.files.started(step)]

    @property
    def briefing(self) -> Path:
        return Path(settings.SENTINEL_HOME.briefings, str(self))

    @property
    def files(self) -> Supervised:
        from lanes.workspace.supervised import Supervised

        return Supervised(settings.SENTINEL_HOME.state / "runs" / str(self.pk))
