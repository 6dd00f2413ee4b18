"""Running a real agent CLI in the real sandbox, with nothing of the machine's own login."""

import ctypes
import fcntl
import json
import os
import socket
import struct
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from unittest import mock

import psutil

from lanes.agents import AGENTS, LINE_FILE, Launch, Progress, Tool, read_events
from lanes.workspace.checkout import Checkout
from lanes.workspace.launcher import spares
from lanes.workspace.recipe import Recipe
from lanes.workspace.repository import Repository
from lanes.workspace.supervised import Clerk, Order, Supervised
from tests.support.programs import need
from tests.support.repos import Repo
from tests.support.scripted_model import ScriptedModel

NEW_NETWORK, SET_INTERFACE_FLAGS, UP = 0x40000000, 0x8914, 1
PATIENCE = 120
MODELS = {"gemini": "gemini-2.5-pro", "opencode": "anthropic/claude-sonnet-5-5"}
TOOLS = (
    Tool("report", "Hand in the report.", {"text": "The report"}),
    Tool("ask_scope", "Ask for more files.", {"paths": "Which", "why": "Why"}, optional=["why"]),
    Tool("refuse", "Always fails."),
)
# Stands in for Sentinel: it notes each call, widens the scope to docs/, and wants a report.
CLERK = """
import json, sys
request = json.load(sys.stdin)
with open(sys.argv[1], "a+") as calls:
    print(json.dumps(request), file=calls)
    calls.seek(0)
    reported = any(json.loads(line)["tool"] == "report" for line in calls)
ok, text = request["tool"] != "refuse", "Sentinel heard " + request["tool"]
if request["tool"] == "may_write":
    paths = request["arguments"]["paths"].split("\\n")
    ok = all(p.startswith(("shop/", "docs/")) and "locked" not in p for p in paths)
    text = "Not yours to write: " + " ".join(paths)
if request["tool"] == "may_stop":
    ok, text = reported, "There is no report yet."
print(json.dumps({"ok": ok, "text": text}))
"""


def drop_spare_supervisors():
    """One that was started ahead of its run would stay in the network of that moment."""
    while spares:
        spares.pop().close()


@contextmanager
def only_loopback():
    """Move this thread, and what it starts, to an empty network, where that is permitted."""
    if sys.platform != "linux":
        yield
        return
    libc = ctypes.CDLL(None)
    drop_spare_supervisors()
    with open("/proc/thread-self/ns/net") as original:
        moved = libc.unshare(NEW_NETWORK) == 0
        try:
            if moved:
                with socket.socket() as handle:
                    fcntl.ioctl(handle, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
            yield
        finally:
            drop_spare_supervisors()
            assert not moved or libc.setns(original.fileno(), NEW_NETWORK) == 0


@contextmanager
def scripted_world(user_home):
    """A ScriptedModel, and an environment that holds only a fresh HOME and the way to it.

    A server that is started inside inherits both, and is out of reach of a browser outside.
    """
    with (
        only_loopback(),
        ScriptedModel() as model,
        mock.patch.dict(os.environ, model.variables(user_home), clear=True),
    ):
        yield model


class Lane:
    """One checkout, and a scripted clerk in place of the server."""

    def __init__(self, home, repo, name="T-1"):
        self.home, self.name, self.runs = home, name, []
        self.recipe = Recipe(home, Repository.containing(repo.path))
        self.checkout = Checkout(self.recipe, home.lanes / name)
        self.checkout.create(repo.tip(), "lane", {"main": repo.tip()})
        self.work, self.report = self.checkout.work, self.checkout.root / "report.md"
        self.state = self.checkout.root / "agent"
        self.git = Repo(self.work).git
        self.calls_file = home.state / f"calls-{name}"
        self.calls_file.touch()

    def calls(self, tool):
        requests = map(json.loads, self.calls_file.read_text().splitlines())
        return [request["arguments"] for request in requests if request["tool"] == tool]

    def start(self, agent, prompt="Do the task.", after=None, **options):
        """`after` is a run whose conversation this one resumes."""
        if program := AGENTS[agent].program:
            need(program)
        name, cache = f"{self.name}-{len(self.runs)}", self.recipe.cache("coders")
        briefing, exclusive = self.home.briefings / name, self.home.exclusive
        briefing.mkdir()
        variables = self.checkout.variables(cache, 1, 0)
        defaults = {"tools": TOOLS, "use_api_key": agent not in ("claude", "command")}
        defaults |= {"model": MODELS.get(agent, "")}
        defaults |= {"session": after.progress.session} if after else {}
        folders = (self.work, self.state, briefing, self.report, variables["PATH"])
        launch = Launch(prompt, *folders, exclusive=exclusive, **defaults | options)
        prepared = AGENTS[agent].prepare(launch)
        writable = (self.checkout.root, cache, exclusive)
        policy = self.recipe.policy(*writable, readable=prepared.readable)
        argv = [sys.executable, "-IS", "-c", CLERK, str(self.calls_file)]
        clerk = Clerk(argv, {}, briefing / LINE_FILE)
        supervised = Supervised(self.home.state / "runs" / name)
        order = Order(prepared.steps, self.work, variables, policy, PATIENCE, clerk=clerk)
        order = replace(order, private_server=prepared.private_server)
        supervised.start(order, self.home.doorbell, "")
        self.runs.append(Run(agent, supervised, after))
        return self.runs[-1]

    def run(self, *arguments, **options):
        return self.start(*arguments, **options).wait()

    def shell(self, command, **options):
        return self.run("command", command=command, **options)

    def stop(self):
        for run in self.runs:
            run.supervised.stop()
            run.supervised.wait()


class Run:
    def __init__(self, agent, supervised, previous):
        self.agent, self.supervised, self.previous = agent, supervised, previous

    @property
    def log(self):
        return self.supervised.output("agent")

    def wait(self):
        self.exit = self.supervised.wait()
        self.events, _ = read_events(self.agent, self.supervised.log("agent"), 0, ended=True)
        self.progress = self.previous.progress.resumed() if self.previous else Progress()
        self.progress.add(self.events)
        return self

    def until(self, condition):
        while True:
            alive = self.supervised.is_alive()
            if condition():
                return self
            assert alive, self.log
            time.sleep(0.02)

    def of_kind(self, kind):
        return [event for event in self.events if event.kind == kind]

    def processes(self):
        return descendants(self.supervised)

    def kill(self):
        kill_descendants(self.supervised)
        return self.wait()


def descendants(supervised):
    """Only this run's: its supervisor works in the run's own folder."""
    for process in psutil.process_iter(["cwd"]):
        if process.info["cwd"] == str(supervised.folder):
            with suppress(psutil.NoSuchProcess):
                yield from process.children(recursive=True)


def kill_descendants(supervised):
    """kill -9, of the agent and all that it started."""
    for process in list(descendants(supervised)):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def has_saved(state, text):
    """The CLIs write their history a moment after they send it."""
    with suppress(FileNotFoundError):
        files = [path for path in state.rglob("*") if path.is_file()]
        return any(text.encode() in path.read_bytes() for path in files)
