from dataclasses import asdict, fields
from typing import Any

from django import forms

from lanes.formats.brief import Brief
from lanes.formats.report import MAX_REPORT_BYTES
from lanes.forms.fields import Text, agent_choice, check_patterns
from lanes.models import Project, Ticket

KINDS = [
    (Ticket.Kind.CHANGE, "A change"),
    (Ticket.Kind.EXPLORATION, "An exploration: notes, no diff"),
]
PROCESSES = [
    ("", "The project's"),
    (Ticket.Process.DIRECT, "Direct: code, then review"),
    (Ticket.Process.PAIRED, "Paired: a plan, then segments"),
]


class BriefFields(forms.Form):
    task = Text(
        "TASK",
        "One vertical change. Paste a whole brief here, and it fills the form.",
        rows=2,
        example="Clamp discounts so that a price never goes below zero",
        is_code=False,
        required=True,
    )
    touch = Text(
        "TOUCH",
        "The paths and globs that it may change.",
        rows=2,
        example="shop/prices.py, tests/",
        check=check_patterns,
    )
    rails = Text(
        "RAILS", "What it must not do.", rows=1, example="no new dependencies", is_code=False
    )

    def ticket_in(self, project: Project) -> Ticket:
        """Unsaved, from whichever fields are valid."""
        values = dict(self.cleaned_data)
        brief = Brief(*(values.get(field.name, "") for field in fields(Brief)))
        own = {field.name for field in Ticket._meta.fields}
        others = {name: value for name, value in values.items() if name in own and value}
        return Ticket(project=project, **others | asdict(brief))


class BriefForm(BriefFields):
    done = Text(
        "DONE",
        "How to tell that it is finished.",
        rows=1,
        example="suite green; a regression test covers it",
        is_code=False,
    )
    description = Text(
        "Description",
        "Markdown. A line such as “Depends on: T-1” makes it wait for that ticket.",
        rows=5,
        is_code=False,
    )
    kind = forms.ChoiceField(label="Kind", choices=KINDS, required=False)
    process = forms.ChoiceField(label="Process", choices=PROCESSES, required=False)
    priority = forms.IntegerField(
        label="Priority",
        help_text="Higher starts first.",
        required=False,
        min_value=-99,
        max_value=99,
    )
    agent = agent_choice("Agent", "The project's")
    model = Text("Model", example="the project's")

    @classmethod
    def of(cls, ticket: Ticket, data: Any = None) -> BriefForm:
        return cls(data, initial={name: getattr(ticket, name) for name in cls.base_fields})


class BranchForm(BriefFields):
    ref = Text("Branch or commit", "Work that was made elsewhere.", required=True)
    report = Text("Report", "Optional. Its claims are checked like a lane's.", rows=8)
    field_order = ["ref"]

    def __init__(self, data: Any = None) -> None:
        super().__init__(data)
        self.fields["ref"].widget.attrs["list"] = "branches"
        self.fields["task"].required = False
        self.fields["task"].help_text = "Left empty, it is the last commit's subject."
        self.fields["report"].validators = [check_report_size]


def check_report_size(text: str) -> None:
    if len(text.encode()) > MAX_REPORT_BYTES:
        raise forms.ValidationError(f"A report may have {MAX_REPORT_BYTES:,} bytes.")
