"""What a model costs, from the operator's own list or from the one that genai-prices ships."""

from functools import lru_cache

from ..runtime.budget import Price
from ..runtime.settings import Operator


def cost(name: str, operator: Operator, read: int, written: int, cached: int = 0, stored: int = 0) -> float | None:
    """`cached` and `stored` are the parts of `read` that came from the provider's cache, and went into it."""
    if name in operator.prices:
        per_million_read, per_million_written = operator.prices[name]
        return (read * per_million_read + written * per_million_written) / 1e6
    if not _listed(name):
        return None
    from genai_prices import Usage, calc_price

    cached = min(cached, read)
    stored = min(stored, read - cached)
    usage = Usage(input_tokens=read, output_tokens=written, cache_read_tokens=cached, cache_write_tokens=stored)
    return float(calc_price(usage, name).total_price)


def price(name: str, operator: Operator, prompt_tokens: int = 1000) -> Price | None:
    """The highest rates for a prompt of this size, since some models charge more for long ones."""
    reading, both = cost(name, operator, prompt_tokens, 0), cost(name, operator, prompt_tokens, 1000)
    if reading is None or both is None:
        return None
    storing = cost(name, operator, prompt_tokens, 0, stored=prompt_tokens) or 0
    return Price(max(reading, storing) / prompt_tokens, (both - reading) / 1000)


def is_priced(name: str, operator: Operator) -> bool:
    return name in operator.prices or _listed(name)


@lru_cache(maxsize=256)
def _listed(name: str) -> bool:
    from genai_prices import Usage, calc_price

    try:
        calc_price(Usage(input_tokens=1), name)
    except LookupError:
        return False
    return True
