"""Actions, the verify command, grants and suspicions."""

import re
from datetime import datetime
from typing import Any

from django import forms

from lanes.formats.touch import Touch
from lanes.forms.fields import Text, check_patterns, whole_number
from lanes.forms.settings import SettingsForm, check_gate_commands
from lanes.gate.suspects import Suspicion
from lanes.models import Project, Purpose
from ledger.models import Entry

RECENT_ENTRIES = 2000


class ActionForm(forms.Form):
    name = Text("Name", "Lanes propose it by this name.", is_code=False, required=True)
    purpose = forms.ChoiceField(
        label="Kind",
        help_text="An evaluation runs in the sandbox, on the lanes' budget. The others run only "
        "on merged commits, outside the sandbox and with your credentials.",
        choices=[choice for choice in Purpose.choices if choice[0] != Purpose.VERIFY],
    )
    command = Text(
        "Command",
        "Run in a clean checkout of the approved commit, which is also $SENTINEL_COMMIT. For an "
        "evaluation, write one step a line as “Name: command”, the headline first; a step adds "
        "what it spends, in dollars, to the file $SENTINEL_COST.",
        rows=5,
        example="git push origin main",
        required=True,
    )
    keys = Text(
        "Keys for an evaluation",
        "The names of variables to pass on from Sentinel's own environment.",
        example="ANTHROPIC_API_KEY",
    )
    minutes = whole_number("Minutes for each step")

    def clean_name(self) -> str:
        if len(name := " ".join(self.cleaned_data["name"].split())) > 60:
            raise forms.ValidationError("Keep it to 60 characters.")
        return name

    def clean_keys(self) -> str:
        names = self.cleaned_data["keys"].replace(",", " ").replace("$", "").split()
        if not all(re.fullmatch(r"[A-Za-z_]\w*", name) for name in names):
            raise forms.ValidationError("Give the names alone, and not their values.")
        return " ".join(names)

    def clean(self) -> None:
        if self.cleaned_data.get("purpose") != Purpose.EVALUATION:
            self.cleaned_data["keys"] = ""
            return
        try:
            check_gate_commands(self.cleaned_data.get("command", ""))
        except forms.ValidationError as error:
            self.add_error(
                "command", f"Each line is a step with a name of its own. {error.message}"
            )


class VerifyForm(SettingsForm):
    verify_command = Text(
        "Verify command",
        "Run by itself, in the sandbox, after each deploy; without a deploy action, after each "
        "push; without either, after each merge. A ticket is done only once it has exited 0.",
        example="./smoke-test $SENTINEL_COMMIT",
    )


class GrantForm(forms.Form):
    words = Text(
        "Your permission, in your own words",
        "Every merge under it cites these words. Only the limits below decide what it covers.",
        rows=2,
        example="Merge small changes to the docs without asking me.",
        is_code=False,
        required=True,
    )
    paths = Text(
        "Within these paths",
        "Paths and globs, as in TOUCH.",
        example="docs/, *.md",
        check=check_patterns,
        required=True,
    )
    max_files = whole_number("Most files")
    max_lines = whole_number("Most changed lines")

    def clean_paths(self) -> str:
        if not Touch(self.cleaned_data["paths"]).patterns:
            raise forms.ValidationError("Name a path. ** covers all of them.")
        return str(self.cleaned_data["paths"])


def moment(label: str) -> forms.DateTimeField:
    widget = forms.DateTimeInput({"type": "datetime-local"})
    return forms.DateTimeField(label=label, required=False, widget=widget)


class SuspicionForm(forms.Form):
    check = Text("Check or action", example="any", is_code=False)
    reviewer = Text("Reviewer", example="any", is_code=False)
    since = moment("From (UTC)")
    until = moment("Until (UTC)")

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        self.entries = Entry.objects.filter(project_id=project.pk).order_by("-id")
        for name in ("check", "reviewer"):
            self.fields[name].widget.attrs["list"] = f"{name}-names"

    def recent_names(self, key: str, *kinds: str) -> list[str]:
        names = self.entries.filter(kind__in=kinds).values_list(f"data__{key}", flat=True)
        return sorted({str(name) for name in names[:RECENT_ENTRIES] if name})

    def checks(self) -> list[str]:
        return self.recent_names("name", "check", "action")

    def reviewers(self) -> list[str]:
        return self.recent_names("reviewer", "review")

    def known_name(self, typed: str, key: str, *kinds: str) -> str:
        """A misspelt name would list nothing, which looks like good news."""
        entries = self.entries.filter(kind__in=kinds, **{f"data__{key}__iexact": typed})
        if typed and not (found := entries.first()):
            raise forms.ValidationError("The ledger knows no such name in this project.")
        return typed and str(found and found.data[key])

    def clean_check(self) -> str:
        return self.known_name(self.cleaned_data["check"], "name", "check", "action")

    def clean_reviewer(self) -> str:
        return self.known_name(self.cleaned_data["reviewer"], "reviewer", "review")

    def clean(self) -> None:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and since > until:
            self.add_error("until", "The period ends before it begins.")

    @property
    def suspicion(self) -> Suspicion:
        values = self.cleaned_data
        # The last minute that is named belongs to the period.
        until: datetime | None = values["until"] and values["until"].replace(second=59)
        limits = [limit.isoformat() if limit else "" for limit in (values["since"], until)]
        return Suspicion(values["check"], values["reviewer"], *limits)
