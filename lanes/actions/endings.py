"""Whether a coder whose run has ended starts again without the person."""

from dataclasses import replace

from lanes.engine.outcome import Outcome
from lanes.models import Ending, Run
from lanes.models.project import LANE_ROLES

MOST_RESTARTS = {Ending.CRASHED: 3, Ending.HANDED_OFF: 10}


def as_things_stand(run: Run, outcome: Outcome) -> Outcome:
    """The person may have spoken since the outcome was read, while the lane's work was saved."""
    now = Run.objects.select_related("ticket").get(pk=run.pk)
    if now.ordered_ending == Ending.STOPPED:
        return replace(
            outcome, ending=Ending.STOPPED, reason=now.reason, has_finished=False, may_restart=False
        )
    if now.own_ticket.inbox and outcome.ending != Ending.OUT_OF_QUOTA:
        return replace(outcome, is_answered=True)
    if outcome.may_restart and restarts_after(now, outcome.ending) >= MOST_RESTARTS[outcome.ending]:
        reason = outcome.reason or "It has handed off too often without finishing."
        return replace(outcome, reason=reason, may_restart=False)
    return outcome


def restarts_after(run: Run, ending: Ending) -> int:
    """How many of the ticket's restarts followed this kind of ending."""
    ticket = run.own_ticket
    earlier = ticket.runs.filter(role__in=LANE_ROLES, ending__in=MOST_RESTARTS).reverse()
    return list(earlier.values_list("ending", flat=True)[: ticket.restarts]).count(ending)
