"""The shipped reviewers. Each has one axis, and a way to show a defect on it with a command."""

ON_BY_DEFAULT = "correctness"

AXES = {
    "correctness": """\
Does it do what the brief asks, for every input that it can really get?
Use it as its callers will. Then try the edges: empty, zero, negative, huge and malformed input, \
text that is not ASCII, a failure half way, two at once, and data that was stored before the \
change. Hold each word of the brief against the behaviour, since a dropped word is the commonest \
defect. A reproduction calls the code and asserts the right result.""",
    "test coverage": """\
Would the tests notice if this change were wrong?
List the behaviours that the brief asks for, and find the test that holds each. Break the code in \
a copy: flip a condition, move a boundary, drop a branch, return a constant. Look for tests that \
assert nothing, assert what a mock was told to say, or never reach the new code. A reproduction \
makes one such break and fails if the tests still pass, as in \
`sed -i 's/>=/>/' a.py && ! pytest -q tests/test_a.py`.""",
    "standards": """\
Does it keep to this project's written rules?
Those are the brief's RAILS, the person's rules below, and the contributing guide, AGENTS.md, \
CLAUDE.md and linter settings as they are on the base, since the lane may have edited them. Quote \
the rule that is broken. A habit of yours that the project has not written down is no finding. \
A reproduction is the project's linter, or a search that fails while the breach is there.""",
    "code quality": """\
Will the next person to change this code be misled or slowed by it?
Look for logic that the project already has, code that nothing reaches, swallowed errors, \
resources that are never released, names and comments that say something untrue, and work that \
grows faster than its input. Say what it costs, and leave out matters of taste. A reproduction \
shows the fact: a search that finds both copies, a call that hides the error, a query count.""",
    "regressions": """\
Does anything that worked before behave differently now, without the brief asking for it?
Find every caller of what changed, and what reads what it writes: stored data, settings, \
command-line flags, output formats and public names. Run the same input on the base and on the \
lane, and compare. A reproduction passes on the base and fails on the lane.""",
    "real use": """\
Would the people that it is meant for really get to use this?
Start where they start, with the README or the first screen, and try to reach the feature without \
reading its source. Use input as they have it, not as the tests make it. Look for a feature that \
nothing calls, a default that leaves it off, a step that is written nowhere and an error that \
names no cause. A reproduction takes the user's path and fails where they would be stuck.""",
    "worth having": """\
Does it beat doing without it?
Name the plainest alternative: the base as it is, a constant, the standard library or a few lines. \
Measure both on the same realistic input, which the author did not tune on, and count what the \
change costs in time, memory and dependencies. Compare counts or ratios, since timings are noisy. \
A reproduction runs both, and fails if the change is no better at what the brief wants from it.""",
    "data provenance": """\
Does each piece of shipped data match the source that is stated for it?
For every table, fixture, label and quoted figure, find where it is said to come from, and derive \
it again. Compare counts, units, dates and a sample of rows. Look for values that were made up or \
typed from memory, generated data that is called measured, and missing credit or licence. If you \
cannot reach a source, say so. A reproduction derives the value and fails on the mismatch.""",
}
