import os
import shutil

import pytest


def need(program, folders=()):
    """The program's path. Without it a test is skipped, except in CI, where it fails."""
    path = shutil.which(program, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return path
