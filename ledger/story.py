"""Why a ticket was merged or not, on what evidence, and what its reviewers said."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ledger.models import Entry
from ledger.search.form import COMMIT_PREFIX
from ledger.search.query import Query, search
from ledger.search.words import NAME

REVIEW_KINDS = ("review", "finding")
DECIDING_KINDS = ("acknowledged", "approval", "override", "rejected", "reopened")
ENDING_KINDS = ("merge", "finished")
REMARK_KINDS = ("decision", "correction")
TURN_KINDS = (*REVIEW_KINDS, *DECIDING_KINDS, *ENDING_KINDS, *REMARK_KINDS)


@dataclass(frozen=True)
class Story:
    ticket_id: int
    brief: Entry | None
    # The checks of the last audit.
    checks: list[Entry]
    # Reviews, decisions, corrections and the merge, oldest first.
    turns: list[Entry]

    @property
    def corrected(self) -> set[int]:
        return {entry.data["corrects"] for entry in self.turns if entry.kind == "correction"}

    @property
    def title(self) -> str:
        return self.brief.summary.partition(": ")[2] if self.brief else ""


def story_of(ticket_id: int, merge: Entry | None = None) -> Story:
    """A reopened ticket can be merged twice. Given one merge, the evidence is that merge's."""
    brief, turns = None, []
    checks: list[Entry] = []
    for entry in Entry.objects.filter(ticket_id=ticket_id).order_by("id"):
        is_reviewers_own = entry.kind == "answer" and "reviewer" in entry.data
        if is_reviewers_own or entry.kind in TURN_KINDS:
            turns.append(entry)
        elif merge and entry.pk > merge.pk:
            continue
        elif entry.kind == "ticket" and entry.body:
            brief = entry
        elif entry.kind == "audit":
            checks = []
        elif entry.kind == "check" and entry.data.get("verdict") != "not_applicable":
            checks.append(entry)
    return Story(ticket_id, brief, checks, turns)


def story_for(query: Query, hits: Sequence[Entry], *, is_all: bool) -> Story | None:
    """The ticket that a search is about, if it is about one."""
    text = query.text.lower()
    if commit := query.commit or (text if is_a_commit(text) else ""):
        merges = search(Query(project=query.project, commit=commit, kind="merge"), 2)
        if len(merges) == 1 and merges[0].ticket_id:
            return story_of(merges[0].ticket_id, merges[0])
    tickets = {hit.ticket_id for hit in hits if hit.ticket_id}
    named = int(text[2:]) if text.startswith("t") and NAME.fullmatch(text) else query.ticket
    if named:
        return story_of(named) if named in tickets else None
    return story_of(tickets.pop()) if text and is_all and len(tickets) == 1 else None


def story_asked_for(query: Query) -> Story | None:
    """A question matches no entry word for word, but may name a ticket or a commit."""
    names = {word for term in query.terms for word in term.words if is_a_name(word)}
    if len(names) != 1:
        return None
    alone = replace(query, text=names.pop())
    return story_for(alone, search(alone, 30), is_all=False)


def is_a_name(word: str) -> bool:
    return bool(is_a_commit(word) or (word.startswith("t") and NAME.fullmatch(word)))


def is_a_commit(word: str) -> bool:
    return len(word) > 6 and bool(COMMIT_PREFIX.fullmatch(word))
