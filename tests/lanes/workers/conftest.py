import pytest

from lanes.workers.placement import the_pool
from tests.support.shop import Shop, until
from tests.support.workers import Farm

# It says which tree it is on, and then waits for as long as a file named `hold` is there.
HELD = (
    'git rev-parse HEAD^{{tree}} >> "{0}/started"; '
    'while [ -e "{0}/hold" ]; do sleep 0.05; done; {1}'
)


@pytest.fixture(scope="package")
def two_workers(tmp_path_factory):
    with Farm(tmp_path_factory.mktemp("farm")) as farm:
        farm.start("ash", "birch")
        yield farm


def joined(farm, monkeypatch):
    for name, value in farm.variables.items():
        monkeypatch.setenv(name, value)
    return farm


@pytest.fixture
def farm(two_workers, monkeypatch):
    """Shared, so a test leaves its workers alive. Ask for it before `engine`."""
    yield joined(two_workers, monkeypatch)
    until(lambda: not the_pool().claims)
    output = "".join(worker.said() for worker in two_workers.workers.values())
    assert "traceback" not in output.lower()


@pytest.fixture
def own_farm(tmp_path, monkeypatch):
    """With no worker yet."""
    (tmp_path / "farm").mkdir()
    with Farm(tmp_path / "farm") as farm:
        yield joined(farm, monkeypatch)


class HeldShop(Shop):
    """Its suite can be held up, and it has no secrets."""

    def __init__(self, repo):
        super().__init__(repo, variables="", check_slots=1)
        command = HELD.format(self.cues, self.project.test_command)
        self.set(test_command=command, allowed_paths=str(self.cues))

    def release(self):
        (self.cues / "hold").unlink()

    def started(self):
        log = self.cues / "started"
        return log.read_text().split() if log.exists() else []

    def run(self, command, commit="HEAD"):
        commit = self.repo.tip(commit)
        return self.project.checker().run(commit, command, is_suite=False, fresh=True)

    def output(self, command, commit="HEAD"):
        run = self.run(command, commit)
        output = self.project.checker().store.files(run.id).output("test")
        assert run.green, (run, output)
        return output.strip()


@pytest.fixture
def shop(database, repo):
    return HeldShop(repo)
