"""A project with a scripted command agent, and short ways to take tickets through it."""

import sys
import time
from pathlib import Path

from lanes.actions.projects import add_project, change_settings
from lanes.actions.tickets import add_ticket, start_ticket, take_branch
from lanes.gate.approvals import approve
from lanes.models import Lane, Project, Ticket
from ledger.actors import PERSON
from ledger.models import Entry
from tests.support.repos import QUICK_TEST

AGENT = f"sh {Path(__file__).with_name('agent.sh')}"
PATIENCE = 60


def until(condition, describe=lambda: ""):
    """Returns the first true answer."""
    deadline = time.monotonic() + PATIENCE
    while not (answer := condition()):
        assert time.monotonic() < deadline, f"It never happened. {describe()}"
        time.sleep(0.02)
    return answer


def scripted(script):
    """A description that makes tests/support/agent.sh run this shell script."""
    return f"```agent\n{script}\n```"


class Shop:
    def __init__(self, repo, **settings):
        self.repo, self.cues = repo, repo.path.parent / f"{repo.path.name}-cues"
        self.cues.mkdir()
        usual = {
            "name": repo.path.name,
            "path": str(repo.path),
            "target_branch": "main",
            "test_command": QUICK_TEST,
            "coder_agent": "command",
            "coder_command": AGENT,
            "variables": f"PYTHON={sys.executable}\nCUES={self.cues}",
            "check_slots": 2,
        }
        self.project = add_project(PERSON, Project(**usual | settings))

    def set(self, **settings):
        change_settings(PERSON, self.project, settings)

    def cue(self, name):
        (self.cues / name).touch()

    def draft(self, script, task="Do the work", touch="", after="", **fields):
        description = scripted(script) + (f"\n\nDepends on: {after}" if after else "")
        ticket = Ticket(
            project=self.project, task=task, touch=touch, description=description, **fields
        )
        return add_ticket(PERSON, ticket)

    def start(self, script, *arguments, **fields):
        ticket = self.draft(script, *arguments, **fields)
        start_ticket(PERSON, ticket)
        return ticket

    def branch(self, name, files, report=None, **fields):
        """Work made elsewhere, which reaches the gate sooner than a lane does."""
        self.repo.branch(name, files)
        ticket = Ticket(project=self.project, **{"task": name} | fields)
        return take_branch(PERSON, ticket, name, report)

    def wait_for(self, ticket, condition):
        def holds():
            ticket.refresh_from_db()
            return condition()

        until(holds, lambda: f"{ticket} is {ticket.state}: {ticket.remark}\n{self.story(ticket)}")
        return ticket

    def wait(self, ticket, *states):
        return self.wait_for(ticket, lambda: ticket.state in (states or ("at_gate",)))

    def wait_for_output(self, ticket, text):
        def has_it():
            return (run := ticket.last_run()) and text in run.files.output("agent")

        return self.wait_for(ticket, has_it)

    def approve(self, ticket):
        approve(PERSON, self.wait(ticket).audit)

    def merge(self, ticket):
        self.approve(ticket)
        return self.wait(ticket, "merged")

    def wait_for_teardown(self, ticket):
        return self.wait_for(ticket, lambda: not Lane.objects.filter(ticket=ticket).exists())

    def entries(self, ticket, kind=None):
        entries = Entry.objects.filter(ticket_id=ticket.pk).order_by("id")
        return list(entries.filter(kind=kind) if kind else entries)

    def story(self, ticket):
        told = [f"{entry.summary} | {entry.body[:300]!r}" for entry in self.entries(ticket)]
        outputs = [run.files.output("agent")[-1000:] for run in ticket.runs.all()]
        return "\n".join([*told[-40:], *outputs[-2:]])


def row(ticket, name):
    return next(row for row in ticket.audit.checks if row["name"] == name)
