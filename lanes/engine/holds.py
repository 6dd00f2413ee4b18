"""What keeps any agent from starting: the pause switch, money, quota, a login or the sandbox."""

from collections import Counter
from datetime import timedelta
from functools import cache, cached_property

from django.utils import timezone

from lanes.actions.fleet import why_over_budget
from lanes.agents import AGENTS, Billing
from lanes.disk import why_no_room
from lanes.models import Consultation, Fleet, Project, Quarantine, QuotaStop, Run, State, Ticket
from lanes.models.project import AgentChoice
from lanes.models.ticket import WAITING_TO_RUN
from lanes.workspace.policy import why_no_sandbox

# Several CLIs that start at the same moment trip a provider's rate limit.
STAGGER = timedelta(seconds=2)
LOOK_AGAIN_SECONDS = 5.0
GOES_ON = "Work then goes on by itself."


class Holds:
    """Good for one tick. Each answer is a sentence, or empty."""

    def __init__(self) -> None:
        self.look_again_in: float | None = None
        self.billing = cache(self.read_billing)

    @staticmethod
    def read_billing(agent: str, use_api_key: bool) -> Billing:
        return AGENTS[agent].billing(use_api_key)

    @cached_property
    def on_the_fleet(self) -> str:
        if (fleet := Fleet.load()).paused:
            return "All lanes are paused."
        return self.for_a_while(why_over_budget() or why_no_room(fleet))

    @cached_property
    def quota_stops(self) -> dict[str, QuotaStop]:
        return QuotaStop.objects.filter(until__gt=timezone.now()).in_bulk()

    def on(self, project: Project, choice: AgentChoice) -> str:
        if self.on_the_fleet:
            return self.on_the_fleet
        if not project.may_run_unsandboxed and (reason := why_no_sandbox()):
            return f"{reason} No agent starts until you accept that in Settings, under Sandbox."
        if choice.agent not in AGENTS:
            return "It has no agent. Choose one in Settings, under Agents."
        billing = self.billing(choice.agent, project.use_api_key)
        if stop := self.quota_stops.get(billing.account):
            until = f"{stop.until.astimezone():%H:%M on %A}"
            left = (stop.until - timezone.now()).total_seconds()
            return self.for_a_while(f"Out of quota. It goes on by itself at {until}.", left)
        return self.for_a_while(billing.problem and f"{billing.problem} {GOES_ON}")

    def take_turn(self, project: Project, choice: AgentChoice) -> str:
        if AGENTS[choice.agent].needs_command:
            return ""
        account = self.billing(choice.agent, project.use_api_key).account
        now = timezone.now()
        recent = Run.objects.filter(account=account, started_at__range=(now - STAGGER, now))
        if latest := recent.last():
            left = (latest.started_at + STAGGER - now).total_seconds()
            return self.for_a_while("Starts in a moment.", left)
        return ""

    def for_a_while(self, hold: str, seconds: float = LOOK_AGAIN_SECONDS) -> str:
        if hold:
            self.look_again_in = min(max(seconds, 0.01), self.look_again_in or LOOK_AGAIN_SECONDS)
        return hold


def login_holds() -> list[tuple[str, int]]:
    """Each login or installation that work waits for: how to mend it, and how much waits."""
    waiting = Ticket.objects.filter(state__in=(*WAITING_TO_RUN, State.REVIEWING))
    asked = Consultation.objects.filter(ended_at=None, run=None)
    merged = Quarantine.objects.filter(state=Quarantine.State.REVIEWING)
    held = (rows.filter(remark__endswith=GOES_ON).order_by() for rows in (waiting, asked, merged))
    tickets, *others = (rows.values_list("remark", flat=True) for rows in held)
    return list(Counter(tickets.union(*others, all=True)).items())
