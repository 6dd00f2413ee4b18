"""Reviews whose findings must reproduce, the paired process, and the planner."""
