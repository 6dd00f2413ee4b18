import os
from datetime import timedelta

import pytest

from tests.support.gitea_site import GiteaSite, gitea_with_people
from tests.support.github_site import GitHubSite
from tests.support.openapi import need_description
from tests.support.programs import need


@pytest.fixture(autouse=True)
def no_real_login(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.endswith("_TOKEN")]:
        monkeypatch.delenv(name)
    gh = tmp_path / "programs" / "gh"
    gh.parent.mkdir()
    gh.write_text("#!/bin/sh\nexit 1\n")
    gh.chmod(0o755)
    monkeypatch.setenv("PATH", f"{gh.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(autouse=True)
def hurry(monkeypatch):
    for name in ("rounds.BUSY", "rounds.IDLE", "blockers.LOOK_AGAIN", "interface.TROUBLE"):
        monkeypatch.setattr(f"lanes.forge.{name}_SECONDS", 0.3)
    monkeypatch.setattr("lanes.forge.merging.SETTLING", timedelta())
    monkeypatch.setattr("lanes.forge.github.GitHub.WRITE_GAP", 0)


@pytest.fixture(scope="session")
def gitea_server():
    need("gitea")
    with gitea_with_people() as running:
        yield running


@pytest.fixture
def gitea(gitea_server, repo, monkeypatch):
    site = GiteaSite(*gitea_server, repo)
    monkeypatch.setenv(site.variable, site.token)
    return site


@pytest.fixture
def github(repo, tmp_path, monkeypatch):
    site = GitHubSite(need_description(), tmp_path / "github", repo)
    monkeypatch.setenv(site.variable, site.token)
    yield site
    site.stop()


@pytest.fixture(params=["github", "gitea"])
def site(request):
    return request.getfixturevalue(request.param)
