"""While the person reads, each waiting lane is tested on the target and the lanes ahead of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from threading import Event
from typing import Any

from lanes.audit.verdict import Check
from lanes.engine.bell import announce
from lanes.gate.cars import check_tree, conflict, couple, objections
from lanes.gate.derail import derail
from lanes.gate.readiness import is_mergeable, lacks_only_acknowledgement
from lanes.models import Audit, Project, State, Ticket
from lanes.review.standing import standings
from lanes.workspace.errors import WorkspaceError

SPARE = "behind_flags"


@dataclass(frozen=True)
class Rehearsal:
    project: Project
    audit: Audit
    ahead: Sequence[Audit]
    # What its ticket has noted of earlier rehearsals.
    noted: Mapping[str, Any]

    @property
    def line(self) -> tuple[Audit, ...]:
        return (*self.ahead, self.audit)

    @property
    def aim(self) -> list[int]:
        return [audit.pk for audit in self.line]

    @property
    def key(self) -> list[object]:
        project = self.project
        terms = [project.seen_target, project.baselines_asked, project.gate_commands]
        return [*terms, bool(self.audit.open_flags), *self.aim]

    @property
    def is_spare(self) -> bool:
        """A clean lane's second, which is wanted only if the flagged lanes ahead of it land."""
        return not self.audit.open_flags and any(audit.open_flags for audit in self.ahead)

    @property
    def last_found(self) -> Mapping[str, Any]:
        return self.noted.get(SPARE, {}) if self.is_spare else self.noted

    def run(self, cancel: Event) -> None:
        try:
            target = self.project.target.newest()
            found = self.try_on(target, self.ahead, cancel)
            alone = self.try_on(target, (), cancel) if found and self.ahead else found
        except WorkspaceError as error:
            self.note(str(error), [])
            return
        if cancel.is_set():
            return
        if alone and not self.can_wait(target, alone):
            derail(self.audit, target, alone)
        elif found and not alone:
            names = ", ".join(f"T-{audit.ticket_id}" for audit in self.ahead)
            self.note(f"Green alone, but not on top of {names}: {found[0].measured}", found[0].runs)
        else:
            self.note("", [])

    def can_wait(self, target: str, found: Sequence[Check]) -> bool:
        """Flags that the person is still reading are not swapped for new ones."""
        if self.audit.open_flags:
            return all(check.verdict == "flagged" for check in found)
        return was_accepted(self.audit, target, found)

    def try_on(self, target: str, ahead: Sequence[Audit], cancel: Event) -> list[Check]:
        top = target
        for audit in (*ahead, self.audit):
            top, _, conflicts = couple(self.project, top, audit)
            if conflicts:
                return [conflict(self.project, top, self.audit, conflicts)]
        return objections(check_tree(self.project, top, target, cancel))

    def note(self, warning: str, runs: Sequence[str]) -> None:
        """A forecast, not evidence, so it has no ledger entry."""
        found = {"key": self.key, "warning": warning, "runs": list(runs)}
        noted = self.audit.ticket.rehearsal | {SPARE: found} if self.is_spare else found
        Ticket.objects.filter(audit=self.audit).update(rehearsal=noted)
        announce()


def was_accepted(audit: Audit, target: str, found: Sequence[Check]) -> bool:
    """The person has seen and acknowledged these very flags, on this very target."""
    # Where the merged tree is the lane's own, the audit shows its flags under their plain names.
    seen = {run for row in audit.rows("flagged") for run in row["runs"]}
    return not audit.open_flags and all(
        check.verdict == "flagged" and audit.target == target and seen.issuperset(check.runs[:1])
        for check in found
    )


def rehearsals(project: Project) -> Iterator[Rehearsal]:
    """First as if no flag will be acknowledged, and only then as if every one will be."""
    waiting = project.tickets.filter(state=State.AT_GATE).select_related("audit", "project")
    everything = standings(waiting.order_by("changed_at", "id"))
    clean = [each.ticket for each in everything if is_mergeable(each.ticket, each)]
    hopeful = [s.ticket for s in everything if s.ticket in clean or lacks_only_acknowledgement(s)]
    yield from one_behind_another(project, clean)
    for rehearsal in one_behind_another(project, hopeful):
        if any(audit.open_flags for audit in rehearsal.line):
            yield rehearsal


def one_behind_another(project: Project, tickets: Sequence[Ticket]) -> Iterator[Rehearsal]:
    ahead: list[Audit] = []
    for ticket in tickets:
        assert ticket.audit
        rehearsal = Rehearsal(project, ticket.audit, tuple(ahead), ticket.rehearsal)
        yield rehearsal
        if not rehearsal.last_found.get("warning"):
            ahead.append(ticket.audit)


def next_rehearsal(project: Project) -> Rehearsal | None:
    owed = (each for each in rehearsals(project) if each.last_found.get("key") != each.key)
    return next(owed, None)
