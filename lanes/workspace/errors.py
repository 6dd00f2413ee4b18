class WorkspaceError(Exception):
    """Something about the machine or the repository is in the way. The message is for a person."""
