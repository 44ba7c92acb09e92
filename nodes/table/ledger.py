"""What the nodes read from the state: the settings, the budget, and each cell as it now stands."""

import json
from collections.abc import Sequence

from ...runtime.budget import Allowance, budget_left
from ...runtime.settings.table import TableSettings
from ...runtime.usage import Charge
from .files import digest
from .state import Column, Entry, Filled, Run, Subject, TableState

RESERVE_FOR_THE_JUDGE = 0.25


def settings_of(run: Run) -> TableSettings:
    return TableSettings.model_validate(run["settings"])


def charges_of(state: TableState) -> list[Charge]:
    return [*state["plan"]["charges"], *(charge for entry in state["entries"] for charge in entry["charges"])]


def budget(state: TableState, charges: Sequence[Charge], reserve: float = 0) -> Allowance:
    run = state["run"]
    return budget_left(settings_of(run), run["started"], charges, reserve, waited=state["plan"]["waited"])


def latest(entries: Sequence[Entry], *, with_unchecked: bool = False) -> dict[tuple[int, str], Filled]:
    cells = (filled for entry in entries for filled in entry["cells"] if with_unchecked or not filled.get("unchecked"))
    return {(filled["row"], filled["column"]): filled for filled in cells}


def stamp_of(ask: str, subject: Subject, column: Column) -> str:
    definition = column["name"], column["description"], json.dumps(column["schema"], sort_keys=True)
    return digest(ask, subject["name"], subject["version"], definition)
