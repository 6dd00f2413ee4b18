"""Reading a search as it was typed, in the browser or on the command line."""

import re
from typing import Any

from django import forms

from ledger.search.query import LAST_ID, Query

MAX_QUERY_CHARS = 2000
# Git's own least. Anything shorter matches a large share of all commits.
COMMIT_PREFIX = re.compile(r"[0-9a-f]{4,64}")
TOO_LONG = f"Search for at most {MAX_QUERY_CHARS:,} characters."


class Text(forms.CharField):
    def __init__(self) -> None:
        super().__init__(
            required=False, max_length=MAX_QUERY_CHARS, error_messages={"max_length": TOO_LONG}
        )

    def to_python(self, value: Any) -> str | None:
        return super().to_python(re.sub("[\0\ud800-\udfff]", " ", str(value or "")))


def day_field() -> forms.DateField:
    return forms.DateField(
        required=False,
        input_formats=["%Y-%m-%d", "%Y/%m/%d"],
        error_messages={"invalid": "Write a date as year, month and day, such as 2027-01-31."},
    )


class SearchForm(forms.Form):
    q = Text()
    ticket = Text()
    kind = Text()
    author = Text()
    since = day_field()
    until = day_field()
    commit = Text()
    path = Text()
    before = forms.IntegerField(required=False, min_value=1, max_value=LAST_ID)

    def clean_ticket(self) -> int | None:
        return ticket_number(self.cleaned_data["ticket"])

    def clean_commit(self) -> str:
        return commit_prefix(self.cleaned_data["commit"])

    def clean_path(self) -> str:
        return str(self.cleaned_data["path"]).removeprefix("./").strip("/")

    @property
    def problem(self) -> str:
        return " ".join(str(error) for errors in self.errors.values() for error in errors)

    def query(self, project: int | None) -> Query:
        values: dict[str, Any] = dict(self.cleaned_data, project=project)
        values |= {name: values[name].lower() for name in ("kind", "author")}
        return Query(values.pop("q"), before=values.pop("before") or LAST_ID, **values)


def ticket_number(text: str) -> int | None:
    number = re.fullmatch(r"(?:#|T[- ]?)?([1-9]\d{0,14})", text, re.IGNORECASE)
    if text and not number:
        raise forms.ValidationError("Write a ticket as T-42, or as 42.")
    return int(number[1]) if number else None


def commit_prefix(text: str) -> str:
    if text and not COMMIT_PREFIX.fullmatch(text.lower()):
        raise forms.ValidationError("Give at least the first four characters of a commit's id.")
    return text.lower()
