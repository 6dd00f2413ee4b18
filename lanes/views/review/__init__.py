"""The pages and buttons of reviews, plans and the planner."""
