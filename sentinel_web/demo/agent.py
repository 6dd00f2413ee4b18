"""The demo's coder. It runs in the sandbox like any command agent, and uses no model."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path

from sentinel_web.demo.scripts import SCRIPTS, Script

# So that there is something to watch.
PAUSE_SECONDS = 0.4


def write(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def say(text: str) -> None:
    print(text, flush=True)
    time.sleep(PAUSE_SECONDS)


def run(*command: str) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    print(f"$ {Path(command[0]).name} {' '.join(command[1:])}\n{done.stdout}".strip(), flush=True)
    return done.stdout.strip()


def main() -> None:
    prompt = sys.stdin.read()
    say("I am a scripted agent. No model is involved.")
    script = next((s for s in SCRIPTS if s.task in prompt.partition("\n")[0]), None)
    blocked = "## Status\nBLOCKED The demo's scripted agent knows only the demo's own tickets.\n"
    Path(os.environ["SENTINEL_REPORT"]).write_text(work_on(script, prompt) if script else blocked)
    say("My report is written.")


def work_on(script: Script, prompt: str) -> str:
    run("git", "merge", "--no-edit", "main")
    files = {**script.files, **(script.mended if Path(script.clash).is_file() else {})}
    if finding := re.search(r"^### (F-\d+)", prompt, re.M):
        answer = run("sentinel", "lane", "dispute", finding[1], script.dispute)
        files |= script.upheld if "upheld" in answer else {}
    say(f"Editing {', '.join(files)}")
    write(Path.cwd(), files)
    run("git", "add", "--all")
    run("git", "commit", "--message", script.task)
    say("Running the suite")
    suite = run(sys.executable, "-m", "unittest")
    changed = run("git", "diff", "--name-only", "main...HEAD")
    sections = {
        "Status": "COMPLETE",
        "Commit": run("git", "rev-parse", "HEAD"),
        "Files": "\n".join([*script.invented, changed]),
        "Suite": f"```\n{suite}\n```",
        "Regression tests": script.regression_test,
        "Notes": f"- {script.note}",
    }
    return "".join(f"## {name}\n{text}\n\n" for name, text in sections.items())
