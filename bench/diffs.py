"""The first view of a whole diff, over HTTP and with nothing cached, beside Gitea's warm page.

python -m bench.diffs [--repo REPOSITORY]

Without `gitea` on PATH, the peer's time is null.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from bench import gitea
from bench.app import serving, signed_in
from bench.diff_inputs import SIZES, Sample, make_sample
from lanes.workspace.changes import changes_between
from lanes.workspace.repository import Repository

ROUNDS = {"small": 9, "medium": 5, "large": 3}
# As many files to a request as the page asks for.
BATCH = 24
# Closed tickets, so that the engine starts no work of its own.
SEED = """
import sys
from sentinel_web.boot import open_database
open_database()
from lanes.models import Audit, Project, State, Ticket
for folder, base, head in zip(*[iter(sys.argv[1:])] * 3):
    project = Project.objects.create(name=folder, path=folder, target_branch="main")
    ticket = Ticket.objects.create(project=project, task="Change", state=State.REJECTED)
    ticket.audit = Audit.objects.create(ticket=ticket, head=head, commit=head, base=base)
    ticket.save()
"""
Get = Callable[[str], str]


@contextmanager
def sentinel(home: Path, samples: list[Sample]) -> Iterator[Get]:
    env = os.environ | {"SENTINEL_HOME": str(home)}
    arguments = [str(part) for sample in samples for part in sample]
    subprocess.run([sys.executable, "-c", SEED, *arguments], env=env, check=True)
    with serving(home) as server:
        fetch = signed_in(server)
        yield lambda path: fetch(path).decode()


def our_page(get: Get, ticket: int) -> str:
    """The ticket's page, and then every file that it left for later or folded."""
    parts = [get(f"T-{ticket}")]
    url = re.findall(r'id="diff" data-url="([^"]+)"', parts[0])[0]
    sections = re.findall(r'(?s)<section [^>]*id="file-(\d+)"(.*?)</section>', parts[0])
    rest = [number for number, html in sections if re.search('data-lines=|"unfold"', html)]
    for at in range(0, len(rest), BATCH):
        parts.append(get(f"{url}?unfold&files={','.join(rest[at : at + BATCH])}"))
    return "".join(parts)


def timed(fetch: Callable[[], str], added_row: str, added: int) -> float:
    started = time.perf_counter()
    page = fetch()
    seconds = time.perf_counter() - started
    if (shown := page.count(added_row)) < 0.95 * added:
        raise RuntimeError(f"The page has {shown} rows like {added_row}, and git counts {added}.")
    return seconds


def compare(
    size: str, sample: Sample, ours: Callable[[], str], cache: Path, peer: gitea.Gitea | None
) -> dict[str, Any]:
    changes = changes_between(Repository.containing(sample.folder), sample.base, sample.head)
    added = sum(change.added or 0 for change in changes)
    url = peer.pull_request(*sample) if peer else ""
    our_times, peer_times = [], []
    # The first round loads each server's code, and is not counted.
    for _ in range(ROUNDS[size] + 1):
        shutil.rmtree(cache, ignore_errors=True)
        our_times.append(timed(ours, 'class="line added"', added))
        if url:
            peer_times.append(timed(lambda: gitea.page(url), 'class="add-code', added))
    peer_time = median(peer_times[1:]) if url else None
    return {"name": f"diff-{size}", "ours": median(our_times[1:]), "peer": peer_time}


def measure(repo: Path | None = None) -> list[dict[str, Any]]:
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        samples = {size: make_sample(root / size, size, repo) for size in SIZES}
        get = stack.enter_context(sentinel(root / "home", list(samples.values())))
        peer = stack.enter_context(gitea.running_gitea()) if gitea.is_installed() else None
        return [
            compare(size, sample, partial(our_page, get, ticket), root / "home/state/diffs", peer)
            for ticket, (size, sample) in enumerate(samples.items(), 1)
        ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repo", type=Path, help="default: edited modules of Python's library")
    print(json.dumps(measure(parser.parse_args().repo)))
