"""What differs on a server, where a graph has many callers."""
