"""One file for each test runner. `registry.py` lists them."""
