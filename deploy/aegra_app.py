"""Aegra, serving the working folder's langgraph.json: `uvicorn --factory deploy.aegra_app:create_app`."""

import atexit
import json
import os
import shutil
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Any

from fanfold.runtime.server.users import USERS


def create_app() -> Any:
    folder = Path(tempfile.mkdtemp(prefix="fanfold-aegra-"))
    atexit.register(shutil.rmtree, folder)
    config = json.loads(Path("langgraph.json").read_text(encoding="utf-8"))
    (folder / "aegra.json").write_text(json.dumps(_for_aegra(config, folder)))
    # Aegra reads its settings as it is imported.
    os.environ["AEGRA_CONFIG"] = str(folder / "aegra.json")
    os.environ.setdefault("AEGRA_CHECKPOINT_DURABILITY", "sync")

    # Left to itself, Aegra serves everyone when it cannot load the authentication that it was given.
    wanted = "auth" in config or os.environ.get(USERS)
    if wanted and import_module("aegra_api.core.auth_middleware").get_auth_instance() is None:
        raise SystemExit(f"Authentication did not load. Mend `auth` in langgraph.json, or remove it and {USERS}.")
    return import_module("aegra_api.main").app


def _for_aegra(config: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Aegra loads graphs from files only, so each one that is named by its module gets a file of one line."""
    adapted: dict[str, Any] = {**config, "graphs": {}}
    for number, (name, given) in enumerate(config["graphs"].items()):
        entry: dict[str, str] = {"path": given} if isinstance(given, str) else given
        place, _, export = _absolute(entry["path"]).rpartition(":")
        if not place.endswith(".py"):
            (file := folder / f"graph{number}.py").write_text(f"from {place} import {export}\n")
            place = str(file)
        adapted["graphs"][name] = {**entry, "path": f"{place}:{export}"}
    adapted["dependencies"] = [str(Path(path).resolve()) for path in config.get("dependencies", [])]
    for section, key in (("auth", "path"), ("http", "app")):
        if key in config.get(section, {}):
            adapted[section] = {**config[section], key: _absolute(config[section][key])}
    return adapted


def _absolute(reference: str) -> str:
    place, _, export = reference.rpartition(":")
    return f"{Path(place).resolve()}:{export}" if place.endswith(".py") else reference
