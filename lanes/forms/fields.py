from collections.abc import Callable
from typing import Any

from django import forms

from lanes.agents import AGENTS
from lanes.formats.brief import MAX_BRIEF_CHARS, BriefError
from lanes.formats.touch import Touch


class Text(forms.CharField):
    """Optional unless said otherwise. With `rows` it takes several lines."""

    def __init__(
        self,
        label: str,
        help_text: str = "",
        *,
        rows: int = 0,
        example: str = "",
        is_code: bool = True,
        check: Callable[[str], None] | None = None,
        required: bool = False,
    ) -> None:
        attrs: dict[str, Any] = {"placeholder": example, "autocomplete": "off"}
        attrs |= {"class": "mono", "spellcheck": "false"} if is_code else {}
        super().__init__(
            label=label,
            help_text=help_text,
            required=required,
            widget=forms.Textarea(attrs | {"rows": rows}) if rows else forms.TextInput(attrs),
            max_length=MAX_BRIEF_CHARS,
            validators=[check] if check else [],
        )
        # The browser would silently cut off a longer paste.
        del self.widget.attrs["maxlength"]

    def to_python(self, value: Any) -> str:
        return str(super().to_python(value)).replace("\r\n", "\n")


def whole_number(label: str, help_text: str = "", most: int = 100_000) -> forms.IntegerField:
    return forms.IntegerField(label=label, help_text=help_text, min_value=1, max_value=most)


def tick(label: str, help_text: str = "") -> forms.BooleanField:
    return forms.BooleanField(label=label, help_text=help_text, required=False)


def agent_choice(label: str, none: str, help_text: str = "") -> forms.ChoiceField:
    def choices() -> list[tuple[str, str]]:
        return [("", none)] + [
            (name, agent.label + ("" if agent.is_installed() else " (not installed)"))
            for name, agent in AGENTS.items()
        ]

    return forms.ChoiceField(label=label, help_text=help_text, choices=choices, required=False)


def check_patterns(text: str) -> None:
    try:
        Touch(text)
    except BriefError as error:
        raise forms.ValidationError(str(error)) from error
