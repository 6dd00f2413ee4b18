import pytest

from lanes.workspace.home import Home
from tests.lanes.audit.audits import Project


@pytest.fixture(scope="module")
def shared_project(tmp_path_factory):
    """Makes projects that a module's tests share, and with them the runs of the base."""

    def make(*arguments):
        folder = tmp_path_factory.mktemp("audit")
        return Project(folder / "shop", Home(folder / "sentinel").create(), *arguments)

    return make


@pytest.fixture(scope="module")
def shop(shared_project):
    """Its main branch must stay where it is."""
    return shared_project()


@pytest.fixture
def own_shop(tmp_path, home):
    return Project(tmp_path / "own", home)
