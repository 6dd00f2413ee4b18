"""A home that has been in use for a long time. A few lanes are real; the rest are copies."""

from itertools import cycle, islice

from bench import ledger_entries
from tests.support.repos import SHOP

FILES_A_TICKET, ENTRIES_A_TICKET, LINES_A_TICKET = 5, 100, 10
STATES = ["merged"] * 30 + ["draft"] * 8 + ["rejected"] * 5 + ["queued"] * 5 + ["halted", "at_gate"]


def files_for(tickets: int) -> dict[str, str]:
    names = (f"src/part{n // 100}/file{n}.txt" for n in range(tickets * FILES_A_TICKET))
    return SHOP | {name: f"{name}\n" for name in names}


def run_real_lanes(shop, server) -> None:
    """T-1 is merged, T-2 is at the gate and T-3 has halted."""
    from lanes.actions.fleet import set_paused
    from ledger.actors import PERSON
    from tests.support import shop as waiting

    waiting.PATIENCE = 900
    server.start()
    shop.merge(shop.branch("done", {"a.txt": "1"}))
    shop.wait(shop.start("echo 1 >b.py; report '## Notes\\n- b.py holds a one'"))
    shop.wait(shop.start("echo It broke; exit 1"), "halted")
    set_paused(PERSON, True)
    server.stop()


def copies(row, values: list[dict]) -> list:
    model = type(row)
    own = {f.attname: getattr(row, f.attname) for f in model._meta.fields if not f.primary_key}
    return model.objects.bulk_create(model(**own | changed) for changed in values)


def add_history(count: int) -> None:
    from lanes.models import Approval, Ticket
    from ledger.actors import COMMAND_LINE
    from memory.importing import import_notes, note_from

    merged, waiting = Ticket.objects.get(pk=1), Ticket.objects.get(pk=2)
    texts = (" ".join(ledger_entries.WORDS[n : n + 40]) for n in range(count))
    tickets = copies(
        waiting,
        [
            {"state": state, "description": text, "touch": f"src/part0/file{n}.txt, tests/"}
            | {"branch": "", "audit_id": None, "merge_commit": merged.merge_commit}
            for n, (state, text) in enumerate(zip(cycle(STATES), texts))
        ],
    )
    begun = [ticket for ticket in tickets if ticket.state not in ("draft", "queued")]
    runs = copies(waiting.last_run(), [{"ticket_id": ticket.pk} for ticket in begun])
    copies(waiting.audit.report, [{"ticket_id": r.ticket_id, "run_id": r.pk} for r in runs])
    audits = copies(waiting.audit, [{"ticket_id": ticket.pk} for ticket in begun])
    for ticket, audit in zip(begun, audits, strict=True):
        ticket.audit = audit
    Ticket.objects.bulk_update(begun, ["audit"], batch_size=200)
    landed = [{"ticket_id": t.pk, "audit_id": t.audit_id} for t in begun if t.state == "merged"]
    copies(Approval.objects.get(), landed)
    link = Ticket.blockers.through
    pairs = islice(zip(tickets[1:], tickets, strict=False), 0, None, 3)
    link.objects.bulk_create(link(from_ticket=later, to_ticket=first) for later, first in pairs)
    notes = [note_from({"id": ticket.pk, "text": ticket.description}) for ticket in tickets]
    import_notes(COMMAND_LINE, waiting.project_id, notes, "the history")
    with waiting.last_run().files.log("agent").open("a") as transcript:
        transcript.writelines(f"test_{n} PASSED\n" for n in range(count * LINES_A_TICKET))
    ledger_entries.fill(count * ENTRIES_A_TICKET, tickets[0].pk)
