"""Flags made from the pydantic definitions of the settings."""

import argparse
import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from ..runtime.settings import Operator
from ..runtime.settings.fields import flag
from ..runtime.settings.operator import EMPTY_FOLDER_NAME

SOURCE_OPTIONS = ("docs", "web", "source", "browser", "mcp_config", "mcp_tools")


def add_flags(parser: argparse.ArgumentParser, title: str, schema: type[BaseModel], names: Collection[str]) -> None:
    group = parser.add_argument_group(title, "Each is also a FANFOLD_* variable.")
    for name in names:
        field = schema.model_fields[name]
        summary = (field.description or "").replace("%", "%%")
        options: dict[str, Any] = {"metavar": name.rsplit("_", 1)[-1].upper()}
        if field.annotation is bool:
            options = {"action": argparse.BooleanOptionalAction}
        elif get_origin(field.annotation) is list:
            options["action"] = "append"
            summary += " Repeatable."
        elif choices := _choices(field.annotation):
            options = {"choices": choices}
        if field.annotation is not bool and isinstance(field.default, int | float | str):
            summary += f" Default: {field.default}."
        group.add_argument(flag(name), default=argparse.SUPPRESS, help=summary, **options)


def add_json_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="Print JSON, and nothing else, on stdout.")


def folder(name: str) -> Path:
    if not name:
        raise argparse.ArgumentTypeError(EMPTY_FOLDER_NAME)
    return Path(name)


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2, default=_plain)


def print_json(value: object) -> None:
    print(as_json(value))


def given(args: argparse.Namespace, names: Collection[str]) -> dict[str, Any]:
    return {name: value for name, value in vars(args).items() if name in names}


def source_options(args: argparse.Namespace) -> dict[str, Any]:
    """The sources as they stand now, with absolute paths, so that a resume from anywhere reads the same ones."""
    operator = Operator.load(**given(args, SOURCE_OPTIONS))
    options = operator.model_dump(mode="json", include=set(SOURCE_OPTIONS))
    options["docs"] = [str(path.expanduser().absolute()) for path in operator.docs]
    options["source"] = [_with_absolute_file(name) for name in operator.source]
    options["mcp_config"] = operator.mcp_config and str(operator.mcp_config.absolute())
    return options


def operator_of(options: Mapping[str, Any]) -> Operator:
    """The sources among a stored run's options."""
    return Operator.load(**{name: value for name, value in options.items() if name in SOURCE_OPTIONS})


def _with_absolute_file(source: str) -> str:
    module, _, name = source.rpartition(":")
    file = Path(module if module.endswith(".py") else f"{module}.py").expanduser()
    return f"{file.absolute()}:{name}" if file.is_file() else source


def _choices(annotation: Any) -> tuple[Any, ...]:
    literals = [part for part in (annotation, *get_args(annotation)) if get_origin(part) is Literal]
    return get_args(literals[0]) if literals else ()


def _plain(value: object) -> object:
    return value.model_dump(mode="json") if isinstance(value, BaseModel) else str(value)
