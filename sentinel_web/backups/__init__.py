"""A backup is one archive: the database, the key that seals its ledger, and the evidence."""
