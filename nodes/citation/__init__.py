"""The citation step, which every graph that cites uses. Start at `pipeline`."""
