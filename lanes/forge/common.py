"""What Gitea's API has in common with GitHub's."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from lanes.forge.interface import (
    STATUS_NAME,
    CheckState,
    CiCheck,
    ForgeError,
    Issue,
    Pull,
    Reference,
)

if TYPE_CHECKING:
    from lanes.forge.api import Api

Json = dict[str, Any]
STATUS_STATES: dict[str, CheckState] = {
    "success": "passed",
    "pending": "waiting",
    "skipped": "skipped",
}


class Common:
    WRITE_GAP: float
    VERSION: str | None
    BLOCKERS: str

    def __init__(self, api: Api, repository: str) -> None:
        self.api, self.path = api, f"/repos/{repository}"

    def each(self, path: str, key: str = "", **query: object) -> Iterator[Json]:
        """The items of every page. `key` names the list, where a page is an object."""
        raise NotImplementedError

    def obstacle(self, pull: Json) -> str:
        raise NotImplementedError

    def issue(self, reference: Reference) -> Issue:
        return issue_from(self.api.get(f"/repos/{reference.repository}/issues/{reference.number}"))

    def labelled(self, label: str) -> Iterator[Issue]:
        for issue in map(issue_from, self.each("issues", labels=label, state="open")):
            # Asked for a label that it does not know, Gitea lists every issue.
            if not issue.is_pull and label.casefold() in map(str.casefold, issue.labels):
                yield issue

    def blocked_by(self, number: int) -> list[str]:
        return [issue["html_url"] for issue in self.each_if_any(f"issues/{number}/{self.BLOCKERS}")]

    def each_if_any(self, path: str) -> list[Json]:
        """For what an older server lacks, or a repository has switched off."""
        try:
            return list(self.each(path))
        except ForgeError as error:
            if error.is_missing:
                return []
            raise

    def close_issue(self, number: int, comment: str, marker: str) -> None:
        comments = self.each(f"issues/{number}/comments")
        if not any(marker in (earlier.get("body") or "") for earlier in comments):
            body = f"{comment}\n\n{marker}"
            self.api.send("POST", f"{self.path}/issues/{number}/comments", body=body)
        self.api.send("PATCH", f"{self.path}/issues/{number}", state="closed")

    def open_pull(self, branch: str, base: str, title: str, body: str) -> Pull:
        fields = {"head": branch, "base": base, "title": title, "body": body}
        return self.pull_from(self.api.send("POST", f"{self.path}/pulls", **fields))

    def pull(self, number: int) -> Pull:
        return self.pull_from(self.api.get(f"{self.path}/pulls/{number}"))

    def edit_pull(self, number: int, **fields: str) -> None:
        self.api.send("PATCH", f"{self.path}/pulls/{number}", **fields)

    def pull_from(self, pull: Json) -> Pull:
        return Pull(
            number=pull["number"],
            url=pull["html_url"],
            head=pull["head"]["sha"],
            base=pull["base"]["ref"],
            is_open=pull["state"] == "open",
            # Until it is merged, GitHub gives its own trial merge here.
            merge_commit=pull["merge_commit_sha"] if pull["merged"] else "",
            merged_by=login_of(pull["merged_by"]),
            obstacle="It is marked as a draft." if pull.get("draft") else self.obstacle(pull),
        )

    def is_protected(self, branch: str) -> bool:
        return bool(self.api.get(f"{self.path}/branches/{quote(branch)}")["protected"])

    def set_status(self, commit: str, is_green: bool, description: str) -> None:
        fields = {"context": STATUS_NAME, "description": description[:140]}
        state = "success" if is_green else "pending"
        self.api.send("POST", f"{self.path}/statuses/{commit}", state=state, **fields)

    def statuses(self, commit: str, state_key: str) -> list[CiCheck]:
        """The newest of each name. A state that is not known is no pass."""
        return [
            CiCheck(
                status["context"],
                STATUS_STATES.get(status[state_key], "failed"),
                status["description"] or status[state_key],
                status["target_url"] or "",
            )
            for status in self.each(f"commits/{commit}/status", "statuses")
            if status["context"].casefold() != STATUS_NAME
        ]


def issue_from(issue: Json) -> Issue:
    pull = issue.get("pull_request")
    return Issue(
        number=issue["number"],
        title=issue["title"],
        body=issue.get("body") or "",
        author=login_of(issue["user"]),
        labels=[each if isinstance(each, str) else each["name"] for each in issue["labels"] or ()],
        is_open=issue["state"] == "open",
        is_pull=pull is not None,
        is_merged=bool(pull and pull.get("merged_at")),
    )


def login_of(user: Json | None) -> str:
    """A deleted account has none."""
    return str(user["login"]) if user else ""


def line_comment(comment: Json, line: int | None) -> str:
    return f"{comment['path']}{f':{line}' if line else ''}: {comment['body']}"
