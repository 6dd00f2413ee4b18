import io
import sqlite3
import tarfile
from contextlib import closing

import pytest
from django.db import connection

from lanes.gate.merges import write_note
from lanes.models import Approval, Audit, Fleet, State, Ticket
from lanes.workspace.locks import locked
from ledger.models import Entry
from ledger.search.query import Query, search
from ledger.verify import verify
from memory.notes import add_note
from memory.recall import recall
from sentinel_web.backups import staging
from tests.ledger.support import CODER, add, merged_ticket, sentinel, tamper


@pytest.fixture
def backup(project, home, tmp_path, capsys):
    merged_ticket(project.pk)
    (home.state / "results/a1").mkdir()
    (home.state / "results/a1/test.log").write_text("412 passed")
    assert sentinel(capsys, "backup", tmp_path / "saved.tar.gz")[0] == 0
    return tmp_path / "saved.tar.gz"


def test_a_backup_is_private_and_cannot_sign_in(backup, capsys):
    with tarfile.open(backup) as archive:
        assert archive.getnames() == ["sentinel.sqlite3", "ledger-key", "results/a1/test.log"]
    assert backup.stat().st_mode & 0o777 == 0o600
    assert "exists already" in sentinel(capsys, "backup", backup)[1]


def test_going_back_is_on_record_and_can_be_undone(backup, project, repo, home, capsys):
    later = Ticket.objects.create(project=project, task="Later")
    add("After the backup"), add("And another")
    write_note(project, repo.tip(), "a later merge")
    with closing(sqlite3.connect(home.state / "sentinel.sqlite3")) as server:
        assert server.execute("SELECT count(*) FROM ledger_entry").fetchone() == (10,)
        assert sentinel(capsys, "restore", backup)[0] == 0
        assert server.execute("SELECT count(*) FROM ledger_entry").fetchone() == (9,)
    assert Entry.objects.last().kind == "restore" and Fleet.load().paused
    assert Ticket.objects.create(project=project, task="Next").pk == later.pk + 1
    assert not verify().problem
    assert verify().warnings == ["The restore at entry #9 dropped the record of 1 merge."]
    [kept] = (home.state / "backups").glob("before-restore-*")
    sentinel(capsys, "restore", kept)
    assert len(search(Query('"after the backup"'), 5)) == 1 and not verify().problem


def test_recall_in_a_running_process_follows_a_restore(project, home, tmp_path, capsys):
    def found():
        return sorted(hit.note.text for hit in recall(project.pk, "cache"))

    add_note(CODER, project.pk, "Cache one.")
    sentinel(capsys, "backup", tmp_path / "saved.tar.gz")
    add_note(CODER, project.pk, "Cache two.")
    assert found() == ["Cache one.", "Cache two."]
    sentinel(capsys, "restore", tmp_path / "saved.tar.gz")
    [kept] = (home.state / "backups").glob("before-restore-*")
    add_note(CODER, project.pk, "Cache three.")
    assert found() == ["Cache one.", "Cache three."]
    sentinel(capsys, "restore", kept)
    assert found() == ["Cache one.", "Cache two."]


def test_a_new_home_gets_the_key_and_the_evidence(backup, home, capsys):
    tamper("DELETE FROM ledger_entry")
    (home.state / "ledger-key").write_text("another")
    (home.state / "results/a1/test.log").write_text("another home's")
    assert sentinel(capsys, "restore", backup)[0] == 0
    add("Goes on")
    assert (verify().problem, verify().entries) == ("", 10)
    assert (home.state / "results/a1/test.log").read_text() == "412 passed"


def test_a_damaged_database_is_set_aside(backup, home, capsys):
    connection.close()
    (home.state / "sentinel.sqlite3").write_bytes(b"rubbish" * 1000)
    assert sentinel(capsys, "restore", backup)[0] == 0
    assert verify().entries == 9
    assert next(home.state.glob("backups/*/sentinel.sqlite3")).read_bytes().startswith(b"rubbish")


def test_an_approval_does_not_come_back(project, home, tmp_path, capsys):
    ticket = Ticket.objects.create(project=project, task="x", state=State.MERGING)
    Approval.objects.create(ticket=ticket, audit=Audit.objects.create(ticket=ticket))
    sentinel(capsys, "backup", tmp_path / "saved")
    with locked(home.state / "server.lock"):
        assert "Work is under way: T-1" in sentinel(capsys, "restore", tmp_path / "saved")[1]
    sentinel(capsys, "restore", tmp_path / "saved")
    assert (Ticket.objects.get().state, Approval.objects.get().outcome) == ("at_gate", "void")


def test_an_entry_made_meanwhile_is_not_lost(backup, monkeypatch, capsys):
    prepare = staging.prepare
    monkeypatch.setattr(staging, "prepare", lambda *given: (prepare(*given), add("Meanwhile"))[0])
    assert "Something was recorded meanwhile" in sentinel(capsys, "restore", backup)[1]
    assert Entry.objects.last().summary == "Meanwhile" and not verify().problem


def test_a_bad_archive_changes_nothing(backup, tmp_path, capsys):
    whole = backup.read_bytes()
    (tmp_path / "cut").write_bytes(whole[:-4])
    (tmp_path / "text").write_text("hello")
    with tarfile.open(tmp_path / "other", "w:gz") as archive:
        archive.addfile(tarfile.TarInfo("runs/../../../escaped"), io.BytesIO())
    causes = {"cut": "damaged", "text": "not a backup", "other": "no database", "absent": "No such"}
    for name, cause in causes.items():
        status, said = sentinel(capsys, "restore", tmp_path / name)
        assert status == 2 and cause in said
    assert verify().entries == 8 and not list(tmp_path.rglob("escaped"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("UPDATE ledger_entry SET body = '' WHERE id = 2", "Entry #2 has been changed"),
        ("INSERT INTO django_migrations VALUES (99, 'ledger', '9999_x', '2027-01-01')", "newer"),
    ],
)
def test_a_backup_that_cannot_be_trusted_is_refused(backup, tmp_path, capsys, change, cause):
    tamper(change)
    sentinel(capsys, "backup", tmp_path / "bad")
    assert cause in sentinel(capsys, "restore", tmp_path / "bad")[1]
