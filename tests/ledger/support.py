import sqlite3
from contextlib import closing

from django.conf import settings
from django.db import transaction

from ledger.actors import PERSON, SENTINEL, Actor
from ledger.chain import record
from ledger.models import Rule
from ledger.rules import save_rule
from ledger.triggers import TRIGGERS
from sentinel_web.cli import main

CODER = Actor("coder run-7")
PROVENANCE = {
    "words": "never floats for money",
    "said_on": "2024-03-01",
    "said_where": "the review of T-1",
    "reason": "A cent went missing.",
}


def add(summary, body="", kind="check", actor=SENTINEL, **more):
    with transaction.atomic():
        return record(actor, kind, summary, body, **more)


def enact(text="Keep money in cents.", **fields):
    rule = Rule(text=text, **PROVENANCE | fields)
    save_rule(PERSON, rule)
    rule.refresh_from_db()
    return rule


def rule_form(**fields):
    usual = {"text": "Keep money in cents.", "state": "active", "review_on": "2999-01-01"}
    return usual | PROVENANCE | fields


def merged_ticket(project_id, number=1, commits=("a1b2c3d4" * 5, "e5f6a7b8" * 5)):
    """The entries that a ticket leaves on its way to the target."""
    place = {"project_id": project_id, "ticket_id": number}
    name, head = f"T-{number}", commits[-1]
    brief = "TASK    Clamp discounts at zero\nTOUCH   shop/prices.py, tests/"
    add(f"Drafted {name}: Clamp discounts at zero", brief, "ticket", PERSON, **place)
    add(f"Report from {name}", "## Suite\n412 passed", "report", CODER, commit=head, **place)
    add(f"Auditing {name} at {head[:7]}", kind="audit", commit=head, **place)
    measured = "claimed: 412 passed\nmeasured: 412 passed, 0 skipped"
    add(f"{name} Suite: passed", measured, commit=head, verdict="passed", runs=["a1"], **place)
    add(f"{name} passed its audit", kind="verdict", commit=head, verdict="passed", **place)
    reviewer = Actor("reviewer run-8")
    add(f"Review of {name}: approved", "Refunds are left alone.", "review", reviewer, **place)
    add(f"Approved {name} at {head[:7]}", "Suite: passed", "approval", PERSON, **place)
    summary, landed = f"Merged {name} into main: Clamp discounts at zero", commits[0]
    data = {"commit": landed, "commits": list(commits), "paths": ["shop/prices.py"]}
    return add(summary, "Approved on this evidence:\nSuite: passed", "merge", **data, **place)


def tamper(statement):
    """As somebody would who can write to the database file."""
    path = settings.SENTINEL_HOME.state / "sentinel.sqlite3"
    with closing(sqlite3.connect(path, isolation_level=None)) as raw:
        for trigger in TRIGGERS:
            raw.execute(f"DROP TRIGGER IF EXISTS {trigger}")
        raw.execute(statement)


def sentinel(capsys, *words):
    status = main([str(word) for word in words])
    printed = capsys.readouterr()
    return status, printed.out + printed.err
