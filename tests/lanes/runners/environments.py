"""Dependency folders as a user has them, made without a network."""

import sysconfig
import venv
from pathlib import Path

PYTEST_AND_ITS_NEEDS = "pytest pytest-* _pytest py.py pluggy* iniconfig* packaging* pygments*"


def make_venv(project, name=".venv"):
    """A virtual environment that holds pytest. Returns its site-packages."""
    venv.create(project / name, symlinks=True)
    [site_packages] = (project / name).glob("lib/*/site-packages")
    ours = Path(sysconfig.get_path("purelib"))
    for pattern in PYTEST_AND_ITS_NEEDS.split():
        for entry in ours.glob(pattern):
            (site_packages / entry.name).symlink_to(entry)
    return site_packages
