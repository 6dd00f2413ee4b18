"""Tickets and all that happens to them, from brief to merge."""
