"""The gate with no engine: jobs run here, one at a time, so each test says when things happen."""

from contextlib import contextmanager, suppress
from dataclasses import asdict
from threading import Event

from django.db import connection

from lanes.audit.verdict import Check, Verdict
from lanes.engine import auditing, deriving, granting, lookout, merging, releasing
from lanes.gate.approvals import approve, approve_together
from lanes.gate.releases import approve_release, commit_for, define_action, propose
from lanes.models import Action, Audit, Project, State, Ticket
from lanes.workspace import repository
from ledger.actors import PERSON, Refusal
from ledger.models import Entry
from tests.support.shop import Shop

# Red if the tree has a file named bad*, or two of one migration. It logs each tree that it sees.
SUITE = """
found=$(ls | grep '^bad'; ls | grep '^0002' | tail -n +2)
echo "$(git rev-parse 'HEAD^{tree}') ${found:+red}" >>"$CUES/tested"
failure=${found:+"<failure message='Objecting to $found'/>"}
echo "<testsuite><testcase name='files'>$failure</testcase></testsuite>" >{junit}
[ -z "$found" ]
"""
SOURCES = (auditing, merging, granting, releasing, deriving)


class Gate(Shop):
    def __init__(self, repo):
        cues = repo.path.parent / f"{repo.path.name}-cues"
        super().__init__(repo, test_command=SUITE, allowed_paths=str(cues))
        Project.objects.update(baseline={"verdict": "passed"}, seen_target=repo.tip())

    def lane(self, name, files=None, verdict=Verdict.PASSED, **fields):
        """A ticket at the gate. Its audit is made up, since the train trusts none."""
        target = self.repo.tip("main")
        head = self.repo.branch(name, files or {name: f"{name}\n"})
        usual = {"task": name, "kind": Ticket.Kind.ELSEWHERE, "state": State.AT_GATE}
        ticket = Ticket.objects.create(
            project=self.project, branch=name, head=head, branch_tip=head, **usual | fields
        )
        self.project.repository.keep(str(ticket), head)
        rows = [asdict(Check("Scope", verdict, "as made up"))]
        commits = {"head": head, "commit": head, "target": target, "base": target}
        ticket.audit = Audit.objects.create(ticket=ticket, checks=rows, verdict=verdict, **commits)
        ticket.save()
        return ticket

    def step(self, source):
        """Runs what is due once. Returns whether any of it would go on at once."""
        goes_on = False
        for job in list(source.due()):
            with suppress(Refusal):
                goes_on |= not job.work(Event())
        return goes_on

    def settle(self, *sources):
        for _ in range(40):
            if not any([self.step(source) for source in sources or SOURCES]):  # noqa: C419
                return
        raise AssertionError("The jobs never came to rest.")

    def look(self):
        self.step(lookout)

    def allow(self, *tickets):
        approve_together(PERSON, [fresh(ticket).audit for ticket in tickets])

    def land(self, name, files=None):
        ticket = self.lane(name, files)
        approve(PERSON, ticket.audit)
        self.settle(merging)
        assert fresh(ticket).state == "merged", self.story(ticket)
        return ticket

    def tested(self, colour=None):
        log = self.cues / "tested"
        lines = [line.split() for line in log.read_text().splitlines()] if log.exists() else []
        return [tree for tree, *red in lines if colour in (None, "red" if red else "green")]

    def tree(self, commit="main"):
        return self.repo.tip(f"{commit}^{{tree}}")

    def files(self):
        return set(self.repo.git("ls-tree", "--name-only", "main").split("\n"))

    def define(self, name, purpose, command, **values):
        values |= {"name": name, "purpose": purpose, "command": command}
        return define_action(PERSON, Action(project=self.project), values)

    def release(self, action, ticket=None):
        release = propose(PERSON, action, "", ticket, "" if ticket else self.repo.tip("main"))
        approve_release(PERSON, release, commit_for(release), action.version)
        return release


def fresh(row):
    row.refresh_from_db()
    return row


def states(*rows):
    return [fresh(row).state for row in rows]


def entries(kind):
    return list(Entry.objects.filter(kind=kind).order_by("id"))


class Crash(BaseException):
    pass


@contextmanager
def crash_at(monkeypatch, number):
    """From its nth write on, to git or the database, the process is as good as dead."""
    writes, run_git = [], repository.run_git

    def count(is_write, what):
        if is_write or len(writes) > number:
            writes.append(what)
            if len(writes) > number:
                raise Crash

    def git(folder, *arguments, **options):
        count({"commit-tree", "update-ref", "notes", "merge"} & set(arguments), arguments)
        return run_git(folder, *arguments, **options)

    def sql(execute, statement, *rest):
        if "SAVEPOINT" not in statement:
            count(statement.startswith(("INSERT", "UPDATE")), statement)
        return execute(statement, *rest)

    with monkeypatch.context() as patch, connection.execute_wrapper(sql), suppress(Crash):
        patch.setattr("lanes.workspace.repository.run_git", git)
        patch.setattr("lanes.workspace.landing.run_git", git)
        yield writes
