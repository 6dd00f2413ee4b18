"""Which rules a run is given, and how rules come and go. Only the person enacts one."""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q

from ledger.actors import Actor, Refusal
from ledger.models import Rule
from ledger.models.entry import storable
from ledger.models.rule import MAX_RULE_CHARS, next_review
from ledger.models.versioned import ROLES, in_project
from ledger.projects import projects
from ledger.versions import save_version, stored_copy

State = Rule.State
# Each proposal stays in the ledger for ever, so one run may not flood it.
MAX_OPEN_PROPOSALS = 10
VERBS = {
    State.PROPOSED: "Proposed",
    State.ACTIVE: "Enacted",
    State.DECLINED: "Declined",
    State.RETIRED: "Retired",
}


class Concern(NamedTuple):
    rule: Rule
    why: str


def rules_for(
    project_id: int | None, role: str, applies: Callable[[list[str]], bool]
) -> list[Rule]:
    """`applies` is asked only about rules that have paths."""
    rules = Rule.objects.filter(in_project(project_id), state=State.ACTIVE, role__in=("", role))
    return [rule for rule in rules if not rule.paths or applies(rule.paths)]


def stamp(rules: Iterable[Rule]) -> dict[str, int]:
    """The ids are strings, so that it equals itself after a trip through JSON."""
    return {str(rule.pk): rule.version for rule in rules}


def rules_prompt(rules: Iterable[Rule]) -> str:
    """A section for a prompt, or "" if there are no rules."""
    items = []
    for rule in rules:
        scope = f", for {', '.join(rule.paths)}" if rule.paths else ""
        lines = [f"{rule} (version {rule.version}{scope}): {rule.text}"]
        if rule.words != rule.text:
            lines.append(f"The person's words: “{rule.words}”")
        if rule.reason:
            lines.append(f"Why: {rule.reason}")
        items.append("- " + textwrap.indent("\n".join(lines), "  ").lstrip())
    heading = "## Rules\n\nThe person made these. If one blocks the task, stop and say so.\n"
    return "\n".join([heading, *items]) if items else ""


@transaction.atomic
def propose_rule(
    actor: Actor,
    project_id: int | None,
    text: str,
    reason: str,
    *,
    role: str = "",
    paths: Sequence[str] = (),
    ticket_id: int | None = None,
    imported_from: str = "",
) -> Rule:
    """No agent is given it until the person enacts it. A repeat returns the earlier rule."""
    text, reason = storable(text.strip()), storable(reason.strip())
    if not text or not reason:
        raise Refusal("A proposed rule needs its text, and the reason for it.")
    if max(len(text), len(reason)) > MAX_RULE_CHARS:
        raise Refusal(f"A rule and its reason can each have {MAX_RULE_CHARS:,} characters.")
    if role not in ("", *ROLES):
        raise Refusal(f"There is no role {role}. Roles: {', '.join(ROLES)}.")
    patterns = projects().read_patterns("\n".join(f"`{path}`" for path in paths))
    for earlier in Rule.objects.filter(in_project(project_id), text=text, role=role):
        if earlier.paths in ([], patterns):
            return earlier
    waiting = Rule.objects.filter(state=State.PROPOSED, proposed_by=actor.name)
    if not imported_from and waiting.count() >= MAX_OPEN_PROPOSALS:
        raise Refusal(f"{MAX_OPEN_PROPOSALS} of your proposals already wait for the person.")
    rule = Rule(project_id=project_id, text=text, reason=reason, role=role, paths=patterns)
    rule.state, rule.proposed_by, rule.imported_from = State.PROPOSED, actor.name, imported_from
    save_version(actor, rule, "Proposed", ticket_id=ticket_id, paths=patterns)
    return rule


@transaction.atomic
def save_rule(actor: Actor, rule: Rule) -> None:
    actor.must_be_person("enact or change a rule")
    if missing := rule.missing_provenance():
        raise Refusal(" ".join(missing.values()))
    stored = stored_copy(rule)
    verb = "Changed" if stored and stored.state == rule.state else VERBS[State(rule.state)]
    save_version(actor, rule, verb, paths=rule.paths)


def drop_rule(actor: Actor, rule: Rule) -> None:
    was_enacted = rule.state in (State.ACTIVE, State.RETIRED)
    rule.state = State.RETIRED if was_enacted else State.DECLINED
    save_rule(actor, rule)


@transaction.atomic
def decline_imports(actor: Actor, project_id: int | None) -> None:
    waiting = Rule.objects.filter(in_project(project_id), state=State.PROPOSED)
    for rule in waiting.exclude(imported_from=""):
        drop_rule(actor, rule)


def keep_rule(actor: Actor, rule: Rule) -> None:
    """The person has reviewed it, and it still holds."""
    rule.review_on = next_review()
    save_rule(actor, rule)


def rules_needing_you(project_id: int | None = None) -> list[Concern]:
    """Proposals, rules past review and rules whose paths are gone. None means every project."""
    scope = Q() if project_id is None else in_project(project_id)
    rules = list(Rule.objects.filter(scope, state__in=(State.PROPOSED, State.ACTIVE)))
    gone = paths_gone([rule for rule in rules if rule.state == State.ACTIVE])
    return [Concern(rule, why) for rule in rules if (why := concern(rule, gone))]


def paths_gone(rules: Sequence[Rule]) -> set[tuple[int | None, str]]:
    asked: dict[int | None, list[str]] = {}
    for rule in rules:
        for path in rule.paths:
            asked.setdefault(rule.project_id, []).append(path)
    unmatched = projects().unmatched
    return {(owner, path) for owner, paths in asked.items() for path in unmatched(owner, paths)}


def concern(rule: Rule, gone: set[tuple[int | None, str]]) -> str:
    if rule.state == State.PROPOSED:
        if rule.imported_from:
            return f"Imported from {rule.imported_from}"
        return f"Proposed by {rule.proposed_by}: {rule.reason}"
    if missing := [path for path in rule.paths if (rule.project_id, path) in gone]:
        return f"No file matches {', '.join(missing)}"
    return f"Due for review since {rule.review_on}" if rule.is_past_review else ""
