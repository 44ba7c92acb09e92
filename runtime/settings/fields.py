"""Reading settings from the environment, and saying what is wrong with them."""

import json
import os
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError

from ..errors import UsageError
from ..text import describe

Model = TypeVar("Model", bound=BaseModel)


def _listed(value: object) -> object:
    if not isinstance(value, str):
        return value
    return json.loads(value) if value.startswith("[") else [part.strip() for part in value.split(",") if part.strip()]


Names = Annotated[list[str], BeforeValidator(_listed)]
FROM_JSON = BeforeValidator(lambda value: json.loads(value) if isinstance(value, str) else value)


def variable(name: str) -> str:
    return f"FANFOLD_{name.upper()}"


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def load(schema: type[Model], given: Mapping[str, Any]) -> Model:
    """`given` wins over the environment, which wins over the defaults."""
    environment = {name: value for name in schema.model_fields if (value := os.environ.get(variable(name)))}
    try:
        return schema.model_validate({**environment, **given})
    except ValidationError as error:
        problem = error.errors()[0]
        reason = problem["msg"].removeprefix("Value error, ")
        if not problem["loc"]:
            raise UsageError(reason) from None
        name = str(problem["loc"][0])
        if problem["type"] == "extra_forbidden":
            raise UsageError(f"There is no option {name!r}. Choose from: {', '.join(schema.model_fields)}.") from None
        if problem["type"].startswith("date_"):
            reason = "a date is written like 2024-01-31"
        remedy = f"Change {flag(name)}, {variable(name)} or the run's context."
        raise UsageError(f"{name} cannot be {describe(repr(problem['input']))}: {reason}. {remedy}") from None
