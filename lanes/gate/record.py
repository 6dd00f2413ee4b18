"""How far the machine's verdict has earned trust in a project. It is read from the ledger."""

from collections import Counter
from dataclasses import dataclass, field

from lanes.audit.verdict import Verdict
from lanes.gate.authority import merges_of
from lanes.models import Project
from ledger.models import Entry

KINDS = ("verdict", "review", "approval", "override", "rejected", "message")
# Older decisions say little about today's checks, and the page would slow down with the years.
RECENT_MERGES = 1000
PASSING = (Verdict.PASSED, Verdict.FLAGGED)


@dataclass
class Record:
    agreed: int = 0
    # The person sent back or rejected what had passed, or merged what had not.
    stricter: list[Entry] = field(default_factory=list)
    overridden: list[Entry] = field(default_factory=list)
    merges: int = 0
    under_grants: int = 0
    # Each commit that was stopped, with a check or reviewer that stopped it.
    catches: set[tuple[str, str]] = field(default_factory=set)

    @property
    def caught(self) -> int:
        return len({commit for commit, _ in self.catches})

    @property
    def differences(self) -> list[Entry]:
        return sorted([*self.stricter, *self.overridden], key=lambda entry: -entry.pk)

    @property
    def decisions(self) -> int:
        return self.agreed + len(self.stricter) + len(self.overridden)

    @property
    def catchers(self) -> list[tuple[str, int]]:
        return Counter(sorted(name for _, name in self.catches)).most_common(8)


def record_of(project: Project) -> Record:
    merges = merges_of(project)
    record = Record(merges=merges.count(), under_grants=merges.exclude(grant=None).count())
    own = Entry.objects.filter(project_id=project.pk)
    newest_first = own.filter(kind="merge").order_by("-id").values_list("pk", flat=True)
    recent = own.filter(pk__gt=newest_first[RECENT_MERGES:].first() or 0)
    # For each ticket that has a verdict: did its latest pass, reviews included?
    passes: dict[int | None, bool] = {}
    for entry in recent.filter(kind__in=KINDS).defer("body").order_by("id").iterator():
        if entry.kind == "verdict":
            passes[entry.ticket_id] = entry.data["verdict"] in PASSING
        elif entry.kind == "review":
            add_review(record, entry, passes)
        elif entry.ticket_id in passes and is_a_decision(entry):
            add_decision(record, entry, passes[entry.ticket_id])
    failed = recent.filter(kind="check", data__verdict="failed")
    record.catches.update(failed.values_list("commit", "data__name"))
    return record


def add_review(record: Record, entry: Entry, passes: dict[int | None, bool]) -> None:
    # What a reviewer finds after the merge, the gate did not catch.
    if "quarantine" in entry.data:
        return
    outcome = entry.data.get("outcome")
    if outcome == "changes":
        record.catches.add((entry.commit, f"Review by {entry.data['reviewer']}"))
    if outcome != "passed" and entry.ticket_id in passes:
        passes[entry.ticket_id] = False


def is_a_decision(entry: Entry) -> bool:
    """Not an approval under a grant, nor a word to a lane that is still at work."""
    if entry.kind == "message":
        return entry.summary.startswith("Sent ")
    return not entry.data.get("grant")


def add_decision(record: Record, entry: Entry, has_passed: bool) -> None:
    has_passed = entry.data.get("machine_passed", True) and has_passed
    if entry.kind == "override":
        record.overridden.append(entry)
    elif entry.kind != "approval" and has_passed:
        record.stricter.append(entry)
    else:
        record.agreed += 1
