"""Gathering what a reviewer or a verifier is told. The lane's report is no part of it."""

from collections.abc import Sequence

from lanes.agents import AGENTS, prompts
from lanes.agents.prompts import fenced
from lanes.agents.prompts import paired as paired_words
from lanes.agents.prompts import review as words
from lanes.engine.prompting import place_of
from lanes.models import Finding, Review, Role, Run
from lanes.review.notes import change_note, output_of, since_note
from lanes.review.paired import criteria_of
from lanes.review.panel import knowledge_of, reviewers_of
from lanes.review.remembering import notes_for_review
from lanes.review.standing import Standing
from ledger.models import Rule
from ledger.playbook import playbook_prompt
from ledger.rules import rules_prompt

AFTER_THE_LAST_SEGMENT = (
    "This time you see the work as it was finished, so the later segments are rightly there. "
    "Judge only what belongs to yours."
)


def review_prompt(run: Run, review: Review, rules: Sequence[Rule]) -> str:
    standing, is_a_command = Standing(review.ticket), AGENTS[run.agent].answers_by_file
    if review.plan:
        return plan_prompt(review, rules, is_a_command)
    form = words.FINDINGS_FORMAT
    form += f"\n{paired_words.FINAL_FORMAT}" if review.kind == Review.Kind.FINAL else ""
    return prompts.joined(
        charge(review, standing),
        setting(review),
        paired_words.contract_prompt(standing.contract.text) if standing.contract else "",
        change_note(review),
        since_note(review, standing),
        rules_prompt(rules),
        playbook_prompt(run.project_id, Role.REVIEWER),
        words.answer_prompt(form, is_a_command=is_a_command),
        words.REPRODUCTIONS,
        *([words.NO_VERIFIER, words.ONE_WRITER] if is_a_command else []),
    )


def charge(review: Review, standing: Standing) -> str:
    if review.kind == Review.Kind.FINAL:
        return paired_words.final_reviewer_prompt(criteria_of(standing))
    if review.kind == Review.Kind.SEGMENT:
        number = int(review.name.split()[-1])
        title = standing.segments[number - 1]["title"]
        said = paired_words.segment_reviewer_prompt(number, title)
        return prompts.joined(said, AFTER_THE_LAST_SEGMENT if review.quarantine_id else "")
    reviewer = reviewers_of(standing.project).get(review.name)
    return words.adversary_prompt(review.name, knowledge_of(reviewer) if reviewer else "")


def setting(review: Review) -> str:
    ticket, place = review.ticket, place_of(review.ticket.project)
    # A plan is judged by reading, so its reviewer does not wait for setup.
    place = place._replace(setup_command="") if review.plan_id else place
    return prompts.joined(
        f"## The brief\n\n{ticket.brief.as_text()}",
        words.checkout_prompt(place, review.commit, review.base),
        words.UNTRUSTED,
        notes_for_review(ticket),
    )


def plan_prompt(review: Review, rules: Sequence[Rule], is_a_command: bool) -> str:
    assert review.plan
    earlier = review.ticket.plans.filter(pk__lt=review.plan.pk).exclude(objections="").last()
    return prompts.joined(
        paired_words.PLAN_REVIEWER,
        setting(review),
        f"## The plan\n\n{fenced(review.plan.text)}",
        f"## Objections to the plan before it\n\n{fenced(earlier.objections)}" if earlier else "",
        rules_prompt(rules),
        words.answer_prompt(paired_words.PLAN_REVIEW_FORMAT, is_a_command=is_a_command),
    )


def verifier_prompt(run: Run, finding: Finding, rules: Sequence[Rule]) -> str:
    review, contract = finding.review, Standing(finding.review.ticket).contract
    reviewer = reviewers_of(run.project).get(review.name)
    return prompts.joined(
        words.VERIFIER,
        setting(review),
        paired_words.contract_prompt(contract.text) if contract else "",
        f"## What the reviewer was to look for\n\n{knowledge_of(reviewer)}" if reviewer else "",
        f"## The finding, from the {review}\n\n{words.finding_text(finding)}",
        *(f"On the {side}: {output_of(finding, side)}" for side in ("lane", "base")),
        rules_prompt(rules),
        words.answer_prompt(words.VERIFIER_FORMAT, is_a_command=AGENTS[run.agent].answers_by_file),
    )
