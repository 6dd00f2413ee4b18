import pytest

from tests.support.agent_clis import Lane, scripted_world


@pytest.fixture
def user_home(tmp_path):
    return tmp_path / "user"


@pytest.fixture
def model(user_home):
    with scripted_world(user_home) as model:
        yield model


@pytest.fixture
def lane(model, home, repo):
    lane = Lane(home, repo)
    yield lane
    lane.stop()
