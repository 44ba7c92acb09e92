"""A run keeps the settings that it started with, except those that say how to reach its models."""

import os
from collections.abc import Iterable
from typing import Any, TypeVar

from langchain_core.runnables.config import var_child_runnable_config
from langgraph.runtime import Runtime, get_runtime

from . import Operator, Settings
from .fields import variable

S = TypeVar("S", bound=Settings)


def is_correctable(name: str) -> bool:
    return name.endswith(("model", "effort")) or name in ("context_tokens", "constrained", "model_timeout")


def corrections_in_environment(names: Iterable[str]) -> dict[str, str]:
    return {name: value for name in filter(is_correctable, names) if (value := os.environ.get(variable(name)))}


def corrected(settings: S, operator: Operator) -> S:
    """The stored settings, overlaid with those in a resume's context. A wrong model name need not cost the run."""
    if "checkpoint_ns" not in (var_child_runnable_config.get() or {}).get("configurable", {}):
        return settings
    runtime: Runtime[Any] = get_runtime()
    if not isinstance(context := runtime.context, Settings):
        return settings
    changed = {
        name: getattr(context, name)
        for name in context.model_fields_set & type(settings).model_fields.keys()
        if is_correctable(name) and getattr(context, name) != getattr(settings, name)
    }
    return settings.resolve(changed, settings.stored(), operator) if changed else settings
