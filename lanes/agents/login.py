"""The part of the user's login that a run is given. It is read outside the sandbox."""

import json
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

PER_TOKEN = "API key: billed per token"
ALLOW_KEY = "allow an API key in the project's settings"
# The CLIs renew a token in its last five minutes, so by then opening one is sure to help.
SHORTEST_LIFE = 240


@dataclass(frozen=True)
class Billing:
    # Runs with the same account share a quota.
    account: str
    label: str
    # Why the agent cannot start, and how to mend that.
    problem: str = ""
    # The same for a list that already names the agent, if that is shorter.
    short_problem: str = ""

    def lacking(self, agent: str, lack: str) -> Billing:
        """`lack` says what the agent is not, and how to mend that."""
        return replace(self, problem=f"{agent} is not {lack}", short_problem=f"Not {lack}")


@dataclass(frozen=True)
class Login:
    """Never a refresh token: it works once, so a lane that used it would sign the user out."""

    billing: Billing
    # Variable to secret. The variable gets the number of a pipe that holds the secret.
    pipes: Mapping[str, str] = field(default_factory=dict, repr=False)
    # Files in the agent's state folder, which exist only until the CLI has started.
    files: Mapping[str, str] = field(default_factory=dict, repr=False)
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    # For a CLI that reads its files again on every request.
    lasting: bool = False


def by_key(account: str, key: str, variable: str) -> Billing:
    problem = f"This project uses an API key, but {variable} is not set. Start Sentinel with it."
    return Billing(f"{account}:key", PER_TOKEN, "" if key else problem)


def has_expired(expires_at: object, unit: float = 1) -> bool:
    return isinstance(expires_at, int | float) and expires_at * unit < time.time() + SHORTEST_LIFE


def from_environment(*names: str) -> dict[str, str]:
    return {name: value for name in names if (value := os.environ.get(name, "").strip())}


def own_folder(variable: str, default: str) -> Path:
    return Path(os.path.expanduser(os.environ.get(variable) or Path.home() / default))


def saved(source: Path | bytes, *keys: str) -> dict[str, Any]:
    """An object in a CLI's JSON file. A file that is missing or broken holds no login."""
    try:
        value = json.loads(source if isinstance(source, bytes) else source.read_bytes())
        for key in keys:
            value = value[key]
        return dict(value)
    except OSError, ValueError, LookupError, TypeError:
        return {}
