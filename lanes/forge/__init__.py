"""GitHub, Gitea and Forgejo. Only `api` needs the extra, and only `connect` imports it."""
