from collections.abc import Collection
from typing import Any

from django import forms

from lanes.forms.fields import Text, check_patterns, tick, whole_number
from lanes.forms.settings import SettingsForm
from lanes.review.reviewers import LONGEST_NAME, tidy_name


class ReviewsForm(SettingsForm):
    review_rounds = whole_number(
        "Rounds", "After this many, open findings come to you instead of the coder.", most=10
    )
    is_paired_by_default = tick(
        "New tickets take the paired process",
        "An agreed plan first, and then one reviewed segment at a time.",
    )


class ReviewerForm(forms.Form):
    name = Text("Name", example="trading", is_code=False, required=True)
    knowledge = Text(
        "What it knows and looks for",
        "Sentinel adds the brief, the change and how to report a finding.",
        rows=10,
        is_code=False,
        required=True,
    )
    paths = Text(
        "Paths",
        "It is called when one of these changes. Left empty, it reviews every change.",
        example="trading/, **/*.sql",
        check=check_patterns,
    )
    is_on = tick("Switched on")

    def __init__(self, data: Any, initial: dict[str, Any], taken: Collection[str]) -> None:
        super().__init__(data, initial=initial)
        self.taken = set(taken) - {initial.get("name")}
        # Its record is kept under its name.
        self.fields["name"].disabled = "name" in initial

    def clean_name(self) -> str:
        typed = self.cleaned_data["name"]
        if len(typed) > LONGEST_NAME:
            raise forms.ValidationError(f"A name may have {LONGEST_NAME} characters.")
        if (name := tidy_name(typed)) in self.taken:
            raise forms.ValidationError(f"There is a reviewer called {name} already.")
        return name
