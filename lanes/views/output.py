"""What runs printed: an agent's transcript, piece by piece, and the whole output of a check."""

import os
from pathlib import Path

from django.conf import settings
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from lanes.agents import read_events
from lanes.agents.transcript import seen_from
from lanes.audit.runs import RunStore
from lanes.formats.text import clean_lines
from lanes.models import Run
from lanes.views.frame import number_in
from ledger.http import Request

PIECE_BYTES = 200_000
CHECK_STEPS = ("setup", "test")


def size_of(log: Path) -> int:
    return log.stat().st_size if log.exists() else 0


def transcript(request: Request, number: int) -> HttpResponse:
    """The last piece after the offset `from`, or the one that ends at the offset `until`."""
    run = get_object_or_404(Run, pk=number)
    log, wanted = run.files.log("agent"), number_in(request, "from")
    end = number_in(request, "until") or size_of(log)
    start = max(wanted, end - PIECE_BYTES)
    events, offset = read_events(run.agent, log, start, end, ended=bool(run.ended_at))
    context = {
        "run": run,
        "events": [event for event in seen_from(run.root / "work", events) if event.shown],
        "earlier": start if start > wanted else 0,
    }
    response = render(request, "ticket/events.html", context)
    response["X-Offset"] = offset
    return response


def run_file(request: Request, number: int, name: str) -> FileResponse:
    run = get_object_or_404(Run, pk=number)
    files = {"prompt": run.prompt_file, **{step: run.files.log(step) for step in run.logged_steps}}
    return as_text(files.get(name))


def check_output(request: Request, run_id: str) -> HttpResponse | FileResponse:
    store = RunStore(settings.SENTINEL_HOME)
    if (run := store.load(run_id)) is None:
        raise Http404
    logs = {step: store.files(run.id).log(step) for step in CHECK_STEPS}
    if "whole" in request.GET:
        return as_text(logs.get(request.GET["whole"]))
    steps = [(step, *end_of(log)) for step, log in logs.items() if log.exists()]
    return render(request, "ticket/check_output.html", {"run": run, "steps": steps})


def end_of(log: Path) -> tuple[str, int]:
    """The text, and how many bytes come before it."""
    with log.open("rb") as file:
        skipped = file.seek(max(os.fstat(file.fileno()).st_size - 5 * PIECE_BYTES, 0))
        return "\n".join(clean_lines(file.read().decode(errors="replace"))), skipped


def as_text(path: Path | None) -> FileResponse:
    if path is None or not path.exists():
        raise Http404
    return FileResponse(path.open("rb"), content_type="text/plain; charset=utf-8")
