"""What Sentinel itself writes about a change and its findings, from git and from its own runs."""

from django.conf import settings

from lanes.agents.prompts import fenced, joined
from lanes.agents.prompts import paired as paired_words
from lanes.agents.prompts.review import finding_text, found_since_prompt, open_findings_prompt
from lanes.audit.runs import RunStore
from lanes.models import Audit, Finding, Project, Review
from lanes.review.hindsight import open_since_its_merge
from lanes.review.standing import Standing
from lanes.workspace.changes import Change, changes_between

MOST_FILES = 200
OUTPUT_CHARS = 3000


def change_note(review: Review) -> str:
    ticket = review.ticket
    # The rows that a quarantined merge had on its day are in doubt.
    audit = Audit(checks=review.quarantine.checks) if review.quarantine else ticket.audit
    return joined(
        "## What changed",
        listing(ticket.project, review.base, review.commit),
        f"Sentinel has measured this already:\n{measured(audit)}" if audit else "",
    )


def measured(audit: Audit) -> str:
    rows = audit.rows("passed", "flagged", "failed", "unknown")
    return fenced("\n".join(f"{row['name']}: {row['verdict']}, {row['measured']}" for row in rows))


def listing(project: Project, base: str, commit: str) -> str:
    changes = changes_between(project.repository, base, commit)
    lines = [described(change) for change in changes[:MOST_FILES]]
    lines += [f"and {len(changes) - MOST_FILES} more"] if len(changes) > MOST_FILES else []
    return fenced("\n".join(lines) or "nothing")


def described(change: Change) -> str:
    size = "binary" if change.added is None else f"+{change.added} -{change.removed}"
    origin = f" from {change.old_path}" if change.kind == "renamed" else ""
    return f"{change.path}: {change.kind}{origin}, {size}"


def since_note(review: Review, standing: Standing) -> str:
    """After a fix, or an earlier segment, the reviewer is pointed at what is new."""
    if review.quarantine_id:
        return ""
    trusted = review.ticket.reviews.filter(is_replaced=False, quarantine=None)
    given = trusted.filter(pk__lt=review.pk, kind=review.kind).exclude(verdict="")
    given = given if review.kind == Review.Kind.SEGMENT else given.filter(name=review.name)
    if not (earlier := given.exclude(tree=review.tree).last()):
        return ""
    # One that was refuted or went untried may be true of this commit, and nothing follows it.
    settled = (
        f
        for f in standing.findings
        if f.is_accounted_for or f.blocks or f.status == Finding.Status.INTENDED
    )
    raised = [f"{f} ({f.label}) {f.place}: {f.problem}" for f in settled]
    return joined(
        "## Since the last review",
        f"The {earlier} was of {earlier.commit[:7]}. Start with what has changed since, and what "
        f"that could have broken: `git diff {earlier.commit[:12]} HEAD`.",
        listing(standing.project, earlier.commit, review.commit),
        "These are settled or being followed, so do not raise them again:" if raised else "",
        fenced("\n".join(raised)) if raised else "",
    )


def output_of(finding: Finding, side: str) -> str:
    trial = finding.trials[side]
    files = RunStore(settings.SENTINEL_HOME).files(trial["run"])
    output = files.output("test")[-OUTPUT_CHARS:] if trial["run"] else ""
    return f"{trial['summary']}\n{fenced(output) if output.strip() else 'It printed nothing.'}"


def coder_note(standing: Standing) -> str:
    """The stage that the ticket is at, and the findings that are open."""
    findings = [
        f"### {finding_text(finding)}\n{trial_note(finding)}".strip()
        for finding in standing.blocking
    ]
    since_merged = found_since_prompt(open_since_its_merge(standing.ticket))
    return joined(stage_note(standing), since_merged, open_findings_prompt(findings))


def trial_note(finding: Finding) -> str:
    if finding.is_disputed:
        return "You have disputed this one, and the person has yet to decide."
    side = "since" if "since" in finding.trials else "lane"
    return f"On your commit: {output_of(finding, side)}" if finding.reproduces else ""


def stage_note(standing: Standing) -> str:
    plan, number = standing.plan, standing.segment_number
    if standing.is_planning:
        earlier = paired_words.objections_prompt(plan.text, plan.objections) if plan else ""
        return joined(paired_words.WRITE_A_PLAN, earlier)
    if plan is None:
        return ""
    now = "Every segment is approved. What is left is the final review of the whole contract."
    if number:
        segment = standing.segments[number - 1]
        now = paired_words.segment_prompt(number, len(standing.segments), **segment)
    return joined(paired_words.contract_prompt(plan.text), now)
