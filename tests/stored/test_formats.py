"""Homes that earlier releases wrote open whole in this one."""

import json
import os
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from threading import Event
from unittest import mock

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.models.signals import pre_migrate
from django.urls import reverse

from lanes.audit.runs import RunStore
from lanes.engine import merging
from lanes.gate.approvals import approve
from lanes.models import Audit, Run, Ticket
from lanes.views.ticket import TABS
from lanes.workspace.locks import locked
from lanes.workspace.steps import Clerk
from lanes.workspace.switchboard import ask
from ledger.actors import PERSON, Refusal
from ledger.models import Entry
from ledger.search.query import Query, search
from ledger.verify import verify
from memory.models import Note
from memory.notes import add_note
from memory.recall import recall
from sentinel_web import clerk
from sentinel_web.boot import open_database
from tests.ledger.support import sentinel
from tests.stored.samples import DATABASE, FORMATS, SAMPLES_DIRECTORY, columns_of, thaw

each_format = pytest.mark.parametrize("sample", FORMATS, ids=lambda folder: folder.name)
PAGES = """needs-you board graph insights ledger verify-ledger rules playbook memory settings
    fleet-settings reviewers shipping autonomy freeze"""
FIRST_OF_EACH = "entry rule skill note goal release edit-action attempt-output"
NEWER = """INSERT INTO django_migrations VALUES (NULL, 'lanes', '9999_later', '2999-01-01');
    PRAGMA user_version = 1"""


@pytest.fixture
def sample():
    """The oldest format, which has the most migrations to apply."""
    return SAMPLES_DIRECTORY / "c7fffc3"


@pytest.fixture
def unopened(sample, database, home, tmp_path):
    """Pages look for the agents' logins, and must find none of this machine's."""
    connection.close()
    (home.state / DATABASE).unlink()
    bare = {"PATH": os.environ["PATH"], "HOME": str(tmp_path / "user"), "SENTINEL_MODELS": "off"}
    with mock.patch.dict(os.environ, bare, clear=True):
        yield thaw(sample, home)


@pytest.fixture
def opened(unopened):
    open_database()
    return unopened


@contextmanager
def raw(home):
    with closing(sqlite3.connect(home.state / DATABASE, isolation_level=None)) as database:
        yield database


def contents(home, like=None):
    """{table: (columns, rows)}. A search index may be rebuilt, and is judged by searching."""
    with raw(home) as database:
        listed = database.execute("PRAGMA main.table_list")
        tables = {name for _, name, kind, *_ in listed if kind == "table"} - {"sqlite_schema"}
        found = {}
        for table in like or tables:
            columns = like[table][0] if like else columns_of(database, table)
            cells = ", ".join(f'{table}."{column}"' for column in columns)
            found[table] = columns, set(database.execute(f"SELECT {cells} FROM {table}"))
        return found


def assert_nothing_lost(home, before):
    after = contents(home, before)
    # Counters may go up, and the rest stays as it was.
    counters = dict(after.pop("sqlite_sequence")[1])
    assert all(counters[table] >= number for table, number in before["sqlite_sequence"][1])
    for table, (_, rows) in after.items():
        assert before[table][1] - rows == set(), table


def assert_append_only(home):
    changes = ("UPDATE ledger_entry SET body = ''", "DELETE FROM ledger_entry")
    with raw(home) as database:
        for statement in (*changes, "REPLACE INTO ledger_entry SELECT * FROM ledger_entry"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                database.execute(statement)


@each_format
def test_no_row_or_value_is_lost(unopened, home):
    before = contents(home)
    assert [table for table, (_, rows) in before.items() if not rows] == []
    open_database()
    assert_nothing_lost(home, before)
    assert_append_only(home)
    call_command("migrate", check_unapplied=True, skip_checks=True)
    with raw(home) as database:
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []
    result = verify()
    assert (result.problem, result.warnings) == ("", [])
    assert (result.entries, result.heads > 0) == (len(before["ledger_entry"][1]), True)


@each_format
def test_old_entries_notes_and_results_are_found(opened, home):
    assert [entry.kind for entry in search(Query(text="zürich"), 10)] == ["correction"]
    assert [entry.ticket_id for entry in search(Query(text="shipping", kind="merge"), 10)] == [3]
    assert recall(1, "prices in cents")[0].note.text == "Prices are whole cents, never floats."
    assert recall(1, "vat_table.py")[0].note == Note.objects.get(repeats=1)
    again = add_note(PERSON, 1, "Prices are whole cents, never floats.", paths=["docs/money.md"])
    assert (again.repeats, recall(1, "money.md")[0].note) == (1, again)
    cited = {run for audit in Audit.objects.all() for row in audit.checks for run in row["runs"]}
    assert cited and all(RunStore(home).load(run).cases for run in cited)
    endings = {run.files.wait().how for run in Run.objects.all()}
    assert endings == {"exited", "stopped"}


@each_format
def test_every_page_shows_it(opened, person):
    def shown(name, *arguments):
        response = person.get(reverse(name, args=arguments))
        assert response.status_code == 200, (name, arguments)
        return response.getvalue().decode()

    for name in PAGES.split():
        shown(name)
    for name in FIRST_OF_EACH.split():
        shown(name, 1)
    for ticket in Ticket.objects.all():
        assert all(ticket.task in shown("ticket", ticket.pk, tab) for tab in TABS)
    transcripts = "".join(shown("transcript", run.pk) for run in Run.objects.all())
    assert "Adding the fee" in transcripts and "shop/new.py" in transcripts
    assert "Dear things are free." in shown("ticket", 4)
    assert "Why three?" in shown("ticket", 8)


@each_format
def test_work_that_waited_at_the_gate_can_be_merged(opened):
    ticket = Ticket.objects.get(task="Warn")
    approve(PERSON, ticket.audit)
    # Not the whole engine, which would call the sample's webhook and forge.
    for _ in range(5):
        for job in list(merging.due()):
            job.work(Event())
    ticket.refresh_from_db()
    assert (ticket.state, ticket.merge_commit) == ("merged", opened.tip("main"))
    assert verify().problem == ""


@pytest.mark.parametrize("sample", [SAMPLES_DIRECTORY / "166a6be"])
def test_a_post_merge_review_keeps_its_finding(opened, person):
    ticket = Ticket.objects.get(task="rounding")
    assert ticket.reviews.exclude(quarantine=None).get().findings.get().reproduces
    assert "Halves round up." in person.get(reverse("ticket", args=[ticket.pk])).text


def test_each_change_to_a_model_has_its_migration(database):
    call_command("makemigrations", check=True, dry_run=True, skip_checks=True)


def test_remaking_a_table_keeps_its_triggers_and_its_used_numbers(opened, home):
    def remake(**_):
        with connection.schema_editor() as editor:
            editor._remake_table(Entry)
            editor._remake_table(Ticket)

    with raw(home) as database:
        database.executescript("UPDATE sqlite_sequence SET seq = 900; PRAGMA user_version = 1")
    before = contents(home)
    with receiving(pre_migrate, remake):
        open_database()
    assert_nothing_lost(home, before)
    assert_append_only(home)


@contextmanager
def receiving(signal, receiver):
    signal.connect(receiver, sender=Entry._meta.app_config)
    try:
        yield
    finally:
        signal.disconnect(receiver, sender=Entry._meta.app_config)


def test_an_upgrade_that_was_cut_short_passes_for_no_format(unopened, home):
    def die(**_):
        raise KeyboardInterrupt

    with raw(home) as database:
        database.execute("PRAGMA user_version = 1")
        with receiving(pre_migrate, die), pytest.raises(KeyboardInterrupt):
            open_database()
        assert database.execute("PRAGMA user_version").fetchone() == (0,)


def test_a_newer_home_is_refused_and_left_as_it_is(opened, home, capsys):
    with raw(home) as database:
        database.executescript(NEWER)
    connection.close()
    before = (home.state / DATABASE).read_bytes()
    status, said = sentinel(capsys, "status")
    connection.close()
    assert status == 2 and f"{home.root} was written by a newer Sentinel" in said
    assert (home.state / DATABASE).read_bytes() == before


def test_nothing_is_migrated_under_an_older_server(database, home):
    call_command("migrate", "memory", "zero", verbosity=0, skip_checks=True)
    connection.cursor().execute("PRAGMA user_version = 1")
    with locked(home.state / "server.lock"), pytest.raises(Refusal, match="still running"):
        open_database()
    assert "memory_note" not in connection.introspection.table_names()
    open_database()
    assert "memory_note" in connection.introspection.table_names()


def test_an_agent_is_told_to_wait_for_the_upgrade(commands, home):
    connection.cursor().execute("DELETE FROM django_migrations WHERE app = 'memory'")
    connection.cursor().execute("PRAGMA user_version = 1")
    with locked(home.state / "server.lock"):
        answer = ask(
            Clerk([sys.executable, "-m", clerk.__name__, "1"], commands.variables, home.root), b"{}"
        )
    assert json.loads(answer) == {"ok": False, "text": clerk.BEING_UPGRADED}


def test_two_commands_that_migrate_at_once_take_turns(commands, home):
    connection.close()
    (home.state / DATABASE).unlink()
    with ThreadPoolExecutor() as threads:
        both = list(threads.map(commands.run, ["status", "status"]))
    assert [(done.returncode, done.stderr) for done in both] == [(0, "")] * 2
    with raw(home) as database:
        applied = database.execute("SELECT app, name FROM django_migrations").fetchall()
    assert len(applied) == len(set(applied))
