"""Gitea, and Forgejo, which keeps its API."""

import time
from collections.abc import Iterator
from itertools import count, islice

from lanes.forge.common import Common, Json, line_comment, login_of
from lanes.forge.interface import Access, Advance, CiCheck, PeerReview, Pull, ReviewVerdict
from lanes.forge.remote import Remote

# It cannot be asked for a branch's pull request. It does refuse a second that is open.
NEWEST_PULLS = 200
# It takes a moment to see a push and look for conflicts. After these, the next round tries again.
CATCH_UP_SECONDS = (0.25, 0.25, 0.5, 1, 1, 2)
VERDICTS: dict[str, ReviewVerdict] = {
    "APPROVED": "approved",
    "REQUEST_CHANGES": "changes",
    "COMMENT": "commented",
}


class Gitea(Common):
    WRITE_GAP = 0.0
    VERSION = None
    BLOCKERS = "dependencies"

    def each(self, path: str, key: str = "", **query: object) -> Iterator[Json]:
        """Only some lists link to their next page, and each server has its own page size."""
        items: list[Json] = []
        for number in count(1):
            page = self.api.get(f"{self.path}/{path}", page=number, limit=50, **query)
            before, items = items, page and (page[key] if key else page)
            # A list that has no pages comes whole each time.
            if not items or items == before:
                return
            yield from items

    def access(self) -> Access:
        found = self.api.get(self.path)
        can_push = found["permissions"]["push"] and found["has_pull_requests"]
        return Access(can_push, found["allow_merge_commits"], found["allow_squash_merge"])

    def pull(self, number: int) -> Pull:
        """It reads "merged" before "closed", so a merge between the two looks like a rejection."""
        shown = super().pull(number)
        return shown if shown.is_open or shown.merge_commit else super().pull(number)

    def find_pull(self, branch: str) -> Pull | None:
        for pull in islice(self.each("pulls", state="all"), NEWEST_PULLS):
            if (
                pull["head"]["label"] == branch
                and pull["head"]["repo_id"] == pull["base"]["repo_id"]
            ):
                return self.pull_from(pull)
        return None

    def obstacle(self, pull: Json) -> str:
        """Protection is not shown here. It refuses the merge itself, even an administrator's."""
        return "" if pull["mergeable"] else f"{self.api.name} does not yet find it mergeable."

    def checks(self, commit: str, base: str) -> list[CiCheck]:
        return self.statuses(commit, "status")

    def failure_details(self, check: CiCheck) -> list[str]:
        return []

    def reviews(self, number: int) -> list[PeerReview]:
        reviews = [r for r in self.each(f"pulls/{number}/reviews") if r["state"] in VERDICTS]
        writers = set(map(login_of, self.api.get(f"{self.path}/assignees") if reviews else ()))
        return [
            PeerReview(
                review["id"],
                login_of(review["user"]),
                "dismissed" if review["dismissed"] else VERDICTS[review["state"]],
                review["body"],
            )
            for review in reviews
            if login_of(review["user"]) in writers
        ]

    def review_comments(self, number: int, review: int) -> list[str]:
        comments = self.api.get(f"{self.path}/pulls/{number}/reviews/{review}/comments")
        return [line_comment(c, c["position"] or c["original_position"]) for c in comments]

    def merge(self, number: int, head: str, message: str, *, squash: bool) -> None:
        title, _, rest = message.partition("\n")
        self.api.send(
            "POST",
            f"{self.path}/pulls/{number}/merge",
            head_commit_id=head,
            Do="squash" if squash else "merge",
            MergeTitleField=title,
            MergeMessageField=rest.strip(),
        )

    def can_advance(self, base: str, *, squash: bool) -> bool:
        found, method = self.api.get(self.path), "squash_merge" if squash else "merge_commits"
        is_allowed = all(found.get(f"allow_{way}") for way in (method, "fast_forward_only_merge"))
        return is_allowed and not self.is_protected(base)

    def advance(self, remote: Remote, move: Advance) -> None:
        """The commit becomes the head, and the target is only let go forward to it."""
        if (tip := remote.tip(move.branch)) != move.commit:
            remote.swap({move.branch: (tip if tip in move.earlier else move.head, move.commit)})
        for seconds in CATCH_UP_SECONDS:
            shown = self.pull(move.number)
            if shown.head == move.commit and not shown.obstacle:
                break
            time.sleep(seconds)
        path = f"{self.path}/pulls/{move.number}/merge"
        self.api.send("POST", path, head_commit_id=move.commit, Do="fast-forward-only")
