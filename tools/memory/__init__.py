"""A user's long-term memory."""
