import shutil
from contextlib import contextmanager

import pytest
from django.db import connection
from django.test import Client

from lanes.workspace.home import Home
from sentinel_web.boot import open_database
from sentinel_web.signin import cookie_name, cookie_value
from tests.support.repos import Repo

pytest_plugins = ["tests.support.fixtures"]


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "sentinel").create()


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "shop")


@pytest.fixture(scope="session")
def empty_database(django_db_blocker, tmp_path_factory):
    """Migrated once, and copied for each test, since nothing can clear a ledger."""
    path = tmp_path_factory.mktemp("database") / "empty.sqlite3"
    with django_db_blocker.unblock(), connected_to(path):
        open_database()
    return path


@pytest.fixture
def database(empty_database, home, settings, django_db_blocker):
    """Django on this test's own home. Other threads and `sentinel` commands can share it."""
    for secret in ("secret-key", "ledger-key", "private-path"):
        shutil.copy(settings.SENTINEL_HOME.state / secret, home.state)
    settings.SENTINEL_HOME = home
    path = shutil.copy(empty_database, home.state / "sentinel.sqlite3")
    with django_db_blocker.unblock(), connected_to(path):
        yield


@contextmanager
def connected_to(path):
    connection.close()
    connection.settings_dict["NAME"] = path
    try:
        yield
    finally:
        connection.close()


@pytest.fixture
def person(database):
    """A test client that is signed in."""
    client = Client(headers={"Host": "127.0.0.1"})
    client.cookies[cookie_name()] = cookie_value()
    return client
