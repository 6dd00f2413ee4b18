import pytest

from lanes.workspace.repository import Repository
from tests.lanes.workspace.support import make_lane


@pytest.fixture(autouse=True)
def user_home(tmp_path, monkeypatch):
    """No test reads the real user's git settings or credentials."""
    folder = tmp_path / "user"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for name in ("XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def repository(repo):
    return Repository.containing(repo.path)


@pytest.fixture
def lane(home, repo):
    return make_lane(home, repo)
