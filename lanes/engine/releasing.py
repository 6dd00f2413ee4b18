"""Running approved actions step by step. A step outlives the server, and never starts twice."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from threading import Event

from django.conf import settings
from django.db.models import Q

from lanes.agents.quota import quota_stop
from lanes.engine.bell import PROGRESS, announce, listening_for
from lanes.engine.job import Job
from lanes.formats.text import clean_lines
from lanes.gate import attempts, stage
from lanes.gate.attempts import Result
from lanes.gate.releases import UNDER_WAY, UNSETTLED
from lanes.gate.shipping import history_of
from lanes.models import Attempt, Purpose, Release
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.steps import Exit, How, Step
from lanes.workspace.untrusted import UnreadableError, read_plain_file, remove_tree

STEP = "action"
LOOK_SECONDS = 1.0
KEPT_BYTES = 16_000
AMOUNT = re.compile(r"(?im)^[ \t]*\$? ?(\d{0,9}\.?\d+(?:e-\d+)?)(?: ?(?:usd|\$))?\s*?$")
THOUSANDS = re.compile(r"(?<!\b0),(?=\d{3}\b)")
CUT_OFF = {
    How.LOST: "It was cut off by a crash, so Sentinel cannot tell what it did.",
    How.STOPPED: "It was stopped, so Sentinel cannot tell what it did.",
    How.TIMED_OUT: "It ran out of time, so Sentinel cannot tell what it did.",
}


def due() -> Iterator[Job]:
    """In each project, one evaluation and one other action at a time."""
    first: dict[str, int] = {}
    # Those that run or have begun come first, and then the rest as they were approved.
    under_way = Release.objects.filter(state__in=UNDER_WAY)
    for release in under_way.order_by("-state", "-has_checkout", "changed_at"):
        if release.state == Release.State.APPROVED and release.remark:
            yield Job(f"held-{release.pk}", partial(look_at_hold, release.pk))
        else:
            queue = "evaluations" if release.purpose == Purpose.EVALUATION else "releases"
            first.setdefault(f"{queue}-{release.project_id}", release.pk)
    for key, number in first.items():
        yield Job(key, partial(take_step, number), aim=number)
    may_resume = Q(purpose=Purpose.EVALUATION, state__in=UNSETTLED, is_dismissed=False)
    over = Release.objects.filter(has_checkout=True).exclude(state__in=UNDER_WAY)
    for release in over.exclude(may_resume):
        yield Job(release.root.name, partial(clear_away, release))


def look_at_hold(number: int, cancel: Event) -> float:
    release = Release.objects.get(pk=number)
    hold = attempts.why_held(release)
    waiting = Release.objects.filter(pk=number, state=Release.State.APPROVED)
    if waiting.exclude(remark=hold).update(remark=hold):
        announce()
    return LOOK_SECONDS if hold else 0


def take_step(number: int, cancel: Event) -> float:
    attempt = Attempt.objects.filter(release=number, outcome="").first()
    if attempt is None and (rest := look_at_hold(number, cancel)):
        return rest
    attempt = attempt or start(number)
    if attempt and (ended := await_end(attempt, cancel)):
        release, history = attempt.release, set[str]()
        with suppress(WorkspaceError):
            if not release.is_sandboxed:
                stage.bring_back_refs(release)
            history = history_of(release)
        attempts.end_attempt(attempt, read_result(attempt, ended), history)
    return 0


def start(number: int) -> Attempt | None:
    # From here on, a queued verification keeps its commit.
    if not Release.objects.filter(pk=number, state="approved").update(has_checkout=True):
        return None
    release = Release.objects.get(pk=number)
    try:
        stage.prepare(release)
        order = stage.order_for(release)
    except (WorkspaceError, OSError) as error:
        attempts.fail_to_start(release, str(error))
        return None
    attempt = attempts.begin_attempt(release)
    command = release.steps[attempt.step][1]
    step = Step(STEP, ["sh", "-ec", command], variables={"SENTINEL_COST": str(attempt.cost_file)})
    attempt.files.start(replace(order, steps=[step]), settings.SENTINEL_HOME.doorbell, str(attempt))
    return attempt


def await_end(attempt: Attempt, cancel: Event) -> Exit | None:
    """None if cancelled, which leaves the step running."""
    stopped = Release.objects.filter(pk=attempt.release_id).exclude(remark="")
    is_paid = attempt.release.purpose == Purpose.EVALUATION
    with listening_for(str(attempt)) as news:
        while attempt.files.is_alive():
            if cancel.is_set():
                return None
            if is_paid and (dollars := cost_of(attempt)) > attempt.dollars:
                attempts.note_spending(attempt, dollars)
            if stopped.exists():
                attempt.files.stop()
            if news.wait(LOOK_SECONDS):
                news.clear()
                announce(PROGRESS)
    return attempt.files.wait()


def read_result(attempt: Attempt, ended: Exit) -> Result:
    last_lines = output_of(attempt)
    is_evaluation = attempt.release.purpose == Purpose.EVALUATION
    result = partial(Result, last_lines=last_lines, dollars=cost_of(attempt) * is_evaluation)
    if ended.how == How.STOPPED and (why := Release.objects.get(pk=attempt.release_id).remark):
        return result(Attempt.Outcome.UNKNOWN, f"{why} Sentinel cannot tell what it did.")
    if ended.how != How.EXITED or (ended.status or 0) < 0:
        return result(Attempt.Outcome.UNKNOWN, CUT_OFF.get(ended.how, CUT_OFF[How.LOST]))
    if is_evaluation and (stop := quota_stop(last_lines.strip().split("\n")[-3:])):
        return result(Attempt.Outcome.OUT_OF_QUOTA, stop.text, resets_at=stop.resets_at)
    outcome = Attempt.Outcome.PASSED if ended.succeeded else Attempt.Outcome.FAILED
    return result(outcome, f"exit code {ended.status}")


def output_of(attempt: Attempt) -> str:
    """Its end, without the keys that it was handed."""
    if not attempt.files.started(STEP):
        return ""
    with attempt.files.log(STEP).open("rb") as log:
        log.seek(max(os.fstat(log.fileno()).st_size - 2 * KEPT_BYTES, 0))
        text = log.read().decode(errors="replace")
    for name in attempt.release.keys.split():
        if value := os.environ.get(name):
            text = text.replace(value, f"${name}")
    return "\n".join(clean_lines(text[-KEPT_BYTES:])).strip("\n")


def cost_of(attempt: Attempt) -> float:
    """The sum of the amounts that it wrote, one a line."""
    try:
        written = read_plain_file(attempt.cost_file, 1_000_000).decode(errors="replace")
    except UnreadableError:
        return 0
    return dollars_in(written)


def dollars_in(text: str) -> float:
    """A comma that sets off no thousands is a decimal one, as printf writes it in many locales."""
    return sum(map(float, AMOUNT.findall(THOUSANDS.sub("", text).replace(",", "."))))


def clear_away(release: Release, cancel: Event) -> None:
    remove_tree(release.root)
    Release.objects.filter(pk=release.pk).update(has_checkout=False)
