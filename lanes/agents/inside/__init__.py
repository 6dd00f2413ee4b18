"""The programs that run in the sandbox beside an agent. They must start quickly."""

SETTINGS_FILE = "run.json"
START_FILE = "start.json"
# Holds the number of a pipe. In it are the login's files: JSON, from path to text.
LOGIN_VARIABLE = "SENTINEL_LOGIN"
ACP_FILE = "acp.json"
