from typing import Any

from django import forms

from lanes.agents import AGENTS
from lanes.detection import files_worth_copying
from lanes.forms.fields import Text, agent_choice
from lanes.forms.settings import BasicsForm
from lanes.models import Project


class NewProjectForm(BasicsForm):
    """Starts from what was detected."""

    coder_agent = agent_choice("Agent", "None yet", "It uses the login that you already have.")
    coder_command = Text(
        "Agent command",
        "It gets the brief on standard input, commits, and writes a report to $SENTINEL_REPORT.",
    )
    copied_files = forms.MultipleChoiceField(
        label="Ignored files to copy into every checkout",
        help_text="Agents can read them, and a copied .env can point runs at your own database.",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(project, data)
        offer = self.fields["copied_files"]
        assert isinstance(offer, forms.MultipleChoiceField)
        offer.choices = [(name, name) for name in files_worth_copying(project.repository)]
        if not offer.choices:
            del self.fields["copied_files"]

    def clean(self) -> None:
        agent = AGENTS.get(self.cleaned_data.get("coder_agent", ""))
        if self.cleaned_data.get("coder_command") and not (agent and agent.needs_command):
            self.cleaned_data["coder_agent"] = "command"
        elif agent and agent.needs_command and not self.cleaned_data.get("coder_command"):
            self.add_error("coder_command", "This agent needs a command.")

    def filled_project(self) -> Project:
        values = self.cleaned_data
        values["copied_files"] = "\n".join(values.get("copied_files", ()))
        for name, value in values.items():
            setattr(self.project, name, value)
        self.project.use_for_every_role(values["coder_agent"])
        return self.project
