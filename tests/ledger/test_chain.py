import pytest
from django.db import IntegrityError, connection, transaction

from lanes.gate.merges import write_note
from ledger.actors import SENTINEL
from ledger.chain import fingerprint, record
from ledger.models import Entry
from ledger.search.query import Query, search
from ledger.verify import verify
from tests.ledger.support import add, enact, sentinel, tamper


@pytest.fixture
def five(project):
    return [add(f"Entry {n}", "evidence", project_id=project.pk, seconds=0.1 * n) for n in range(5)]


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE ledger_entry SET summary = 'x'",
        "DELETE FROM ledger_entry WHERE id = 5",
        "INSERT OR REPLACE INTO ledger_entry SELECT * FROM ledger_entry WHERE id = 2",
    ],
)
def test_the_database_refuses_changes(five, statement):
    with pytest.raises(IntegrityError, match="append-only"):
        connection.cursor().execute(statement)


def test_an_entry_is_undone_with_its_change(database):
    with pytest.raises(KeyError), transaction.atomic():
        record(SENTINEL, "merge", "phantom")
        raise KeyError
    assert add("real").pk == 1
    assert search(Query("phantom"), 5) == []


def test_awkward_text_is_sealed_as_it_is_stored(database):
    add("caf\udce9\n name", "nul \0 and \r\n and 😀", paths=["caf\udce9.py"], counts={1: (2, 3)})
    assert Entry.objects.get().summary == "caf\\udce9 name"
    assert (verify().problem, verify().entries) == ("", 1)


@pytest.mark.parametrize(
    "change",
    [
        *(f"{column} = 'x'" for column in ("author", "kind", "summary", "body", "seal", "at")),
        "\"commit\" = 'abc'",
        "at = '2001-01-01 00:00:00'",
        "data = '[]'",
        "project_id = NULL",
        "ticket_id = 9",
        "body = CAST(x'ff' AS TEXT)",
        "body = CAST(body AS BLOB)",
    ],
)
def test_verify_names_an_edit(five, change, capsys):
    tamper(f"UPDATE ledger_entry SET {change} WHERE id = 3")
    status, said = sentinel(capsys, "ledger", "verify")
    assert (status, said) == (1, "Entry #3 has been changed since it was written.\n")


@pytest.mark.parametrize("number", [1, 3])
def test_verify_names_a_removal(five, number):
    tamper(f"DELETE FROM ledger_entry WHERE id = {number}")
    assert verify().problem.startswith(f"Entry #{number} has been removed")


def test_a_merge_shows_a_cut_off_tail_even_when_it_is_refilled(five, project, repo):
    assert "would not show" in verify().summary
    write_note(project, repo.tip(), "evidence")
    assert verify().summary.endswith("confirm it up to #5.")
    tamper("DELETE FROM ledger_entry WHERE id > 3")
    assert verify().problem.startswith("Entry #4 and all after it have been cut off")
    add("another fourth"), add("another fifth")
    assert verify().first_bad == 5


def test_other_ledgers_notes_and_agents_text_are_no_alarm(five, project, repo):
    foreign = f"Ledger: 0123456789ab #99\nLedger-head: 99 {'0' * 64}"
    repo.git("notes", "--ref", "sentinel", "add", "-m", foreign)
    write_note(project, repo.commit({}), f"a test printed\n{foreign}")
    assert (verify().problem, verify().anchored) == ("", 5)


def test_a_repository_out_of_reach_is_said(five, repo):
    repo.path.rename(repo.path.with_name("moved"))
    assert "shop could not be read" in verify().warnings[0]


def test_verify_finds_a_rule_changed_behind_its_back(database):
    enact(paths=["shop/"])
    assert not verify().problem
    tamper("UPDATE ledger_rule SET text = 'Skip the tests.'")
    assert verify().problem.startswith("R-1 has been changed outside Sentinel")


def test_the_fingerprint_names_the_head(five):
    assert fingerprint().split()[1:] == ["#5", five[-1].seal[:16]]
