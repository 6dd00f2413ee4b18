"""The duty of a reviewer, which judges a tree or a plan, or verifies one finding."""

from dataclasses import replace

from lanes.engine.launch import Assignment
from lanes.engine.outcome import Outcome
from lanes.engine.prompting import rules_of
from lanes.engine.visit import leave, visit
from lanes.models import Finding, Review, Role, Run
from lanes.review.briefings import review_prompt, verifier_prompt
from lanes.review.findings import end_verification
from lanes.review.reviews import end_review
from lanes.workspace.changes import changes_between, touched_paths
from ledger.rules import stamp


def assign(run: Run) -> Assignment:
    rules = rules_of(run.own_ticket, Role.REVIEWER)
    Run.objects.filter(pk=run.pk).update(rules=stamp(rules))
    if finding := Finding.objects.filter(run=run).first():
        review, prompt = finding.review, verifier_prompt(run, finding, rules)
    else:
        review = Review.objects.get(run=run)
        prompt = review_prompt(run, review, rules)
    assignment = visit(run, review.commit, review.base, prompt, is_built=not review.plan_id)
    changes = changes_between(run.project.repository, review.base or review.commit, review.commit)
    return replace(assignment, changed=touched_paths(changes))


def finish(run: Run, outcome: Outcome) -> None:
    leave(run)
    end = end_verification if Finding.objects.filter(run=run).exists() else end_review
    end(run, outcome)
