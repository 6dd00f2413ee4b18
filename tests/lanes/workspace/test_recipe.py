import socket
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

from lanes.workspace import policy, recipe
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.home import Home
from tests.lanes.workspace.support import attempt, inside, make_lane
from tests.support.programs import need
from tests.support.repos import Repo


def having(lane, **settings):
    return replace(lane, recipe=replace(lane.recipe, **settings))


def test_the_environment_is_an_allow_list(lane, monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "SSH_AUTH_SOCK", "GIT_DIR", "PYTHONPATH", "SENTINEL_HOME"):
        monkeypatch.setenv(name, "/leaked")
    monkeypatch.setenv("LC_TIME", "C")
    variables = lane.variables(lane.root, 1, 4000)
    assert "/leaked" not in variables.values()
    assert variables["LC_TIME"] == "C"


def test_a_run_sees_its_port_and_slot_and_none_of_the_servers_variables(lane, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "leaked")
    lane = having(lane, variables={"DATABASE": "shop_{slot}:{port}/{other}"})
    assert inside(lane, "echo $DATABASE $PORT $OPENAI_API_KEY") == "shop_1:4000/{other} 4000"


def test_no_setting_opens_what_is_guarded(lane, home, repo, user_home, tmp_path):
    (tmp_path / "link").symlink_to(home.state)
    paths = (home.state, repo.path / ".git/hooks", tmp_path, tmp_path / "link", user_home / ".ssh")
    for path in (*paths, "/", "~", "~/.gitconfig", sys.prefix, "relative"):
        with pytest.raises(WorkspaceError, match="cannot be allowed"):
            having(lane, allowed=(str(path),)).recipe.policy(lane.root)
    (home.state / "key").write_text("")
    assert attempt(having(lane, shown=(str(home.state),)), f"cat {home.state}/key").status == 1


def test_a_shown_file_can_be_read_but_not_written(home, repo, user_home):
    (user_home / ".npmrc").write_text("registry")
    assert attempt(make_lane(home, repo), f"cat {user_home}/.npmrc").status == 1
    lane = make_lane(home, repo, "T-2", shown=("~/.npmrc",))
    assert inside(lane, "cat ~/.npmrc") == "registry"
    assert attempt(lane, "echo >> ~/.npmrc").status != 0


def test_a_credential_made_after_the_run_began_is_hidden_too(lane, user_home):
    grants = lane.recipe.policy(lane.root).read_grants()
    assert not any((user_home / ".aws/credentials").is_relative_to(path) for path in grants)


def test_a_link_planted_in_an_allowed_folder_opens_nothing(lane, tmp_path):
    Repo(tmp_path).write({"open/inner/a": "", "closed/a": ""})
    lane = having(lane, allowed=(f"{tmp_path}/open", f"{tmp_path}/open/inner"))
    inside(lane, f"rm -r {tmp_path}/open/inner; ln -s ../closed {tmp_path}/open/inner")
    assert attempt(lane, f"echo > {tmp_path}/closed/a").status != 0


def test_a_dependency_folder_that_is_a_link_opens_nothing(lane, repo, home):
    (home.state / "key").write_text("")
    (repo.path / "node_modules").symlink_to(home.state)
    assert attempt(lane, f"cat {repo.path}/node_modules/key").status == 1


@pytest.mark.skipif(not policy.can_allow_sockets(), reason="This kernel denies all Unix sockets")
def test_allowing_a_public_folder_does_not_allow_its_sockets(lane):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        lane = having(lane, allowed=(folder,))
        code = f"import _socket as s; s.socket(s.AF_UNIX).connect('{folder}/agent')"
        with socket.create_server(f"{folder}/agent", family=socket.AF_UNIX):
            inside(lane, f'{sys.executable} -ISc "{code}"')
            Path(folder).chmod(0o1777)
            inside(lane, f"echo > {folder}/file")
            assert "PermissionError" in attempt(lane, f'{sys.executable} -ISc "{code}"').output


def test_without_a_sandbox_nothing_runs_until_that_is_accepted(lane, monkeypatch):
    monkeypatch.setattr(recipe, "why_no_sandbox", lambda: "No Landlock.")
    with pytest.raises(WorkspaceError, match="No Landlock"):
        lane.recipe.policy(lane.root)
    assert having(lane, may_run_unsandboxed=True).recipe.policy(lane.root) is None


def test_a_home_under_a_dot_folder_is_refused(tmp_path):
    with pytest.raises(WorkspaceError, match=r"dot-folder \.data"):
        Home(tmp_path / ".data" / "sentinel").create()


def test_a_home_inside_the_repository_is_refused(repo):
    with pytest.raises(WorkspaceError, match="outside the repository"):
        make_lane(Home(repo.path / "data").create(), repo)


def test_the_home_is_private_and_keeps_its_secrets(home):
    assert home.secret("key") == home.secret("key") != home.secret("other")
    for path in (home.root, home.state, home.briefings, home.exclusive, home.state / "key"):
        assert path.stat().st_mode & 0o077 == 0


def test_java_is_told_of_the_private_home_and_temp_folder(tmp_path, repo):
    need("java")
    lane = make_lane(Home(tmp_path / "it's mine").create(), repo)
    settings = inside(lane, "java -XshowSettings:properties -version")
    assert f"java.io.tmpdir = {lane.root}/tmp\n" in settings
    assert f"user.home = {lane.root}/home\n" in settings
