"""Changing a project's reviewers, importing them, and how often each is right."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count

from lanes.agents.prompts.axes import AXES
from lanes.formats.text import clean_lines
from lanes.formats.touch import Touch
from lanes.models import Finding, Project, Review, Reviewer
from lanes.review.panel import reviewers_of
from ledger.actors import Actor, Refusal
from ledger.chain import record

AGENT_FILE = re.compile(r"\.claude/agents/.+\.md")
FRONT_MATTER = re.compile(r"\s*---\n(.*?)\n---(?:\n|$)", re.S)
LONGEST_NAME = 40
UNDECIDED = (Finding.Status.UNTRIED, Finding.Status.VERIFYING, Finding.Status.UNKNOWN)


class Record(NamedTuple):
    reviews: int = 0
    raised: int = 0
    confirmed: int = 0

    @property
    def rate(self) -> str:
        return f"{self.confirmed / self.raised:.0%}" if self.raised else ""


@transaction.atomic
def save_reviewer(actor: Actor, project: Project, name: str, values: Mapping[str, object]) -> None:
    actor.must_be_person("change a reviewer")
    reviewer = reviewers_of(project).get(name) or Reviewer(project=project, name=name)
    for field, value in values.items():
        setattr(reviewer, field, value)
    Touch(reviewer.paths)
    # A shipped reviewer whose words are unchanged keeps up with later releases.
    reviewer.knowledge = "" if reviewer.knowledge == AXES.get(name) else reviewer.knowledge
    reviewer.save()
    summary = f"The reviewer {name} of {project} is {'on' if reviewer.is_on else 'off'}"
    body = f"paths: {reviewer.paths or 'any'}\n\n{reviewer.knowledge}".strip()
    record(actor, "settings", summary, body, project_id=project.pk)


@transaction.atomic
def remove_reviewer(actor: Actor, project: Project, name: str) -> None:
    actor.must_be_person("remove a reviewer")
    if name in AXES or not project.reviewers.filter(name=name).delete()[0]:
        raise Refusal(f"{project} has no reviewer of your own called {name}.")
    record(actor, "settings", f"Removed the reviewer {name} of {project}", project_id=project.pk)


def importable(project: Project) -> dict[str, str]:
    """From the target branch, so that no lane can write its own reviewer."""
    repository, tip = project.repository, project.target.tip()
    paths = filter(AGENT_FILE.fullmatch, repository.files(tip))
    texts = ((path, (repository.read(tip, path) or b"").decode(errors="replace")) for path in paths)
    known = reviewers_of(project)
    agents = (agent_in(path, text) for path, text in texts)
    return {name: knowledge for name, knowledge in agents if knowledge and name not in known}


def agent_in(path: str, text: str) -> tuple[str, str]:
    text = "\n".join(clean_lines(text))
    front = FRONT_MATTER.match(text)
    named = re.search(r"^name: *[\"']?([^\n\"']+)", front[1], re.M) if front else None
    name = named[1] if named else PurePosixPath(path).stem
    return tidy_name(name), text[front.end() if front else 0 :].strip()


def tidy_name(name: str) -> str:
    return " ".join(name.lower().split())[:LONGEST_NAME]


@transaction.atomic
def import_reviewers(actor: Actor, project: Project) -> list[str]:
    """They come in switched off, since not every agent there is a reviewer."""
    found = importable(project)
    for name, knowledge in found.items():
        save_reviewer(actor, project, name, {"knowledge": knowledge, "is_on": False})
    return list(found)


def records(project: Project) -> dict[str, Record]:
    """By reviewer. The person's ruling counts over the trial, and all segments count as one."""
    tallies: dict[str, Counter[str]] = defaultdict(Counter)

    def tally(kind: str, name: str) -> Counter[str]:
        return tallies[name if kind == Review.Kind.ADVERSARIAL else f"{kind} review"]

    reviews = Review.objects.filter(ticket__project=project).exclude(verdict="").order_by()
    for kind, name, number in reviews.values_list("kind", "name").annotate(Count("id")):
        tally(kind, name)["reviews"] += number
    raised = Finding.objects.filter(review__ticket__project=project).exclude(status__in=UNDECIDED)
    rows = raised.order_by().values_list("review__kind", "review__name", "status", "ruling")
    for kind, name, status, ruling, number in rows.annotate(Count("id")):
        was_right = ruling != "dismissed" if ruling else status == Finding.Status.CONFIRMED
        tally(kind, name).update(raised=number, confirmed=number * was_right)
    return {name: Record(**counts) for name, counts in tallies.items()}
