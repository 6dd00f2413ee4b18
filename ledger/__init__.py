"""The append-only record, and the rules that the person has made. It knows nothing of lanes."""
