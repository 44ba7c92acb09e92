"""The evidence chain: pages, passages, findings, claims and their check. Pure functions, no I/O."""

from .passages import Page
from .support import Support, check_support

__all__ = ["Page", "Support", "check_support"]
