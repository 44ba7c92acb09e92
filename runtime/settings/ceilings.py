"""A misspelt ceiling would be no ceiling at all, so their names are checked against every graph's settings.

They are all imported here, so that the settings of a graph that is not loaded count too.
"""

from typing import get_args

from ..errors import UsageError
from . import chat, research, table, task, verify  # noqa: F401 # pyright: ignore[reportUnusedImport]
from .common import Settings
from .operator import Operator


def check_ceilings(operator: Operator) -> None:
    if operator.ceilings and (unknown := operator.ceilings.keys() - _numeric_names(Settings)):
        raise UsageError(f"{min(unknown)!r} is not a numeric setting. Correct it in FANFOLD_CEILINGS.")


def _numeric_names(schema: type[Settings]) -> set[str]:
    """Those of the schema and of all that extend it."""
    fields = schema.model_fields.items()
    own = {name for name, field in fields if {int, float} & {field.annotation, *get_args(field.annotation)}}
    return own.union(*map(_numeric_names, schema.__subclasses__()))
