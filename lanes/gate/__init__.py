"""Approvals, the merge train, and all else that lands, pushes or spends."""
