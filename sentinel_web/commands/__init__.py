"""One module for each command of `sentinel`."""
