"""Finding entries, newest first. Words and filters are all terms of one full-text index."""
