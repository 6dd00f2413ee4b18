"""What one check run leaves for the next. Only code that is already merged may leave anything."""
