"""Claims and trees in, checks out. Plain Python, no Django."""
