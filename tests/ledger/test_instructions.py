import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from ledger.actors import Refusal
from ledger.instructions import read_instructions
from ledger.models import Rule
from ledger.rules import rules_for
from tests.ledger.support import sentinel

SAMPLE = """\
---
title: Notes
---
# Shop
<!-- generated -->
@docs/more.md

Keep money in cents,
never in floats.

## Tests

Before a commit, run:

```sh
# all of them
pytest -q
```

Never:
- skip a test
- [ ] edit `café.py`
  - or its tests
"""
EXPECTED = [
    ("Shop", "Keep money in cents, never in floats."),
    ("Tests", "Before a commit, run:\n```sh\n# all of them\npytest -q\n```"),
    ("Tests", "Never: skip a test"),
    ("Tests", "Never: edit `café.py`\n- or its tests"),
]


@pytest.mark.parametrize(
    "saved",
    [
        SAMPLE,
        "\ufeff" + SAMPLE.replace("\n", "\r\n"),
        SAMPLE.replace("\n", "\r"),
        SAMPLE.replace("\n- ", "\n• "),
        SAMPLE.replace("\n- ", "\n*\u00a0"),
        SAMPLE.replace("\n", "  \n"),
        SAMPLE.replace("é", "e\u0301"),
        "\n\n" + SAMPLE.rstrip(),
    ],
    ids=range(8),
)
def test_as_people_save_it(saved):
    found = read_instructions("CLAUDE.md", saved.encode())
    assert [(one.heading, one.text) for one in found] == EXPECTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (SAMPLE.encode("utf-16"), "not UTF-8"),
        (SAMPLE.encode("utf-16-le").replace(b"\xe9", b"e"), "NUL bytes"),
        (SAMPLE.encode("cp1252"), "not UTF-8"),
        (b"x" * 300_000, "larger than"),
        (b"- x\n" * 400, "more than 300"),
    ],
    ids=range(5),
)
def test_what_cannot_be_read_says_why(content, cause):
    with pytest.raises(Refusal, match=cause):
        read_instructions("CLAUDE.md", content)


def test_the_projects_files_become_untraced_proposals_once(person, project, repo):
    (repo.path / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.commit({"AGENTS.md": SAMPLE, "shop/CLAUDE.md": "- Use Decimal.\n"})
    page = person.post(reverse("import-rules"), follow=True).text
    assert "Proposed 5 rules" in page and page.count(">Untraced<") == 5
    assert Rule.objects.first().imported_from == "AGENTS.md:8"
    assert Rule.objects.last().paths == ["shop/"]
    assert rules_for(project.pk, "coder", bool) == []
    person.post(reverse("decline-imports"))
    upload = {"file": SimpleUploadedFile("CLAUDE.md", SAMPLE.encode())}
    assert "4 had been seen" in person.post(reverse("import-rules"), upload, follow=True).text
    assert {rule.state for rule in Rule.objects.all()} == {"declined"}


def test_a_bad_file_imports_nothing(project, tmp_path, capsys):
    (tmp_path / "AGENTS.md").write_text("- fine\n- " + "long " * 1000)
    status, said = sentinel(capsys, "ledger", "import-rules", tmp_path / "AGENTS.md")
    assert status == 2 and "AGENTS.md:2" in said and not Rule.objects.exists()
    assert "no CLAUDE.md or AGENTS.md" in sentinel(capsys, "ledger", "import-rules")[1]
