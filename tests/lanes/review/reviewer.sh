# A command reviewer, or planner, for tests. It runs the script that the test left for it.
prompt=$(cat)

told() {
    printf '%s\n' "$prompt" | sed '/^```agent$/,/^```$/d' | grep -qF -- "$1"
}

say() {
    printf '%b\n' "$*" >"$SENTINEL_REPORT"
}

await() {
    until [ -e "$CUES/$1" ]; do sleep 0.05; done
}

. "$CUES/$SENTINEL_ROLE"
