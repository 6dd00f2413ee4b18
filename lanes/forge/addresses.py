"""A repository's address and an issue's, from the forms in which people paste them."""

import re
from urllib.parse import urlsplit

from lanes.forge.interface import Reference
from lanes.models import ForgeLink
from ledger.actors import Refusal

LOOPBACK = ("localhost", "127.0.0.1", "::1")
NAME = r"(?!\.\.?(?:[/#]|$))[A-Za-z0-9_.-]+"
OVER_SSH = re.compile(r"(?:ssh://(?:[^@/]+@)?([^:/]+)(?::\d+)?/|[\w.-]+@([^:/]+):/?)(.+)")
INNER_PAGES = {"issues", "pulls", "src", "commits", "actions", "settings"}
SHORT = re.compile(rf"(?:({NAME}/{NAME})#|#?)([0-9]{{1,15}})")
PAGE = re.compile(rf"({NAME}/{NAME})/(?:issues|pulls?)/([0-9]{{1,15}})(?:[/?#]\S*)?")


def repository_url(kind: str, typed: str) -> str:
    """From any of its pages, a clone address, or for GitHub owner/name. Logins are dropped."""
    text = typed.strip()
    if ssh := OVER_SSH.fullmatch(text):
        host = ssh[1] or ssh[2]
        text = f"https://{'github.com' if host == 'ssh.github.com' else host}/{ssh[3]}"
    elif kind == ForgeLink.Kind.GITHUB and re.fullmatch(rf"[\w-]+/{NAME}", text):
        text = f"https://github.com/{text}"
    origin, parts = split(text)
    ends = [n for n, part in enumerate(parts) if n >= 2 and part in INNER_PAGES]
    parts = parts[: 2 if kind == ForgeLink.Kind.GITHUB else min(ends, default=None)]
    path = "/".join(parts).removesuffix(".git")
    if not re.fullmatch(rf"{NAME}(?:/{NAME})+", path):
        raise Refusal("Give the repository's address, as in https://github.com/owner/name.")
    return f"{origin.replace('//www.github.com', '//github.com')}/{path}"


def api_url(kind: str, url: str, typed: str = "") -> str:
    root, host = url.rsplit("/", 2)[0], host_of(url)
    if typed.strip():
        origin, parts = split(typed.strip())
        if host_of(origin) not in (host, f"api.{host}"):
            raise Refusal(f"Both get the token, so the API must be on {host} or api.{host}.")
        if parts or host_of(origin) != host:
            return "/".join([origin, *parts])
        root = origin
    if kind != ForgeLink.Kind.GITHUB:
        return f"{root}/api/v1"
    return f"https://api.{host}" if is_githubs_own(host) else f"{root}/api/v3"


def split(text: str) -> tuple[str, list[str]]:
    try:
        url = urlsplit(text if "://" in text else f"https://{text}")
        is_whole = url.hostname and url.port != 0
    except ValueError:
        is_whole = False
    if not is_whole:
        raise Refusal("That is not a web address.")
    if url.scheme != "https" and not (url.scheme == "http" and url.hostname in LOOPBACK):
        raise Refusal("The token is sent there, so the address must begin with https://.")
    origin = f"{url.scheme}://{url.netloc.rpartition('@')[2].lower()}"
    return origin, list(filter(None, url.path.split("/")))


def host_of(url: str) -> str:
    return urlsplit(url).hostname or ""


def is_githubs_own(host: str) -> bool:
    return host == "github.com" or host.endswith(".ghe.com")


def reference_in(link: ForgeLink, text: str) -> Reference | None:
    """None for anything that is not on this project's forge, so the token goes nowhere else."""
    root = link.root.partition("://")[2]
    page = re.fullmatch(rf"(?:https?://)?(?:www\.)?{re.escape(root)}/(.+)", text, re.IGNORECASE)
    if not (found := PAGE.fullmatch(page[1]) if page else SHORT.fullmatch(text)):
        return None
    is_own = (found[1] or link.repository).casefold() == link.repository.casefold()
    return Reference(link.repository if is_own else found[1], int(found[2]))


def short_name(link: ForgeLink, reference: Reference) -> str:
    is_own = reference.repository == link.repository
    return f"{'' if is_own else reference.repository}#{reference.number}"
