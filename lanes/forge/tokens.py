"""The token, read afresh for each use from where `gh` would look. It is never stored."""

import os
import re
import subprocess
from contextlib import suppress
from typing import NamedTuple

from lanes.forge.addresses import host_of, is_githubs_own
from lanes.forge.interface import ForgeError
from lanes.models import ForgeLink


class Token(NamedTuple):
    secret: str
    source: str

    def __repr__(self) -> str:
        return f"the token from {self.source}"


def variables_for(link: ForgeLink) -> tuple[str, ...]:
    """A token for github.com is never sent to another host."""
    if link.kind != ForgeLink.Kind.GITHUB:
        return (f"{link.kind.upper()}_TOKEN",)
    if is_githubs_own(host_of(link.url)):
        return ("GH_TOKEN", "GITHUB_TOKEN")
    return ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")


def token_for(link: ForgeLink) -> Token:
    names, host = variables_for(link), link.url.split("/")[2]
    found = (Token(os.environ.get(name, "").strip(), name) for name in names)
    token, advice = (
        next((t for t in found if t.secret), None),
        f"Start Sentinel with {names[0]} set",
    )
    if link.kind == ForgeLink.Kind.GITHUB:
        token = token or from_gh(host)
        advice += f", or run: gh auth login --hostname {host}"
    if token is None:
        raise ForgeError(f"There is no token for {link}. {advice}.")
    if not re.fullmatch(r"[!-~]+", token.secret):
        raise ForgeError(f"The token from {token.source} holds a space or an unusual character.")
    return token


def from_gh(host: str) -> Token | None:
    with suppress(OSError, subprocess.SubprocessError):
        command = ["gh", "auth", "token", "--hostname", host]
        done = subprocess.run(command, input="", capture_output=True, text=True, timeout=20)
        if done.returncode == 0 and done.stdout.strip():
            return Token(done.stdout.strip(), "gh")
    return None
