"""Where the time goes, read from the ledger, and how many lanes that calls for."""
