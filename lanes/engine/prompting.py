"""Gathering what a lane's agent is told. The brief form previews the same text."""

from collections.abc import Sequence

from lanes.actions.locks import target_files
from lanes.agents import AGENTS, prompts
from lanes.agents.prompts.planner import goal_prompt
from lanes.formats.blockers import read_blockers
from lanes.formats.touch import Touch
from lanes.models import Project, Report, Role, Run, State, Ticket
from lanes.models.project import LANE_ROLES
from lanes.review.notes import coder_note
from lanes.review.standing import Standing
from ledger.models import Entry, Rule
from ledger.playbook import playbook_prompt
from ledger.rules import rules_for, rules_prompt, stamp
from memory.prompt import notes_prompt

FINDINGS_CHARS = 6000


def rules_of(ticket: Ticket, role: Role | None = None) -> list[Rule]:
    """A rule about some paths applies if the lane may change one of them."""
    touch = Touch(ticket.touch)

    def applies(patterns: Sequence[str]) -> bool:
        scope = Touch("\n".join(patterns))
        if not touch.patterns or any(map(touch.allows, scope.patterns)):
            return True
        covered = touch.matches(target_files(ticket.project)).values()
        return any(scope.allows(path) for paths in (touch.patterns, *covered) for path in paths)

    return list(rules_for(ticket.project_id, role or ticket.role, applies))


def place_of(project: Project) -> prompts.Place:
    return prompts.Place(
        project.name,
        project.target_branch,
        project.setup_command,
        project.test_command,
        list(project.standard.gate_commands.values()),
    )


def first_prompt(ticket: Ticket, rules: Sequence[Rule]) -> str:
    project, agent = ticket.project, AGENTS.get(ticket.coder.agent)
    place = place_of(project)
    return prompts.joined(
        prompts.brief_prompt(ticket.brief, place, is_exploring=ticket.role == Role.EXPLORER),
        prompts.tools_prompt(has_mcp=bool(agent and agent.can_resume)),
        rules_prompt(rules),
        playbook_prompt(project.pk, ticket.role),
        goal_prompt(ticket.goal.words) if ticket.goal else "",
        *findings_for(ticket),
        notes_prompt(project.pk, f"{ticket.task}\n{ticket.touch}"),
        coder_note(Standing(ticket)),
    )


def findings_for(ticket: Ticket) -> list[str]:
    """What the explorations that it waited for found out."""
    blockers = read_blockers(ticket.description).tickets
    finished = Report.objects.filter(ticket__in=blockers, ticket__state=State.FINISHED)
    latest = {report.ticket_id: report for report in finished.order_by("id")}
    return [
        prompts.findings_prompt(f"T-{number}", report.text[:FINDINGS_CHARS])
        for number, report in latest.items()
    ]


def prompt_for(run: Run, ticket: Ticket, rules: Sequence[Rule]) -> str:
    if run.resumes:
        has_new_rules, standing = run.resumes.rules != stamp(rules), Standing(ticket)
        return prompts.joined(
            run.message or prompts.resume_prompt(run.resumes.reason),
            prompts.changed_rules_prompt(rules_prompt(rules)) if has_new_rules else "",
            coder_note(standing),
            "" if standing.is_planning else prompts.REPORT_AGAIN,
        )
    earlier = ticket.runs.filter(role__in=LANE_ROLES, pk__lt=run.pk)
    predecessor = next((r for r in earlier.reverse() if r.files.started("agent")), None)
    handoff = earlier.exclude(handoff="").values_list("handoff", flat=True).last() or ""
    succession = predecessor and prompts.succession_prompt(
        ticket.project.target_branch,
        predecessor.get_ending_display(),
        predecessor.last_step,
        handoff,
    )
    told = Entry.objects.filter(ticket_id=ticket.pk, kind="message").order_by("id")
    messages = [text for text in told.values_list("body", flat=True) if text not in run.message]
    earlier_words = prompts.earlier_messages_prompt(messages)
    return prompts.joined(first_prompt(ticket, rules), succession or "", earlier_words, run.message)
