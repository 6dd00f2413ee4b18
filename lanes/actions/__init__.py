"""One function for each change of state. Each is one transaction, with its ledger entry."""
