# A command agent for tests. It runs the block fenced as "agent" in its brief.
prompt=$(cat)

commit() {
    git add --all
    git commit --quiet --allow-empty --message "${1:-Work}"
}

# Commits, and writes a true report. Any argument is added to it.
report() {
    commit
    {
        printf '## Commit\n%s\n## Files\n' "$(git rev-parse HEAD)"
        git diff --name-only main...HEAD
        printf '## Suite\n'
        "$PYTHON" -S -m unittest 2>&1 | tail -n 3
        printf '%b\n' "$*"
    } >"$SENTINEL_REPORT"
}

# Whether the prompt holds this text, outside the script itself.
told() {
    printf '%s\n' "$prompt" | sed '/^```agent$/,/^```$/d' | grep -qF -- "$1"
}

# Waits until the test makes a file of this name.
await() {
    until [ -e "$CUES/$1" ]; do sleep 0.05; done
}

eval "$(printf '%s\n' "$prompt" | sed -n '/^```agent$/,/^```$/{p;/^```$/q;}' | sed '1d;$d')"
