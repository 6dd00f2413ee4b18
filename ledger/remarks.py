"""What the person writes into the ledger: decisions, and corrections of earlier entries."""

from collections.abc import Iterable

from django.db import transaction

from ledger.actors import Actor, Refusal
from ledger.chain import record
from ledger.models import Entry, Rule
from ledger.models.rule import MAX_RULE_CHARS
from ledger.rules import save_rule

SUMMARY_CHARS = 200


def headline(text: str) -> str:
    line = text.partition("\n")[0]
    return line if len(line) <= SUMMARY_CHARS else f"{line[:SUMMARY_CHARS]}…"


@transaction.atomic
def add_decision(
    actor: Actor, project_id: int | None, words: str, reason: str = "", ticket_id: int | None = None
) -> Entry:
    actor.must_be_person("record a decision")
    words, reason = words.strip(), reason.strip()
    if not words:
        raise Refusal("Say what you decided.")
    if ticket_id:
        known = Entry.objects.filter(ticket_id=ticket_id).first()
        if not known:
            raise Refusal(f"There is no ticket T-{ticket_id}.")
        project_id = known.project_id
    body = f"{words}\n\nWhy: {reason}" if reason else words
    summary = f"Decided: {headline(words)}"
    return record(
        actor,
        "decision",
        summary,
        body,
        project_id=project_id,
        ticket_id=ticket_id,
        words=words,
        cause=reason,
    )


@transaction.atomic
def correct(actor: Actor, wrong: Entry, words: str, cause: str) -> Entry:
    """The wrong entry stays as it is. Wherever it is shown, it points to this one."""
    actor.must_be_person("correct an entry")
    words, cause = words.strip(), cause.strip()
    if not words or not cause:
        raise Refusal("A correction says what is right, and the cause of the mistake.")
    return record(
        actor,
        "correction",
        f"Corrects #{wrong.pk}: {headline(words)}",
        f"{words}\n\nCause: {cause}",
        project_id=wrong.project_id,
        ticket_id=wrong.ticket_id,
        commit=wrong.commit,
        corrects=wrong.pk,
        words=words,
        cause=cause,
        paths=wrong.paths,
    )


def corrections_of(entries: Iterable[Entry] | None = None) -> dict[int, list[int]]:
    """For each corrected entry, the numbers of its corrections."""
    corrections = Entry.objects.filter(kind="correction")
    if entries is not None:
        corrections = corrections.filter(data__corrects__in=[entry.pk for entry in entries])
    found: dict[int, list[int]] = {}
    for number, corrected in sorted(corrections.values_list("pk", "data__corrects")):
        found.setdefault(corrected, []).append(number)
    return found


def can_become_rule(entry: Entry) -> bool:
    return entry.kind in ("decision", "correction") and "words" in entry.data


@transaction.atomic
def make_rule_of(actor: Actor, entry: Entry) -> Rule:
    """The entry has all the provenance that a rule needs. A second click gives the same rule."""
    actor.must_be_person("enact a rule")
    if not can_become_rule(entry):
        raise Refusal("Only a decision or a correction of yours can become a rule as it stands.")
    if made := Rule.objects.filter(entry=entry, state=Rule.State.ACTIVE).first():
        return made
    words = entry.data["words"]
    if len(words) > MAX_RULE_CHARS:
        raise Refusal(f"A rule can have {MAX_RULE_CHARS:,} characters. Write a shorter one.")
    rule = Rule(project_id=entry.project_id, text=words, words=words, entry=entry)
    rule.said_on, rule.said_where = entry.at.date(), f"the ledger, {entry.kind} #{entry.pk}"
    rule.reason = entry.data["cause"]
    save_rule(actor, rule)
    return rule
