"""The git commands that a lane may not run, each with the reason."""

LOSES_WORK = (
    "it throws work away. Commit first and `git revert`, or `git restore` the files by name"
)
LOSES_HISTORY = "it destroys history that Sentinel may need. Add a commit instead"
LEAVES_THE_LANE = "only the person sends work anywhere, at the gate. Commit, then report"
TAKE_A_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")
WHOLE_TREE = {".", "./", ":/", "*"}
CHANGING = {"commit", "merge", "rebase", "cherry-pick", "revert", "am", "apply", "rm", "mv"}


def split(words: list[str]) -> tuple[str, set[str]]:
    """The subcommand and its arguments, with `-fd` spelt out as `-f` and `-d`."""
    at = 1
    while at < len(words) and words[at].startswith("-"):
        at += 2 if words[at] in TAKE_A_VALUE else 1
    name, *rest = words[at:] or [""]
    letters = {f"-{letter}" for word in rest if word[:1] == "-" != word[1:2] for letter in word[1:]}
    return name, {*rest, *letters}


def why_not(name: str, given: set[str]) -> str:
    forced = bool(given & {"-f", "--force", "--discard-changes"})
    only_unstages = bool(given & {"--staged", "-S"}) and not given & {"--worktree", "-W"}
    match name:
        case "push" | "send-pack" | "send-email":
            return LEAVES_THE_LANE
        case "reset" if "--hard" in given:
            return LOSES_WORK
        case "clean" if forced and not given & {"-n", "--dry-run"}:
            return LOSES_WORK
        case "checkout" | "switch" | "restore" if forced or given & WHOLE_TREE:
            return "" if only_unstages else LOSES_WORK
        case "stash" if given & {"drop", "clear"}:
            return LOSES_WORK
        case "branch" if forced or given & {"-D", "-M"}:
            return LOSES_HISTORY
        case "reflog" if given & {"expire", "delete"}:
            return LOSES_HISTORY
        case "gc" if given & {"--prune=now", "--prune=all"}:
            return LOSES_HISTORY
        case "filter-branch" | "filter-repo" | "prune" | "update-ref":
            return LOSES_HISTORY
    return ""
