"""What a running agent says through its tools. All of it is a claim."""

from django.db import transaction
from django.utils import timezone

from lanes.actions.runs import record_for
from lanes.formats.report import MAX_REPORT_BYTES
from lanes.formats.touch import Touch
from lanes.models import Ending, Run, State
from ledger.actors import Refusal
from ledger.files import replacing
from ledger.models import Entry

MOST_CHARACTERS = 20_000
LONGEST_STEP = 200
# The ledger can never be trimmed.
MOST_ENTRIES_A_RUN = 2000


def refuse_past_allowance(run: Run) -> None:
    said = Entry.objects.filter(ticket_id=run.ticket_id, author=run.actor.name)
    if said.count() >= MOST_ENTRIES_A_RUN:
        raise Refusal(f"A run may log {MOST_ENTRIES_A_RUN:,} entries and notes. Write your report.")


def speak(run: Run, kind: str, summary: str, text: str, **values: object) -> None:
    if len(text) > MOST_CHARACTERS:
        raise Refusal(f"That has {len(text):,} characters; the limit is {MOST_CHARACTERS:,}.")
    refuse_past_allowance(run)
    if not Run.objects.filter(pk=run.pk, ended_at=None).update(**values):
        raise Refusal("This run has ended.")
    record_for(run, run.actor, kind, summary, text)


@transaction.atomic
def log_progress(run: Run, text: str) -> None:
    step = " ".join(text.split())[:LONGEST_STEP]
    speak(
        run, "progress", f"{run.ticket}: {step}", text, last_step=step, last_step_at=timezone.now()
    )


def submit_report(run: Run, text: str) -> None:
    """It enters the ledger when the run ends, like one that was written to the file."""
    if len(text.encode()) > MAX_REPORT_BYTES:
        raise Refusal(f"A report may have {MAX_REPORT_BYTES:,} bytes. Paste only the summary.")
    with replacing(run.submitted_file) as file:
        file.write(text.encode())
    Run.objects.filter(pk=run.pk, ended_at=None).update(declared_ending="")


@transaction.atomic
def declare(run: Run, ending: Ending, reason: str) -> None:
    summary = f"{run.ticket} says: {ending.label.lower()}"
    speak(run, "declared", summary, reason, declared_ending=ending, declared_reason=reason.strip())


@transaction.atomic
def hand_off(run: Run, text: str) -> None:
    values = {"declared_ending": Ending.HANDED_OFF, "declared_reason": "", "handoff": text}
    speak(run, "handoff", f"{run.ticket} is handed to a successor", text, **values)


@transaction.atomic
def ask_for_scope(run: Run, paths: str, reason: str) -> None:
    ticket = run.own_ticket
    ticket.expect(State.WORKING)
    if not Touch(ticket.touch).patterns:
        raise Refusal("Your brief has no TOUCH, so you may already change any file.")
    if not Touch(paths).patterns:
        raise Refusal("Name the paths that you need.")
    ticket.wanted_scope = paths.strip()
    ticket.save()
    declare(run, Ending.NEEDS_DECISION, f"It asks to change {ticket.wanted_scope}\n\n{reason}")
