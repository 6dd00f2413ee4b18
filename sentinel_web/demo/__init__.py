"""A sample shop, and scripted agents that really edit, commit and report."""
