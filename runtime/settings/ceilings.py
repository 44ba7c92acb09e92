"""A misspelt ceiling would be no ceiling at all, so their names are checked against every graph's settings."""

from typing import get_args

from ..errors import UsageError
from .chat import ChatSettings
from .operator import Operator
from .research import ResearchSettings
from .table import TableSettings
from .task import TaskSettings
from .verify import VerifySettings

_NUMERIC = {
    name
    for schema in (ResearchSettings, TableSettings, TaskSettings, ChatSettings, VerifySettings)
    for name, field in schema.model_fields.items()
    if {int, float} & {field.annotation, *get_args(field.annotation)}
}


def check_ceilings(operator: Operator) -> None:
    if unknown := operator.ceilings.keys() - _NUMERIC:
        raise UsageError(f"{min(unknown)!r} is not a numeric setting. Correct it in FANFOLD_CEILINGS.")
