from functools import cached_property
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, NamedTuple

from django.conf import settings
from django.db import models

if TYPE_CHECKING:
    from lanes.audit.job import Checker
    from lanes.audit.standard import Standard
    from lanes.workspace.recipe import Recipe
    from lanes.workspace.repository import Repository
    from lanes.workspace.upstream import Target


class Role(models.TextChoices):
    CODER = "coder"
    EXPLORER = "explorer"
    REVIEWER = "reviewer"
    PLANNER = "planner"


LANE_ROLES = (Role.CODER, Role.EXPLORER)


class AgentChoice(NamedTuple):
    agent: str
    model: str
    command: str


def lines(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.splitlines())))


def pairs(text: str, separator: str) -> dict[str, str]:
    split = (line.partition(separator) for line in lines(text))
    return {name.strip(): value.strip() for name, _, value in split}


def text_setting() -> models.TextField[str, str]:
    return models.TextField(default="", blank=True)


class Project(models.Model):
    """Git is imported on first use, so that commands which only read the database start quickly."""

    name = models.TextField()
    path = models.TextField(unique=True)
    target_branch = models.TextField()

    setup_command = text_setting()
    test_command = text_setting()
    gate_commands = text_setting()
    test_paths = text_setting()
    forbidden_paths = text_setting()
    acknowledged_failures = text_setting()
    check_slots = models.PositiveIntegerField(default=1)
    check_minutes = models.PositiveIntegerField(default=30)
    keeps_checks_here = models.BooleanField(default=False)
    # The copied files and the variables that the person lets go to workers, by name.
    sent_to_workers = text_setting()

    copied_files = text_setting()
    variables = text_setting()
    allowed_paths = text_setting()
    shown_paths = text_setting()
    may_run_unsandboxed = models.BooleanField(default=False)

    coder_agent = text_setting()
    coder_model = text_setting()
    coder_command = text_setting()
    reviewer_agent = text_setting()
    reviewer_model = text_setting()
    reviewer_command = text_setting()
    planner_agent = text_setting()
    planner_model = text_setting()
    planner_command = text_setting()
    use_api_key = models.BooleanField(default=False)
    lint_command = text_setting()
    allowed_commands = text_setting()
    dev_command = text_setting()
    # {role: {name: server}}
    mcp_servers = models.JSONField(default=dict, blank=True)

    lane_slots = models.PositiveIntegerField(default=8)
    gate_limit = models.PositiveIntegerField(default=20)
    max_minutes = models.PositiveIntegerField(default=120)
    max_turns = models.PositiveIntegerField(default=300)
    max_dollars = models.FloatField(default=20)
    silence_minutes = models.PositiveIntegerField(default=20)

    review_rounds = models.PositiveIntegerField(default=3)
    is_paired_by_default = models.BooleanField(default=False)

    squash = models.BooleanField(default=False)
    batching = models.BooleanField(default=False)
    verify_command = text_setting()

    # The suite's run on the target alone. Empty while one is due.
    baseline = models.JSONField(default=dict)
    baselines_asked = models.PositiveIntegerField(default=0)
    # Where the target was when Sentinel last looked.
    seen_target = models.TextField(default="")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    def agent_for(self, role: str) -> AgentChoice:
        prefix = Role.CODER if role == Role.EXPLORER else role
        return AgentChoice(*(getattr(self, f"{prefix}_{part}") for part in AgentChoice._fields))

    def use_for_every_role(self, agent: str) -> None:
        """A command is written for one role, so it takes on no other."""
        from lanes.agents import AGENTS

        is_general = agent and not AGENTS[agent].needs_command
        self.coder_agent = agent
        self.reviewer_agent = self.planner_agent = agent if is_general else ""

    @property
    def new_baseline_failures(self) -> list[str]:
        known = set(lines(self.acknowledged_failures))
        return [name for name in self.baseline.get("failures", ()) if name not in known]

    @cached_property
    def repository(self) -> Repository:
        from lanes.workspace.repository import Repository

        return Repository.containing(Path(self.path))

    @property
    def target(self) -> Target:
        from lanes.workspace.upstream import Target

        return Target(self.repository, self.target_branch)

    @property
    def recipe(self) -> Recipe:
        from lanes.workspace.recipe import Recipe

        return Recipe(
            settings.SENTINEL_HOME,
            self.repository,
            setup=self.setup_command,
            copied=lines(self.copied_files),
            variables=pairs(self.variables, "="),
            allowed=lines(self.allowed_paths),
            shown=lines(self.shown_paths),
            may_run_unsandboxed=self.may_run_unsandboxed,
        )

    def checker(self, cancel: Event | None = None) -> Checker:
        from lanes.audit.job import Checker
        from lanes.workers.placement import remote_checker, uses_workers

        if uses_workers(self):
            return remote_checker(self, cancel)
        return Checker(self.recipe, self.check_slots, self.check_minutes * 60, cancel=cancel)

    @property
    def standard(self) -> Standard:
        from lanes.audit.standard import Standard

        return Standard(
            self.test_command,
            acknowledged_failures=lines(self.acknowledged_failures),
            test_paths=lines(self.test_paths),
            gate_commands=pairs(self.gate_commands, ":"),
            forbidden_paths=lines(self.forbidden_paths),
        )
