"""What a project's configuration files say, so that a version bump is not taken for rigging."""
