from urllib.parse import parse_qs, urlsplit

import pytest
from django.test import Client
from django.urls import reverse

from lanes.models import Project
from memory.importing import import_notes, read_notes
from memory.models import Note
from memory.templatetags.notes import excerpt
from tests.memory.support import CODER, json_lines, noted


@pytest.fixture(autouse=True)
def project(database):
    return Project.objects.create(pk=1, name="shop", path="/shop", target_branch="main")


@pytest.mark.parametrize(
    ("text", "query", "shown"),
    [
        ("a <b> & amp", "amp b", "a &lt;<mark>b</mark>&gt; &amp; <mark>amp</mark>"),
        ("applyDiscount miscount", "discount count", "apply<mark>Discount</mark> miscount"),
        ("<i>", "", "&lt;i&gt;"),
        ("x " * 300 + "cache", "cache", "…" + "x " * 40 + "<mark>cache</mark>"),
    ],
    ids=["escaped", "parts", "no query", "late"],
)
def test_an_excerpt_marks_the_words_and_stays_text(text, query, shown):
    assert excerpt(text, query) == shown


def test_paging_reaches_every_note_of_the_project_once(person):
    lines = json_lines(*(f"Finding {n}" for n in range(45))).splitlines()
    own = import_notes(CODER, 1, read_notes(lines), "file")
    [foreign] = noted("Elsewhere", project=2)
    first = person.get(reverse("memory"), {"before": "²", "show": "nonsense"}).context
    second = person.get(reverse("memory"), {"before": first["older"]}).context
    assert first["notes"] + second["notes"] == own[::-1]
    assert not second["older"]
    assert list(person.get(reverse("memory"), {"q": "n-3"}).context["notes"]) == [own[2]]
    assert not person.get(reverse("memory"), {"q": str(foreign)}).context["notes"]


def test_a_refused_note_stays_in_the_form(person):
    page = person.post(reverse("new-note"), {"text": "word " * 2000})
    assert "at most 8,000 characters" in page.text and "word word" in page.text
    assert not Note.objects.exists()


def test_paths_are_taken_as_people_type_them(person):
    person.post(reverse("new-note"), {"text": "x", "paths": '`a.py`, /b/\r\n\r\n"c d\\e.py"'})
    assert Note.objects.get().paths == ["a.py", "b", "c d/e.py"]


def test_a_long_note_is_promoted_in_part_and_says_so(person):
    [note] = noted("超" * 8000)
    address = person.get(note.get_absolute_url()).context["promote_url"]
    assert len(address) < 7000
    assert parse_qs(urlsplit(address).query)["text"][0].endswith("超… (the rest is in N-1)")


def test_only_a_post_from_the_signed_in_person_withdraws(person):
    [note] = noted("Keep me")
    address = reverse("withdraw-note", args=[note.pk])
    assert Client(headers={"Host": "127.0.0.1"}).post(address).status_code == 403
    assert person.get(address).status_code == 405
    assert Note.objects.get().state == "current"
