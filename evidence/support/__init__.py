"""Whether a source backs a claim, judged by rules alone: no model, no network."""

from .check import Support, check_support

__all__ = ["Support", "check_support"]
