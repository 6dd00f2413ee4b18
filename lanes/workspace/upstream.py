"""The newest merged state of the target branch, here or at its remote."""

from dataclasses import dataclass

from lanes.workspace.errors import WorkspaceError
from lanes.workspace.git import GitError
from lanes.workspace.locks import locked
from lanes.workspace.repository import Repository

FETCH_SECONDS = 30
FETCH_OPTIONS = (
    "--quiet",
    "--no-tags",
    "--no-prune",
    "--no-write-fetch-head",
    "--no-recurse-submodules",
    "--refmap=",
)


class DivergedError(WorkspaceError):
    pass


@dataclass(frozen=True)
class Target:
    repository: Repository
    branch: str

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.branch}"

    @property
    def fetched_ref(self) -> str:
        # Private, so that fetching changes nothing that the user's own git commands show.
        return f"refs/sentinel/upstream/{self.branch}"

    def tip(self) -> str:
        if commit := self.repository.resolve(self.ref):
            return commit
        raise WorkspaceError(f"{self.repository.path} has no branch named {self.branch}.")

    @property
    def origin_ref(self) -> str:
        return f"refs/remotes/origin/{self.branch}"

    def tips(self) -> dict[str, str]:
        """Of the branch here, at origin and as fetched, in one call since every start asks."""
        refs = (self.ref, self.origin_ref, self.fetched_ref)
        listing = self.repository.git("for-each-ref", "--format=%(refname) %(objectname)", *refs)
        return dict(line.partition(" ")[::2] for line in listing.text.split("\n"))

    def remote(self, tips: dict[str, str] | None = None) -> str:
        configured = self.repository.setting(f"branch.{self.branch}.remote")
        if not configured and self.origin_ref in (tips or self.tips()):
            return "origin"
        return "" if configured == "." else configured

    def fetch(self) -> str:
        """Returns what went wrong, if anything: being offline must not stop local work."""
        # Two fetches at once would fight over the ref.
        with locked(self.repository.git_folder):
            tips = self.tips()
            if remote := self.remote(tips):
                return self.fetch_from(remote)
            if self.fetched_ref in tips:
                self.repository.git("update-ref", "-d", self.fetched_ref)
            return ""

    def fetch_from(self, remote: str) -> str:
        source = self.repository.setting(f"branch.{self.branch}.merge") or self.ref
        refspec = f"+{source}:{self.fetched_ref}"
        try:
            self.repository.git(
                "fetch", *FETCH_OPTIONS, "--", remote, refspec, timeout=FETCH_SECONDS
            )
        except GitError as error:
            return f"Could not fetch {remote}, so this is the last known {self.branch}. {error}"
        return ""

    def newest(self) -> str:
        tips = self.tips()
        local, fetched = tips.get(self.ref) or self.tip(), tips.get(self.fetched_ref)
        if fetched in (None, local):
            return local
        counted = self.repository.git("rev-list", "--count", "--left-right", f"{local}...{fetched}")
        ahead, behind = map(int, counted.text.split())
        if ahead and behind:
            raise DivergedError(
                f"{self.branch} and {self.remote()}/{self.branch} have diverged: {ahead} only here "
                f"and {behind} only there. Bring them together, with git pull for example."
            )
        return fetched if fetched and behind else local


def likely_target(repository: Repository) -> str:
    branches = repository.branches()
    if not branches:
        raise WorkspaceError(f"{repository.path} has no commits yet. Make a first one.")
    remote_default, current = (
        repository.git("symbolic-ref", "--quiet", name, check=False).text.removeprefix(prefix)
        for name, prefix in (
            ("refs/remotes/origin/HEAD", "refs/remotes/origin/"),
            ("HEAD", "refs/heads/"),
        )
    )
    usual = ["main", "master", "develop", "trunk"]
    candidates = [remote_default, current if current in usual else "", *usual, current]
    return next((name for name in candidates if name in branches), branches[0])
