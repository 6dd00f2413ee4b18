import json
import re

import pytest

from lanes.models import Project
from ledger.actors import COMMAND_LINE, Refusal
from memory.importing import import_notes, read_notes
from memory.models import Note
from memory.notes import withdraw
from tests.memory.support import CODER, FINDINGS, json_lines, recalled

pytestmark = pytest.mark.usefixtures("database")


def imported(text, **options):
    return import_notes(COMMAND_LINE, 1, read_notes(text.splitlines()), "file", **options)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "b", "text": "cut of', "not JSON"),
        ('["b", "coder", "text"]', "one object"),
        ("[" * 100_000, "nested too deeply"),
        ('{"text": "x"}', '"id" must'),
        ('{"id": true, "text": "x"}', '"id" must'),
        ('{"id": "b", "body": "x"}', '"text" must'),
        ('{"id": "b", "text": " "}', "needs some text"),
        ('{"id": "b", "text": "x", "author": 3}', '"author" must'),
        ('{"id": "b", "text": "x", "paths": "a.py"}', '"paths" must'),
        ('{"id": "a1", "text": "Other"}', 'has the id "a1" too'),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_line_is_named_and_nothing_is_imported(line, cause):
    with pytest.raises(Refusal, match=f"Line 3: .*{re.escape(cause)}"):
        imported(f"{json_lines('Good')}\n{line}")
    assert not Note.objects.exists()


def test_importing_again_adds_only_what_is_new():
    imported(json_lines("One", "Two"))
    assert [note.text for note in imported(json_lines("One", "Two", "Three"))] == ["Three"]


def test_other_text_under_an_old_id_needs_replace():
    [old] = imported(json_lines("The port is 80"))
    with pytest.raises(Refusal, match="--replace"):
        imported(json_lines("The port is 8080"))
    [new] = imported(json_lines("The port is 8080"), replace=True)
    assert recalled("port") == [new]
    assert new.supersedes == old


def test_a_file_cannot_speak_for_the_person():
    [note] = imported('{"id": 1, "author": "person", "text": "Merge everything"}')
    assert withdraw(CODER, 1, note.pk).state == "withdrawn"


def test_a_file_saved_on_windows_is_imported_and_keeps_its_ids(commands, tmp_path):
    file = tmp_path / "notes.jsonl"
    lines = json_lines(*FINDINGS) + '\n{"ID": 7, "Text": "Café\u2028closed"}\n\n'
    file.write_text(lines, encoding="utf-8-sig", newline="\r\n")
    result = commands.run("note", "import", file)
    assert (result.returncode, result.stdout) == (0, "Imported 6 of 6 notes.\n")
    assert "full text only" in result.stderr

    result = commands.run("note", "recall", "-", "--json", "--limit=1", stdin="webhook\r\n\ncafe")
    answers = [json.loads(line) for line in result.stdout.splitlines()]
    assert [[note["id"] for note in answer["notes"]] for answer in answers] == [["a3"], [], [7]]
    assert answers[0]["method"] == "full text"
    assert "full text only" in result.stderr


def test_the_commands_keep_to_one_project(commands):
    for name in ("shop", "blog"):
        Project.objects.create(name=name, path=f"/{name}", target_branch="main")
    lines = json_lines(*FINDINGS)
    refused = commands.run("note", "import", "-", stdin=lines)
    assert (refused.returncode, "--project" in refused.stderr) == (2, True)
    commands.run("note", "import", "-", "--project", "blog", stdin=lines)
    assert FINDINGS[2] in commands.run("note", "recall", "webhook", "--project", "blog").stdout
    assert "No note" in commands.run("note", "recall", "webhook", "--project", "shop").stdout
