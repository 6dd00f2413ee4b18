"""Git, checkouts, the sandbox and processes. Plain Python, no Django."""
