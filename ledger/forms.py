"""The forms for rules and skills, which the app's pages and the admin share."""

from typing import Any

from django import forms
from django.db import models
from django.utils import timezone

from ledger.actors import Refusal
from ledger.models import Entry, Rule, Skill
from ledger.projects import projects
from ledger.search.form import ticket_number

State = Rule.State


class Prose(forms.CharField):
    """Browsers send CRLF, which would make an untouched text look changed."""

    def __init__(self, rows: int = 2, **options: Any) -> None:
        options["widget"] = forms.Textarea({"rows": rows})
        super().__init__(**options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class Patterns(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(map(quoted, value)) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        try:
            return projects().read_patterns(super().clean(value))
        except Refusal as error:
            raise forms.ValidationError(str(error)) from error


def quoted(pattern: str) -> str:
    is_plain = all(sign.isalnum() or sign in "/*._-" for sign in pattern) and pattern[-1] != "."
    return pattern if is_plain else f"`{pattern}`"


class EntryNumber(forms.CharField):
    def clean(self, value: Any) -> Entry | None:
        number = super().clean(value).lstrip("#")
        entry = Entry.objects.filter(pk=number).first() if number.isdecimal() else None
        if number and not entry:
            raise forms.ValidationError(f"There is no entry #{number}.")
        return entry


def project_choices() -> list[tuple[int | str, str]]:
    return [("", "Every project"), *projects().names().items()]


def form_field(field: models.Field[Any, Any], **options: Any) -> forms.Field | None:
    if isinstance(field, models.TextField):
        return field.formfield(form_class=Prose)
    if isinstance(field, models.DateField):
        day = forms.DateInput({"type": "date"}, "%Y-%m-%d")
        return field.formfield(widget=day, show_hidden_initial=False)
    return field.formfield(**options)


class VersionForm(forms.ModelForm):  # type: ignore[type-arg]
    project_id = forms.TypedChoiceField(
        label="Project", choices=project_choices, coerce=int, empty_value=None, required=False
    )
    opened = forms.IntegerField(widget=forms.HiddenInput, required=False)

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.initial["opened"] = self.instance.version

    def clean(self) -> None:
        if self.instance.pk and self.cleaned_data.get("opened") != self.instance.version:
            self.data = {**dict(self.data.items()), "opened": self.instance.version}
            raise forms.ValidationError(
                f"{self.instance} has changed since this page was opened, and is now at version "
                f"{self.instance.version}. Save again to replace that with what is below."
            )


class RuleForm(VersionForm):
    entry = EntryNumber(
        label="Ledger entry",
        required=False,
        max_length=18,
        help_text="Its number. It can stand in for a reason.",
    )
    paths = Patterns(
        required=False, help_text="Files, folders and globs, as in TOUCH. Empty means everywhere."
    )

    class Meta:
        model = Rule
        fields = [
            *("text", "state", "words", "said_on", "said_where", "reason", "entry"),
            *("project_id", "role", "paths", "review_on"),
        ]
        formfield_callback = form_field

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        was_enacted = self.instance.state in (State.ACTIVE, State.RETIRED)
        others = [State.RETIRED] if was_enacted else [State.PROPOSED, State.DECLINED]
        states = [State.ACTIVE, *others] if self.instance.pk else [State.ACTIVE]
        self.fields["state"] = forms.ChoiceField(choices=[(s.value, s.label) for s in states])

    def clean_said_on(self) -> Any:
        day = self.cleaned_data["said_on"]
        # The server counts days in UTC, and the person may be a day ahead.
        if day and (day - timezone.localdate()).days > 1:
            raise forms.ValidationError("That day has not come yet.")
        return day


class SkillForm(VersionForm):
    class Meta:
        model = Skill
        fields = ["name", "text", "project_id", "role", "source", "in_use"]
        formfield_callback = form_field

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["text"].widget.attrs["rows"] = 14


class DecisionForm(forms.Form):
    words = Prose(3, label="What did you decide?", help_text="It is kept in your exact words.")
    reason = Prose(label="Why?", required=False)
    ticket = forms.CharField(required=False, help_text="If it concerns one, such as T-42.")

    def clean_ticket(self) -> int | None:
        return ticket_number(self.cleaned_data["ticket"])


class CorrectionForm(forms.Form):
    words = Prose(3, label="What is right?", help_text="These words can become a rule.")
    cause = Prose(label="What caused the mistake?")
