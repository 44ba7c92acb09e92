"""Where the command line keeps runs, on SQLite or PostgreSQL."""
