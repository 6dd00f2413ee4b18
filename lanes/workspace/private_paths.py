"""The user's credentials, browser profiles and histories, which no sandbox may read."""

import os
import pwd
import sys
from glob import glob
from pathlib import Path

from lanes.workspace.home import DEFAULT_HOME

IN_HOME = """
    .ssh .gnupg .netrc .git-credentials .password-store .pki .vault-token .authinfo .secrets
    .aws .azure .kube .docker .oci .terraform.d .terraformrc .s3cfg .boto .fly .pulumi
    .npmrc .yarnrc.yml .pypirc .gem/credentials .cargo/credentials .cargo/credentials.toml
    .m2/settings-security.xml .gradle/gradle.properties .composer/auth.json .nuget/NuGet
    .pgpass .my.cnf .env .envrc .Xauthority .cache/huggingface/token .huggingface
    .claude .claude.json .claude.json.backup .codex .gemini .cursor .copilot .aider.conf.yml
    .bashrc .bash_profile .profile .zshrc .zshenv .zprofile
    .bash_history .zsh_history .python_history .psql_history .mysql_history .node_repl_history
    .mozilla .thunderbird .var/app snap .cache/mozilla .cache/chromium .cache/google-chrome
    .local/share/keyrings .local/share/kwalletd .local/share/opencode .local/share/fish
    .local/share/uv/credentials .local/share/recently-used.xbel
    Library/Keychains Library/Cookies Library/Safari Library/Containers Library/Mail
    Library/Messages
"""
IN_CONFIG = """
    gh tea hub glab-cli git/credentials gcloud doctl op rclone sops containers/auth.json fish
    pypoetry/auth.toml github-copilot claude anthropic opencode Code Cursor Slack
    1Password Bitwarden google-chrome google-chrome-beta google-chrome-unstable chromium
    BraveSoftware microsoft-edge vivaldi opera mozilla Google Chromium Firefox Arc
"""
NAMED_BY_VARIABLES = """
    CLAUDE_CONFIG_DIR CODEX_HOME GNUPGHOME GH_CONFIG_DIR DOCKER_CONFIG KUBECONFIG XAUTHORITY
    AWS_SHARED_CREDENTIALS_FILE GOOGLE_APPLICATION_CREDENTIALS XDG_RUNTIME_DIR
"""
RUN_AT_LOGIN_OR_BY_GIT = """
    ~/.gitconfig ~/.config/git ~/.config/autostart ~/.config/systemd ~/Library/LaunchAgents
"""
CONFIG_FOLDERS = (".config", "Library/Application Support")
ON_THE_SYSTEM = ("/etc/shadow", "/etc/gshadow", "/etc/ssl/private", "/run/secrets")


def private_paths() -> list[Path]:
    home = str(Path.home())
    homes = {home, *account_home()}
    configs = {f"{top}/{name}" for top in homes for name in CONFIG_FOLDERS}
    configs.add(os.environ.get("XDG_CONFIG_HOME") or f"{home}/.config")
    paths = [f"{top}/{name}" for top in homes for name in IN_HOME.split()]
    paths += [f"{config}/{name}" for config in configs for name in IN_CONFIG.split()]
    paths += [value for name in NAMED_BY_VARIABLES.split() if (value := os.getenv(name))]
    paths += [os.path.expanduser(DEFAULT_HOME), *ON_THE_SYSTEM, *glob("/etc/ssh/*_key")]
    # One that does not exist yet is hidden too: its folder's other entries are granted by name.
    return [Path(os.path.realpath(p)) for p in paths if os.path.isdir(os.path.dirname(p) or ".")]


def trusted_code() -> list[Path]:
    """Whatever is written here would later run outside the sandbox."""
    paths = [sys.prefix, sys.base_prefix, str(Path(__file__).parents[1]), *os.get_exec_path()]
    paths += map(os.path.expanduser, RUN_AT_LOGIN_OR_BY_GIT.split())
    return [Path(os.path.realpath(path)) for path in paths if os.path.isabs(path)]


def account_home() -> list[str]:
    try:
        return [pwd.getpwuid(os.getuid()).pw_dir]
    except KeyError:
        return []
