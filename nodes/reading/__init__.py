"""Searching and reading for any role: what a model may ask for, running that, and showing it what came back."""
