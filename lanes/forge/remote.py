"""The forge's copy of the repository, through git."""

from base64 import b64encode
from dataclasses import dataclass

from lanes.forge.interface import ForgeError
from lanes.forge.tokens import token_for
from lanes.models import ForgeLink
from lanes.workspace.locks import locked
from lanes.workspace.upstream import FETCH_OPTIONS

SECONDS = 300
# Whatever the user's settings say, only the one commit goes out.
PUSH_OPTIONS = ("--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no")


@dataclass(frozen=True)
class Remote:
    link: ForgeLink

    @property
    def url(self) -> str:
        return f"{self.link.url}.git"

    def git(self, *arguments: str) -> str:
        """The token goes in git's environment, as a header for this one address."""
        token = token_for(self.link).secret
        login = b64encode(f"x-access-token:{token}".encode()).decode()
        settings = [
            # An empty value drops whatever the user's settings hold.
            (f"http.{self.url}.extraHeader", ""),
            (f"http.{self.url}.extraHeader", f"Authorization: Basic {login}"),
            ("http.followRedirects", "false"),
            ("credential.helper", ""),
            ("lfs.locksverify", "false"),
        ]
        env = {"GIT_CONFIG_COUNT": str(len(settings)), "GIT_ASKPASS": ""}
        for place, (name, value) in enumerate(settings):
            env |= {f"GIT_CONFIG_KEY_{place}": name, f"GIT_CONFIG_VALUE_{place}": value}
        done = self.link.project.repository.git(*arguments, env=env, check=False, timeout=SECONDS)
        if done.status:
            said = done.complaint.replace(token, "(the token)").replace(login, "(the token)")
            raise ForgeError(f"git {arguments[0]} to {self.link} failed: {said[-1500:]}")
        return done.text

    def fetch(self, branch: str, into: str) -> str:
        repository = self.link.project.repository
        with locked(repository.git_folder):
            self.git("fetch", *FETCH_OPTIONS, "--", self.url, f"+refs/heads/{branch}:{into}")
            return repository.commit_of(into)

    def fetch_target(self) -> str:
        target = self.link.project.target
        return self.fetch(target.branch, target.fetched_ref)

    def tip(self, branch: str) -> str:
        """Empty if there is no such branch."""
        return self.git("ls-remote", "--", self.url, f"refs/heads/{branch}").partition("\t")[0]

    def push(self, branch: str, old: str, new: str) -> None:
        """Compare and swap. An empty commit stands for no branch."""
        # Git LFS would upload from a hook, and Sentinel runs none.
        if new and any(self.link.project.repository.git_folder.glob("lfs/objects/*/*/*")):
            self.git("lfs", "push", self.url, new)
        self.swap({branch: (old, new)})

    def swap(self, moves: dict[str, tuple[str, str]]) -> None:
        """Each branch goes from its old commit to its new one, or none does."""
        leases = [f"--force-with-lease=refs/heads/{name}:{old}" for name, (old, _) in moves.items()]
        refspecs = [f"{new}:refs/heads/{name}" for name, (_, new) in moves.items()]
        self.git("push", *PUSH_OPTIONS, "--atomic", *leases, "--", self.url, *refspecs)
