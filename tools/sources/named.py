"""A retriever or a source of the operator's own, named as MODULE:NAME or FILE.py:NAME."""

import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from ...runtime.errors import UsageError
from ...runtime.text import describe


@cache
def load_named(reference: str) -> object:
    """A class or a function is called, with no arguments."""
    place, _, name = reference.rpartition(":")
    if not (place and name.isidentifier()):
        raise UsageError(f"{reference!r} names no source. Write it as MODULE:NAME or FILE.py:NAME.")
    try:
        found = getattr(_module(place), name)
        return found() if callable(found) else found
    except Exception as error:  # the operator's code may raise anything
        raise UsageError(f"The source {reference} failed to load: {type(error).__name__}: {describe(error)}") from error


@cache
def _module(place: str) -> ModuleType:
    if not place.endswith(".py"):
        # The working folder joins the path only when needed, as its files could stand in for optional packages.
        if not find_spec(place.partition(".")[0]):
            sys.path.append("")
        return import_module(place)
    file = Path(place).expanduser()
    sys.path.append(str(file.parent))  # for the modules beside it
    # Under a name of its own, so that a file called arxiv.py can still import arxiv.
    spec = spec_from_file_location(f"fanfold_source_{file.stem}", file)
    assert spec and spec.loader, "any .py file has a loader"
    sys.modules[spec.name] = module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
