import re
from typing import TYPE_CHECKING

from django.db import models
from django.urls import reverse
from django.utils import timezone

from lanes.models.project import LANE_ROLES, AgentChoice, Project, Role
from ledger.actors import Actor, Refusal
from ledger.chain import record
from ledger.models import Entry

if TYPE_CHECKING:
    from lanes.formats.brief import Brief
    from lanes.models.run import Run


class State(models.TextChoices):
    DRAFT = "draft", "Draft"
    QUEUED = "queued", "Queued"
    WORKING = "working", "Working"
    PAUSED = "paused", "Paused"
    HALTED = "halted", "Halted"
    AUDITING = "auditing", "Auditing"
    REVIEWING = "reviewing", "In review"
    AT_GATE = "at_gate", "At the gate"
    MERGING = "merging", "Merging"
    MERGED = "merged", "Merged"
    FINISHED = "finished", "Finished"
    REJECTED = "rejected", "Rejected"


CLOSED = (State.MERGED, State.FINISHED, State.REJECTED)
OPEN = tuple(state for state in State if state not in CLOSED)
UNDER_WAY = tuple(state for state in OPEN if state != State.DRAFT)
WAITING_TO_RUN = (State.QUEUED, State.PAUSED)
BUSY = (State.WORKING, State.AUDITING, State.REVIEWING, State.MERGING)
# One commit is being judged.
PINNED = (State.AUDITING, State.REVIEWING, State.AT_GATE, State.MERGING)
NEEDS_THE_PERSON = (State.AT_GATE, State.HALTED)
# Each state's icon and tone. In the others, something is running.
LOOKS: dict[str, tuple[str, str]] = {
    State.DRAFT: ("draft", "plain"),
    State.QUEUED: ("waiting", "plain"),
    State.PAUSED: ("paused", "warn"),
    State.HALTED: ("halted", "warn"),
    State.AT_GATE: ("sentinel", "accent"),
    State.MERGED: ("merged", "landed"),
    State.FINISHED: ("passed", "good"),
    State.REJECTED: ("rejected", "plain"),
}


class Ticket(models.Model):
    class Kind(models.TextChoices):
        CHANGE = "change"
        EXPLORATION = "exploration"
        # Work made elsewhere has a branch but no lane.
        ELSEWHERE = "elsewhere"

    class Process(models.TextChoices):
        DIRECT = "direct"
        PAIRED = "paired"

    project = models.ForeignKey(Project, models.PROTECT, related_name="tickets")
    kind = models.TextField(choices=Kind, default=Kind.CHANGE)
    # Empty takes the project's default, when its coder first starts.
    process = models.TextField(choices=Process, default="", blank=True)
    # What the person asked of the planner that drafted it.
    goal = models.ForeignKey("Consultation", models.PROTECT, null=True, related_name="drafts")
    task = models.TextField()
    touch = models.TextField(default="", blank=True)
    rails = models.TextField(default="", blank=True)
    done = models.TextField(default="", blank=True)
    description = models.TextField(default="", blank=True)
    blockers = models.ManyToManyField("self", symmetrical=False, related_name="dependents")
    # Blockers that are no ticket of Sentinel's, as they were written.
    outside_blockers = models.JSONField(default=list)
    priority = models.IntegerField(default=0)
    agent = models.TextField(default="", blank=True)
    model = models.TextField(default="", blank=True)

    state = models.TextField(choices=State, default=State.DRAFT)
    # What it waits for, or why it halted, in a sentence.
    remark = models.TextField(default="")
    # How its coder's last run ended.
    ending = models.TextField(default="")
    # What its coder is told when it next starts.
    inbox = models.TextField(default="")
    # Paths beyond TOUCH that its coder has asked for.
    wanted_scope = models.TextField(default="")
    # How often Sentinel has sent it back, or restarted it, since the person last had a say.
    returns = models.PositiveIntegerField(default=0)
    restarts = models.PositiveIntegerField(default=0)
    branch = models.TextField(default="")
    head = models.TextField(default="")
    # Where the branch was when Sentinel last looked. It lags while the user has it checked out.
    branch_tip = models.TextField(default="")
    audit = models.ForeignKey("Audit", models.PROTECT, null=True, related_name="+")
    # What the merge train last found, with the target and the lanes ahead that it used.
    rehearsal = models.JSONField(default=dict)
    merge_commit = models.TextField(default="")
    created_at = models.DateTimeField(default=timezone.now)
    changed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["state", "project"]),
            models.Index(fields=["project", "state", "changed_at"]),
        ]

    def __str__(self) -> str:
        return f"T-{self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("ticket", args=[self.pk])

    @classmethod
    def named(cls, name: str) -> Ticket:
        number = re.fullmatch(r"(?:T-?)?(\d{1,15})", name.strip(), re.IGNORECASE)
        if ticket := number and cls.objects.filter(pk=number[1]).first():
            return ticket
        raise Refusal(f"There is no ticket {name}.")

    @property
    def title(self) -> str:
        return self.task.partition("\n")[0][:200]

    @property
    def brief(self) -> Brief:
        from lanes.formats.brief import Brief

        return Brief(self.task, self.touch, self.rails, self.done, self.description)

    @property
    def role(self) -> Role:
        return Role.EXPLORER if self.kind == self.Kind.EXPLORATION else Role.CODER

    @property
    def coder(self) -> AgentChoice:
        usual = self.project.agent_for(self.role)
        if self.agent in ("", usual.agent):
            return usual._replace(model=self.model or usual.model)
        return usual._replace(agent=self.agent, model=self.model)

    @property
    def is_open(self) -> bool:
        return self.state in OPEN

    @property
    def standing(self) -> str:
        """Its state, or for a halted ticket the ending that halted it."""
        from lanes.models.run import Ending

        is_explained = self.state == State.HALTED and self.ending
        return str(Ending(self.ending).label if is_explained else self.get_state_display())

    @property
    def look(self) -> tuple[str, str]:
        return LOOKS.get(self.state, ("running", "accent"))

    @property
    def branch_ref(self) -> str:
        return self.branch if self.branch.startswith("refs/") else f"refs/heads/{self.branch}"

    @property
    def has_coder(self) -> bool:
        return self.kind != self.Kind.ELSEWHERE

    def last_run(self) -> Run | None:
        return self.runs.filter(role__in=LANE_ROLES).last()

    def tell(self, message: str) -> None:
        self.inbox = f"{self.inbox}\n\n{message}".strip()

    def expect(self, *states: State) -> None:
        """Reread, inside the transaction that is about to change it, and check its state."""
        self.refresh_from_db()
        if self.state not in states:
            raise Refusal(f"{self} is now “{self.get_state_display()}”, so nothing was done.")

    def move(self, state: State, remark: str = "") -> None:
        self.state, self.remark, self.changed_at = state, remark, timezone.now()
        self.save()

    def record(
        self,
        actor: Actor,
        kind: str,
        summary: str,
        body: str = "",
        commit: str = "",
        **data: object,
    ) -> Entry:
        """Every entry notes the ticket's state after it, so the ledger alone tells its course."""
        return record(
            actor,
            kind,
            summary,
            body,
            project_id=self.project_id,
            ticket_id=self.pk,
            commit=commit,
            state=self.state,
            **data,
        )
