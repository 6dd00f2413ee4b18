"""What the person types, checked. A form saves nothing; an action does."""
