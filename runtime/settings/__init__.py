"""Each setting is defined once here, and from here becomes a Studio field, a flag and a FANFOLD_* variable."""

from .common import Settings
from .operator import Operator

__all__ = ["Operator", "Settings"]
