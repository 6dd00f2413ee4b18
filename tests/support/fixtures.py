"""A running Sentinel: its engine in this process, or the whole server in another."""

import logging

import pytest

from tests.support.server import Server


def stop_all_agents():
    from lanes.models import Run

    for run in Run.objects.filter(ended_at=None):
        run.files.stop()


@pytest.fixture
def engine(database, caplog):
    from lanes.engine.loop import Engine

    running = Engine()
    running.start(lambda topics: None)
    yield running
    running.stop()
    stop_all_agents()
    errors = [entry for entry in caplog.get_records("call") if entry.levelno >= logging.ERROR]
    assert not errors


@pytest.fixture
def shop(database, repo):
    """Nothing moves unless the test also asks for `engine` or `server`."""
    from tests.support.shop import Shop

    return Shop(repo)


@pytest.fixture
def commands(database, home):
    """A server that has not been started."""
    server = Server(home)
    yield server
    server.stop()
    stop_all_agents()
    assert "Traceback" not in (server.log.read_text() if server.log.exists() else "")
    assert server.expects_errors or not home.error_log.exists(), home.error_log.read_text()


@pytest.fixture
def server(commands):
    return commands.start()
