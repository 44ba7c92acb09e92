"""What a subagent searches: the interface, the built-in sources, and the calls made to them."""
