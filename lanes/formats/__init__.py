"""Briefs and reports: from text as people and agents write it to plain values."""
