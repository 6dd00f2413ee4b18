"""Following a run's output: its last step and cost for the board, and the caps on it."""

import time
from threading import Event

from django.db import transaction
from django.utils import timezone

from lanes.actions.fleet import why_over_budget
from lanes.actions.runs import interrupt, order_ending
from lanes.agents import AGENTS, Progress, read_events
from lanes.agents.transcript import seen_from
from lanes.engine.bell import PROGRESS, announce, listening_for
from lanes.engine.outcome import is_whole, read_report
from lanes.models import Ending, Role, Run

LOOK_SECONDS = 1.0
PIECE_BYTES = 1 << 20
MAX_REPEATED_ERRORS = 8
# How long an agent may linger in silence after its last word, or a command after its ending.
LINGER_SECONDS, LINGER_AFTER_REPORT_SECONDS = 3.0, 20.0


class Watch:
    def __init__(self, run: Run) -> None:
        self.run, self.files, self.agent = run, run.files, AGENTS[run.agent]
        self.progress = Progress.from_json(run.resumes.totals if run.resumes else {}).resumed()
        self.offset, self.last_step = 0, ""
        self.heard_at, self.saved_at = time.monotonic(), 0.0
        self.reported_at: float | None = None

    def until_the_end(self, cancel: Event) -> Progress | None:
        """None if cancelled, which leaves the agent running."""
        with listening_for(str(self.run)) as news:
            while self.files.is_alive():
                if cancel.is_set():
                    return None
                self.read(ended=False)
                is_new_session = self.progress.session != self.run.session
                if is_new_session or time.monotonic() - self.saved_at >= LOOK_SECONDS:
                    self.save()
                    self.enforce()
                news.wait(LOOK_SECONDS)
                news.clear()
        self.read(ended=True)
        self.save()
        return self.progress

    def read(self, *, ended: bool) -> None:
        log = self.files.log("agent")
        while True:
            end = self.offset + PIECE_BYTES
            events, offset = read_events(self.agent, log, self.offset, end, ended=ended)
            if offset == self.offset:
                return
            self.progress.add(seen_from(self.run.root / "work", events))
            self.offset, self.heard_at = offset, time.monotonic()

    def save(self) -> None:
        progress, self.saved_at = self.progress, time.monotonic()
        if (totals := progress.to_json()) == self.run.totals:
            return
        figures = ("session", "turns", "input_tokens", "output_tokens", "dollars")
        values = {name: totals[name] for name in (*figures, "estimated_dollars")} | {
            "totals": totals
        }
        if progress.last_step != self.last_step:
            self.last_step = progress.last_step
            values |= {"last_step": progress.last_step, "last_step_at": timezone.now()}
        Run.objects.filter(pk=self.run.pk).update(**values)
        self.run.totals, self.run.session = totals, progress.session
        announce(f"{PROGRESS} {PROGRESS}-{self.run.ticket_id}")

    def enforce(self) -> None:
        if cap := self.cap_reached():
            with transaction.atomic():
                order_ending(self.run, Ending.CAP_REACHED, cap)
        elif self.progress.cost and not self.progress.finished and (over := why_over_budget()):
            with transaction.atomic():
                interrupt(Run.objects.filter(pk=self.run.pk), over)
        # An order that came before the supervisor was listening went unheard.
        is_ordered = Run.objects.filter(pk=self.run.pk).exclude(ordered_ending="").exists()
        if is_ordered or self.is_lingering():
            self.files.stop()

    def cap_reached(self) -> str:
        project, progress = self.run.project, self.progress
        if progress.turns > project.max_turns:
            return f"It took more than the {project.max_turns} turns that a run may."
        if progress.cost > project.max_dollars:
            who = "Going by its tokens, it" if progress.estimated_dollars else "It"
            return f"{who} spent more than the ${project.max_dollars:g} that a run may."
        if progress.repeated_errors >= MAX_REPEATED_ERRORS:
            return f"The same step failed {MAX_REPEATED_ERRORS} times running: {progress.last_call}"
        return ""

    def is_lingering(self) -> bool:
        now = time.monotonic()
        if self.progress.finished:
            return now - self.heard_at > LINGER_SECONDS
        # What is in a reviewer's file may be the work of the code that it is running.
        if self.agent.can_resume or self.run.role == Role.REVIEWER:
            return False
        if self.reported_at is None and self.has_said_how_it_ends():
            self.reported_at = now
        return now - max(self.heard_at, self.reported_at or now) > LINGER_AFTER_REPORT_SECONDS

    def has_said_how_it_ends(self) -> bool:
        declared = Run.objects.filter(pk=self.run.pk).exclude(declared_ending="")
        return declared.exists() or is_whole(self.run, read_report(self.run)[0])
