"""Slips that would pass in silence. A misspelt budget would be no budget, and a misspelt blocked domain no block."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

from ..errors import UsageError
from . import Operator

# Applications keep these in `configurable` for purposes of their own.
_COMMON_IN_CONFIG = ("model", "user_id", "language", "style")


def refuse_unknown_settings(names: Iterable[str], settings: Collection[str]) -> None:
    for name in (name for name in names if name not in settings):
        if name in Operator.model_fields:
            raise UsageError(f"{name} is not a setting of a run. Give the factory operator=Operator.load({name}=...).")
        close = get_close_matches(str(name), settings, 1)
        remedy = f"Did you mean {close[0]!r}?" if close else f"It has: {', '.join(settings)}."
        raise UsageError(f"This graph has no setting {name!r}. {remedy}")


def refuse_unknown_roles(names: Iterable[str], roles: Collection[str]) -> None:
    if unknown := [name for name in names if name not in roles]:
        raise UsageError(f"There is no role {unknown[0]!r}. Give `models` for: {', '.join(roles)}.")


def refuse_misplaced_settings(input: Iterable[str], configurable: Iterable[str], settings: Collection[str]) -> None:
    names = [*input, *(name for name in configurable if name not in _COMMON_IN_CONFIG)]
    if misplaced := [name for name in names if name in settings]:
        raise UsageError(f"{misplaced[0]} is a setting. Give it as context={{{misplaced[0]!r}: ...}}.")
