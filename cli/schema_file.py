"""--schema FILE"""

import json
from pathlib import Path
from typing import Any

from ..runtime.errors import UsageError


def read_schema(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise UsageError(f"The schema {path} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The schema {path} is not JSON: {error}.") from None
