"""A lane's folder and its dev server."""

from django.db import transaction

from lanes.models import Lane, Ticket
from lanes.models.ticket import CLOSED, UNDER_WAY
from ledger.actors import SENTINEL, Actor, Refusal


def lane_of(ticket: Ticket) -> Lane:
    if lane := Lane.objects.filter(ticket=ticket).exclude(base="").first():
        return lane
    raise Refusal(f"{ticket} has no lane at the moment.")


@transaction.atomic
def forget_lane(lane: Lane, saved_at: str) -> None:
    ticket = lane.ticket
    ticket.expect(*CLOSED)
    lane.delete()
    body = saved_at and f"What it held beyond its last commit is kept at {saved_at}"
    ticket.record(SENTINEL, "teardown", f"Removed the lane of {ticket}", body)


@transaction.atomic
def keep_lane(lane: Lane, reason: str) -> None:
    Lane.objects.filter(pk=lane.pk).update(kept_because=reason)
    lane.ticket.record(SENTINEL, "teardown", f"Kept the lane of {lane} at {lane.root}", reason)


@transaction.atomic
def set_serving(actor: Actor, ticket: Ticket, *, serving: bool) -> None:
    actor.must_be_person("start or stop a dev server")
    ticket.expect(*UNDER_WAY)
    if serving and not ticket.project.dev_command:
        raise Refusal("The project has no dev server command. Set one in Settings, under Commands.")
    lane = lane_of(ticket)
    Lane.objects.filter(pk=lane.pk).update(is_serving=serving)
    summary = f"{'Started' if serving else 'Stopped'} the dev server of {ticket}"
    ticket.record(actor, "dev server", summary, f"port {lane.port}")


@transaction.atomic
def note_dev_server_ended(lane: Lane, output: str) -> None:
    if Lane.objects.filter(pk=lane.pk, is_serving=True).update(is_serving=False):
        lane.ticket.record(SENTINEL, "dev server", f"The dev server of {lane} ended", output)
