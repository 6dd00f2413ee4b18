"""What a lane has changed since an earlier commit, without what it took from the target."""

from lanes.workspace.repository import SENTINEL_IDENTITY, Merge, Repository, authorship

# With a fixed date the same inputs give the same objects, and so the same cache keys.
FIXED_DATES = {f"GIT_{who}_DATE": "2000-01-01T00:00:00Z" for who in ("AUTHOR", "COMMITTER")}


def replay(repository: Repository, old_base: str, old_commit: str, base: str) -> Merge:
    """The earlier change as it would be on today's base, with markers where it conflicts."""
    if old_base == base:
        return Merge(old_commit, ())
    # As a child of the old base, today's base merges the same way even if history was rewritten.
    env = authorship(*SENTINEL_IDENTITY) | FIXED_DATES
    moved = repository.git("commit-tree", "-p", old_base, f"{base}^{{tree}}", env=env).text
    return repository.merge(old_commit, moved)
