"""The tick that reads the database and starts what is due, and the jobs that it starts."""
