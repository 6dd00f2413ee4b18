"""The variables and the home folder that sandboxed code gets."""

import os
import shlex
import socket
from fnmatch import fnmatchcase
from pathlib import Path

# An allow-list: what finds toolchains, package mirrors and certificates, and nothing that pays.
INHERITED = """
    PATH USER LOGNAME SHELL LANG LANGUAGE LC_* TZ LD_LIBRARY_PATH PKG_CONFIG_PATH CC CXX SDKROOT
    DEVELOPER_DIR SSL_CERT_FILE SSL_CERT_DIR *_CA_BUNDLE NODE_EXTRA_CA_CERTS GIT_SSL_CAINFO
    NIX_SSL_CERT_FILE NIX_LD NIX_LD_LIBRARY_PATH HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy
    https_proxy no_proxy PIP_CERT PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_FIND_LINKS UV_INDEX_URL
    UV_DEFAULT_INDEX UV_NATIVE_TLS PYENV_ROOT PYENV_VERSION NVM_DIR VOLTA_HOME ASDF_DATA_DIR
    MISE_DATA_DIR RBENV_ROOT npm_config_registry NPM_CONFIG_REGISTRY COREPACK_NPM_REGISTRY
    RUSTUP_HOME RUSTUP_TOOLCHAIN GOROOT GOPROXY GOFLAGS GOTOOLCHAIN JAVA_HOME MAVEN_HOME
    DOTNET_ROOT ANDROID_HOME PLAYWRIGHT_BROWSERS_PATH
"""
CACHE_VARIABLES = {
    "XDG_CACHE_HOME": "xdg",
    "PIP_CACHE_DIR": "pip",
    "UV_CACHE_DIR": "uv",
    "npm_config_cache": "npm",
    "PNPM_HOME": "pnpm",
    "YARN_GLOBAL_FOLDER": "yarn",
    "BUN_INSTALL_CACHE_DIR": "bun",
    "CARGO_HOME": "cargo",
    "GOPATH": "go",
    "GOCACHE": "go-build",
    "GRADLE_USER_HOME": "gradle",
}
# Real folders in the private home, so that tools can add to them.
OPENED_UP = (".config", ".local", ".local/share", ".m2")
NOT_LINKED = (".cache", ".npm", ".local/state", ".local/share/pnpm", ".m2/repository", ".yarn")


def inherited() -> dict[str, str]:
    patterns = INHERITED.split()
    return {
        name: value
        for name, value in os.environ.items()
        if any(fnmatchcase(name, pattern) for pattern in patterns)
    }


def cache_variables(cache: Path) -> dict[str, str]:
    variables = {name: str(cache / folder) for name, folder in CACHE_VARIABLES.items()}
    # With hard links, a test that edits an installed package would edit the cache too.
    return variables | {"UV_LINK_MODE": "copy"}


def get_mise_variables() -> dict[str, str]:
    """Return the user's mise directories. OpenCode gives its commands other XDG directories."""
    directories = {
        "MISE_DATA_DIR": os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share",
        "MISE_CONFIG_DIR": os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config",
    }
    paths = {name: os.environ.get(name) or f"{path}/mise" for name, path in directories.items()}
    return {name: path for name, path in paths.items() if os.path.isdir(path)}


def java_options(home: Path, temporary: Path, cache: Path) -> str:
    """Java ignores HOME and TMPDIR. Unlike MAVEN_OPTS, JAVA_TOOL_OPTIONS can hold a space."""
    properties = {
        "user.home": home,
        "java.io.tmpdir": temporary,
        "maven.repo.local": cache / "maven",
        # From 3.9, Maven reads what the user already has, and never writes there.
        "maven.repo.local.tail": Path.home() / ".m2/repository",
    }
    return shlex.join(f"-D{name}={path}" for name, path in properties.items())


def make_private_home(folder: Path, private: set[Path]) -> None:
    """A writable home that links to the user's dot-files, so toolchains find their settings."""
    real = Path.home()
    for opened in ("", *OPENED_UP):
        (folder / opened).mkdir(parents=True, exist_ok=True)
        for entry in (real / opened).glob("*" if opened else ".*"):
            name = str(entry.relative_to(real))
            if name not in OPENED_UP + NOT_LINKED and Path(os.path.realpath(entry)) not in private:
                (folder / name).symlink_to(entry)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])
