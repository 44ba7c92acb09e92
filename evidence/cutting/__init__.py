"""Where a text divides into passages."""

from .layout import Layout, Piece, lay_out

__all__ = ["Layout", "Piece", "lay_out"]
