"""Real runs of the samples in the sandbox. Those of the slow toolchains are kept in `captured/`.

To renew them, with the toolchains on PATH: python -m tests.lanes.runners.capture jest go ...
"""

import json
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from lanes.runners import detect_commands
from lanes.workspace.home import Home
from tests.lanes.runners.environments import make_venv
from tests.lanes.runners.samples import SAMPLES
from tests.lanes.workspace.support import attempt, make_lane
from tests.support.repos import Repo

CAPTURED = Path(__file__).with_name("captured")
STATES = ("green", "red", "broken")
CHECKOUT = "/project"
# Surefire lists all of Java's settings, and most runners name the host.
ABOUT_THE_MACHINE = re.compile(
    r'<properties>.*?</properties>| hostname="[^"]*"|Picked up [^\n]*\n', re.DOTALL
)


def run(lane, state, sample, test_command):
    """What the test command printed and wrote, and the end of what an agent would see."""
    Repo(lane.work).write(sample.files | sample.state(state))
    results = lane.root / f"{state}.xml"
    ran = attempt(lane, test_command.replace("{junit}", shlex.quote(str(results))))
    written = sorted(results.iterdir()) if results.is_dir() else lane.root.glob(results.name)

    def lines(text):
        text = text.replace(str(lane.work), CHECKOUT).replace(str(lane.root), "/lane")
        return ABOUT_THE_MACHINE.sub("", text).replace(str(Path.home()), "~").split("\n")

    return {
        "status": ran.status,
        "output": lines(ran.output),
        "results": [lines(path.read_text()) for path in written],
        "pasted": lines(attempt(lane, sample.typed).output)[-30:],
    }


def capture(name, folder):
    sample = SAMPLES[name]
    repo = Repo.create(folder / "shop", sample.files)
    if name in ("jest", "vitest"):
        install = ["npm", "install", "--no-save", "--no-audit", "--prefer-offline", name]
        subprocess.run(install, cwd=repo.path, check=True)
    if name == "pytest":
        make_venv(repo.path)
    commands = detect_commands(repo.path, list(sample.files))
    lane = make_lane(Home(folder / "sentinel").create(), repo)
    setup = attempt(lane, commands.setup)
    assert setup.status == 0, setup.output
    runs = {state: run(lane, state, sample, commands.test) for state in STATES}
    return {"command": commands.test, **runs}


if __name__ == "__main__":
    for name in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            text = json.dumps(capture(name, Path(scratch).resolve()), indent=1, ensure_ascii=False)
        (CAPTURED / f"{name}.json").write_text(text + "\n")
