"""A project's settings, one form for each tab."""

import re
from pathlib import Path
from typing import Any

from django import forms

from lanes.agents import AGENTS
from lanes.forms.fields import Text, agent_choice, check_patterns, tick, whole_number
from lanes.models import Project, Role
from lanes.models.project import lines

VARIABLE = re.compile(r"[A-Za-z_]\w*\s*=")
GATE_COMMAND = re.compile(r"([\w .+-]{1,40}):\s+\S")


class SettingsForm(forms.Form):
    """Its fields are named like the project's."""

    def __init__(self, project: Project, data: Any = None) -> None:
        self.project = project
        super().__init__(data, initial={name: getattr(project, name) for name in self.base_fields})


def check_variables(text: str) -> None:
    for line in lines(text):
        if not VARIABLE.match(line):
            raise forms.ValidationError(f"Write each line as NAME=value, unlike “{line[:40]}”.")


def check_gate_commands(text: str) -> None:
    names = []
    for line in lines(text):
        if not (named := GATE_COMMAND.match(line)):
            raise forms.ValidationError(f"Give it a name, as in “Lint: {line[:40]}”.")
        names.append(named[1].strip())
    if len(set(names)) < len(names):
        raise forms.ValidationError("Give each command a name of its own.")


class BasicsForm(SettingsForm):
    target_branch = Text(
        "Target branch",
        "Lanes merge into it, and start from its newest commit, here or at its remote.",
        required=True,
    )
    setup_command = Text("Setup command", "Run in every fresh checkout, for lanes and checks.")
    test_command = Text(
        "Test command", "The whole suite. {junit} stands for a fresh path for JUnit XML."
    )

    def clean_target_branch(self) -> str:
        name, known = self.cleaned_data["target_branch"], self.project.repository.branches()
        if name not in known:
            raise forms.ValidationError(
                f"There is no such branch. Some are: {', '.join(known[:8])}."
            )
        return str(name)


class CommandsForm(BasicsForm):
    gate_commands = Text(
        "Further gate commands",
        "One a line. Each is a row of the audit, and must exit 0 before a merge.",
        rows=3,
        example="Lint: ruff check .",
        check=check_gate_commands,
    )
    test_paths = Text(
        "Which files are tests",
        "Paths and globs. Left empty, the usual names of each runner count.",
        rows=2,
        check=check_patterns,
    )
    forbidden_paths = Text(
        "Forbidden paths", "No lane may change these.", rows=2, check=check_patterns
    )
    acknowledged_failures = Text(
        "Acknowledged old failures", "Tests that fail on the target too, one a line.", rows=2
    )
    dev_command = Text("Dev server command", "{port} and $PORT are the lane's own port.")


class SandboxForm(SettingsForm):
    copied_files = Text(
        "Ignored files to copy",
        "Agents can read them, and a copied .env can point every run at your own database.",
        rows=2,
        example=".env",
    )
    variables = Text(
        "Environment",
        "Beyond a short allow-list, runs get only these. {port} and {slot} differ for each run.",
        rows=3,
        example="DATABASE_NAME=test_{slot}",
        check=check_variables,
    )
    allowed_paths = Text("Further writable paths and sockets", "One a line.", rows=2)
    shown_paths = Text(
        "Private files that runs may read",
        "Such as a registry's login.",
        rows=2,
        example="~/.npmrc",
    )
    may_run_unsandboxed = tick(
        "Run without a sandbox where none can be applied",
        "Agents and tests can then do all that you can, approving their own work included.",
    )

    def clean_copied_files(self) -> str:
        root = self.project.repository.path
        for name in lines(self.cleaned_data["copied_files"]):
            if Path(name).is_absolute() or ".." in Path(name).parts or not (root / name).is_file():
                raise forms.ValidationError(f"{name} is not the path of a file from {root}.")
        return str(self.cleaned_data["copied_files"])

    def clean_allowed_paths(self) -> str:
        for name in lines(self.cleaned_data["allowed_paths"]):
            if refusal := self.project.recipe.why_not_allow(Path(name)):
                raise forms.ValidationError(refusal)
        return str(self.cleaned_data["allowed_paths"])


def model_field(tier: str) -> Text:
    return Text("Model", example=f"its {tier} model")


def command_field() -> Text:
    return Text("Command", example="if it needs one")


class AgentsForm(SettingsForm):
    coder_agent = agent_choice("Coder", "None")
    coder_model = model_field("mid")
    coder_command = command_field()
    reviewer_agent = agent_choice("Reviewer", "None")
    reviewer_model = model_field("strong")
    reviewer_command = command_field()
    planner_agent = agent_choice("Planner", "None")
    planner_model = model_field("strongest")
    planner_command = command_field()
    use_api_key = tick(
        "Pass my API key", "Runs are then billed per token, and not to your subscription."
    )
    lint_command = Text(
        "Lint after each write",
        "{file} stands for any changed file. Segments of a plan are linted too.",
        example="case {file} in *.py) ruff check {file};; esac",
    )
    allowed_commands = Text(
        "Allowed commands",
        "The leading words of each, one a line. Left empty, any command may run.",
        rows=2,
    )
    mcp_servers = forms.JSONField(
        label="Further MCP servers",
        help_text='By role, as in {"coder": {"docs": {"command": "docs-mcp", "args": []}}}.',
        required=False,
        widget=forms.Textarea({"rows": 2, "class": "mono"}),
    )

    def clean_mcp_servers(self) -> dict[str, Any]:
        roles = self.cleaned_data["mcp_servers"] or {}
        if not isinstance(roles, dict) or not all(role in Role.values for role in roles):
            raise forms.ValidationError(f"The outer keys are roles: {', '.join(Role.values)}.")
        for servers in roles.values():
            if not isinstance(servers, dict) or not all(map(is_server, servers.values())):
                raise forms.ValidationError("Under each role, give servers a command or a url.")
        return roles

    def clean(self) -> None:
        for role in (Role.CODER, Role.REVIEWER, Role.PLANNER):
            agent = AGENTS.get(self.cleaned_data.get(f"{role}_agent", ""))
            field, needs_one = f"{role}_command", agent and agent.needs_command
            command = self.cleaned_data.get(field)
            if needs_one and not command:
                self.add_error(field, "This agent needs a command.")
            # One that was there before may stay, for when its agent is chosen again.
            elif command and not needs_one and field in self.changed_data:
                self.add_error(field, f"To run this, choose “{AGENTS['command'].label}” beside it.")


def is_server(value: object) -> bool:
    return isinstance(value, dict) and isinstance(value.get("command") or value.get("url"), str)


class LimitsForm(SettingsForm):
    lane_slots = whole_number("Lanes at once", most=256)
    gate_limit = whole_number("Most tickets at the gate", "Past this, no new lane starts.")
    check_slots = whole_number(
        "Checks at once", "Raise it only if two runs of the suite cannot disturb each other.", 16
    )
    check_minutes = whole_number("Minutes for a check")
    max_minutes = whole_number("Minutes for a run")
    silence_minutes = whole_number("Minutes of silence")
    max_turns = whole_number("Turns for a run")
    max_dollars = forms.FloatField(label="Dollars for a run", min_value=0.01)
    squash = tick("Squash", "One commit for each ticket, and no merge commit.")
    batching = tick("Batch merges", "Lanes approved together are tested once, and bisected if red.")


class FleetForm(forms.Form):
    daily_dollars = forms.FloatField(
        label="Daily budget in dollars",
        help_text="For all projects, by agents' costs or tokens. Past it, lanes pause.",
        min_value=0.01,
    )
    disk_gigabytes = forms.FloatField(
        label="Disk limit in GB", help_text="Past it, no agent starts.", min_value=0.1
    )
    webhook = Text("Webhook", "Gets a JSON POST when a ticket needs you.", example="https://…")

    def clean_webhook(self) -> str:
        address = str(self.cleaned_data["webhook"])
        if address and not re.fullmatch(r"https?://[!-~]+", address):
            raise forms.ValidationError("Give an address that starts with http:// or https://.")
        return address
