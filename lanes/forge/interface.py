"""All that Sentinel asks of a forge."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from lanes.workspace.errors import WorkspaceError

if TYPE_CHECKING:
    from lanes.forge.remote import Remote

STATUS_NAME = "sentinel"
TROUBLE_SECONDS = 60.0
CheckState = Literal["passed", "failed", "waiting", "skipped"]
ReviewVerdict = Literal["approved", "changes", "commented", "dismissed"]


class ForgeError(WorkspaceError):
    """With no status, or one from 500, a change that was asked for may still have been made."""

    def __init__(self, message: str, status: int = 0, retry_in: float = 0) -> None:
        super().__init__(message)
        self.status, self.retry_in = status, retry_in or TROUBLE_SECONDS

    @property
    def is_missing(self) -> bool:
        return self.status in (404, 410)

    @property
    def is_refusal(self) -> bool:
        return 300 <= self.status < 500


class Reference(NamedTuple):
    """An issue or a pull request."""

    repository: str
    number: int


class Access(NamedTuple):
    can_push: bool
    allows_merge_commits: bool
    allows_squash: bool


class Issue(NamedTuple):
    number: int
    title: str
    body: str
    author: str
    labels: Sequence[str]
    is_open: bool
    is_pull: bool
    is_merged: bool


class Pull(NamedTuple):
    number: int
    url: str
    head: str
    base: str
    is_open: bool
    # Empty unless it is merged.
    merge_commit: str
    merged_by: str
    # Why the forge would not merge it now, in a sentence.
    obstacle: str


class CiCheck(NamedTuple):
    name: str
    state: CheckState
    summary: str = ""
    url: str = ""
    # Where the forge keeps more about it, if anywhere.
    run_id: int = 0


class PeerReview(NamedTuple):
    id: int
    author: str
    verdict: ReviewVerdict
    body: str


class Advance(NamedTuple):
    """A move of `base` from `onto` to `commit`, which merges a pull request at `head`."""

    number: int
    branch: str
    head: str
    base: str
    onto: str
    commit: str
    # What earlier tries may have left on the branch, in place of the head.
    earlier: Sequence[str]


class Forge(Protocol):
    def access(self) -> Access: ...

    def issue(self, reference: Reference) -> Issue: ...

    def labelled(self, label: str) -> Iterator[Issue]:
        """The open issues that have it, without pull requests."""

    def blocked_by(self, number: int) -> list[str]:
        """The addresses of the blockers that were set in the forge itself."""

    def close_issue(self, number: int, comment: str, marker: str) -> None:
        """The comment is left out if one with the marker is there."""

    def find_pull(self, branch: str) -> Pull | None:
        """In any state."""

    def open_pull(self, branch: str, base: str, title: str, body: str) -> Pull: ...

    def pull(self, number: int) -> Pull: ...

    def edit_pull(self, number: int, **fields: str) -> None:
        """Its title, body or state."""

    def set_status(self, commit: str, is_green: bool, description: str) -> None: ...

    def checks(self, commit: str, base: str) -> list[CiCheck]:
        """Without Sentinel's own status. One that is required and has not begun is waiting."""

    def failure_details(self, check: CiCheck) -> list[str]: ...

    def reviews(self, number: int) -> list[PeerReview]:
        """Oldest first, and only from those who can write to the repository."""

    def review_comments(self, number: int, review: int) -> list[str]: ...

    def merge(self, number: int, head: str, message: str, *, squash: bool) -> None:
        """The forge refuses unless the head is still `head`."""

    def can_advance(self, base: str, *, squash: bool) -> bool:
        """Never past protection or a forbidden method, which only the forge's own merge applies."""

    def advance(self, remote: Remote, move: Advance) -> None:
        """Lands that very commit, or nothing if the head or the target has moved."""
