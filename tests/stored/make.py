"""Makes a sample of this release's stored format by using the product.

    python -m tests.stored.make COMMIT

It needs what .ci/run installs, and downloads recall's models.
"""

import os
import shutil
import sys
from pathlib import Path

from lanes.workspace.home import Home
from lanes.workspace.untrusted import remove_tree
from sentinel_web.boot import open_database
from tests.stored.samples import freeze
from tests.support.repos import Repo

# Sealed entries name their paths for good, so these say nothing of the machine.
PLACE = Path("/tmp/sentinel-sample")
TESTS = Path(__file__).parents[1]


def main(name):
    PLACE.mkdir()
    try:
        os.environ["SENTINEL_HOME"] = str(PLACE / "home")
        open_database()
        from tests.stored.story import play

        repo = Repo.create(PLACE / "shop")
        (PLACE / "agents").mkdir()
        for script in ("support/agent.sh", "lanes/review/reviewer.sh"):
            shutil.copy(TESTS / script, PLACE / "agents")
        play(repo, PLACE)
        freeze(Home.from_environment(), repo, TESTS / "stored" / name)
    finally:
        remove_tree(PLACE)


if __name__ == "__main__":
    main(sys.argv[1])
