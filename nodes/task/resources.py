"""What the operator gave the task graph's factory, beyond what every graph has."""

import asyncio
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from langchain_core.runnables import Runnable

from ...runtime.settings.fields import variable
from ...tools.files import Workspace
from ..resources import Resources


@dataclass(frozen=True)
class TaskResources(Resources):
    files: Path | str | None = None
    apply: bool = False
    partial: bool = False
    worker: Runnable[Any, Any] | None = None

    async def workspace(self) -> Workspace | None:
        folder = self.files or os.environ.get(variable("files"))
        return await asyncio.to_thread(Workspace, folder) if folder else None
