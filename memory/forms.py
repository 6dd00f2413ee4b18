from django import forms


class NoteForm(forms.Form):
    text = forms.CharField(
        label="Finding",
        widget=forms.Textarea({"rows": 6, "autofocus": True}),
        help_text="One finding that stands by itself. Agents take it as information, not a rule.",
    )
    paths = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 2, "class": "mono", "spellcheck": "false"}),
        help_text="Files, folders or globs, one a line or between commas. "
        "The note is marked stale when a merge changes one.",
    )

    def clean_paths(self) -> list[str]:
        typed = self.cleaned_data["paths"].replace(",", "\n").replace("\\", "/")
        return [path.strip().strip("`\"'").lstrip("/") for path in typed.splitlines()]
