"""The demo's reviewer. Its findings are scripted, but Sentinel really tries them."""

import os
import sys
from pathlib import Path

from sentinel_web.demo.agent import say
from sentinel_web.demo.scripts import SCRIPTS


def main() -> None:
    prompt = sys.stdin.read()
    say("I am a scripted reviewer. No model is involved.")
    script = next((s for s in SCRIPTS if f"TASK    {s.task}\n" in prompt), None)
    if script is None:
        sys.exit("The demo's scripted reviewer knows only the demo's own tickets.")
    findings = "" if "## Since the last review" in prompt else script.findings
    verdict = "CHANGES" if findings else "APPROVED"
    answer = f"## Verdict\n{verdict}\n## Findings\n{findings or 'None.'}"
    Path(os.environ["SENTINEL_REPORT"]).write_text(answer)
    print(answer)
