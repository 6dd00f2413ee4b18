"""The processor time that a hook adds to each tool call, beside a Python that does nothing.

python -m bench.hooks
"""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from lanes.agents import Guard, Launch
from lanes.agents.briefing import Briefing
from lanes.agents.inside.guard import Checks
from lanes.agents.inside.run import Run

ROUNDS = 40
CALLS = {
    "Hook before a command": ("Bash", {"command": "git add -A && pytest -q | tail -5"}),
    "Hook before a further edit of a file": ("Edit", {"file_path": "shop/prices.py"}),
}


def processor_time() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def seconds(command: list[str], message: str) -> float:
    started = processor_time()
    subprocess.run(command, input=message, text=True, capture_output=True, check=True)
    return processor_time() - started


def measure() -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, name) for name in ("work", "state", "briefing", "report.md")]
        work, state, briefing, report = folders
        launch = Launch("", work, state, briefing, report, "", guard=Guard("shop/", locks=True))
        commands = Briefing.write(launch).program("hook"), [sys.executable, "-c", "pass"]
        Checks(Run(str(briefing))).remember("granted", ["shop/prices.py"])
        rows = []
        for name, (tool, given) in CALLS.items():
            call = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": given}
            rounds = [[seconds(c, json.dumps(call)) for c in commands] for _ in range(ROUNDS)]
            ours, peer = map(median, zip(*rounds, strict=True))
            rows.append({"name": name, "ours": ours, "peer": peer})
    return rows


if __name__ == "__main__":
    for row in measure():
        print(
            f"{row['name']}: {row['ours'] * 1000:.0f} ms; bare Python {row['peer'] * 1000:.0f} ms"
        )
