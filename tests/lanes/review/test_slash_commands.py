import pytest

from lanes.actions.steering import send_message
from lanes.agents.prompts.paired import SLASH_COMMANDS
from lanes.models import Ticket
from ledger.actors import PERSON


@pytest.mark.parametrize(
    ("process", "typed", "told"),
    [
        ("paired", "/handoff", SLASH_COMMANDS["handoff"]),
        ("paired", " /sentinel:status briefly", f"{SLASH_COMMANDS['status']}\n\nbriefly"),
        ("paired", "/clear the cache", "/clear the cache"),
        ("paired", "status of the tests?", "status of the tests?"),
        ("direct", "/plan", "/plan"),
    ],
)
def test_a_message_to_a_paired_coder_may_start_with_a_command(shop, process, typed, told):
    ticket = Ticket.objects.create(
        project=shop.project, task="Clamp", state="halted", process=process
    )
    send_message(PERSON, ticket, typed)
    assert Ticket.objects.get().inbox == f"A message from the person:\n\n{told}"
