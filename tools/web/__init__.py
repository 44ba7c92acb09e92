"""Reading web pages, within the address rule."""
