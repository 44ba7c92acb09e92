"""What a model costs and how much it reads, from the operator's own list or from the one that genai-prices ships."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from ..runtime.meter import Price
from ..runtime.settings import Operator

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

# As in deepseek-r1:8b. Looked up by name, such a download would get the price of its maker's hosted model.
_DOWNLOADED = re.compile(r":(latest|[\dx.]+b)\b", re.IGNORECASE)


class Offer(NamedTuple):
    """A model at a provider, since the same name has another price elsewhere. `provider` is genai-prices' id."""

    name: str
    url: str = ""
    provider: str | None = None
    is_local: bool = False


def cost(
    model: Offer | str, operator: Operator, read: int, written: int, cached: int = 0, stored: int = 0
) -> float | None:
    """`cached` and `stored` are the parts of `read` that came from the provider's cache, and went into it."""
    offer = Offer(model) if isinstance(model, str) else model
    if offer.name in operator.prices:
        per_million_read, per_million_written = operator.prices[offer.name]
        return (read * per_million_read + written * per_million_written) / 1e6
    if offer.is_local:
        return 0
    if not (listing := _listing(offer)):
        return None
    from genai_prices import Usage

    cached = min(cached, read)
    stored = min(stored, read - cached)
    usage = Usage(input_tokens=read, output_tokens=written, cache_read_tokens=cached, cache_write_tokens=stored)
    return float(listing.model.calc_price(usage, listing.provider).total_price)


def price(model: Offer | str, operator: Operator, prompt_tokens: int = 1000) -> Price | None:
    """The highest rates for a prompt of this size, since some models charge more for long ones."""
    reading, both = cost(model, operator, prompt_tokens, 0), cost(model, operator, prompt_tokens, 1000)
    if reading is None or both is None:
        return None
    storing = cost(model, operator, prompt_tokens, 0, stored=prompt_tokens) or 0
    return Price(max(reading, storing) / prompt_tokens, (both - reading) / 1000)


def is_priced(model: Offer | str, operator: Operator) -> bool:
    return cost(model, operator, 1, 0) is not None


def listed_context(offer: Offer) -> int | None:
    """Never by the name alone: a server of one's own may give a model far less than its maker does."""
    listing = _at_its_provider(offer)
    return listing.model.context_window if listing else None


@lru_cache(maxsize=256)
def _listing(offer: Offer) -> "PriceCalculation | None":
    return _at_its_provider(offer) or (None if _DOWNLOADED.search(offer.name) else _look_up(offer.name))


@lru_cache(maxsize=256)
def _at_its_provider(offer: Offer) -> "PriceCalculation | None":
    at_address = _look_up(offer.name, provider_api_url=offer.url) if offer.url.startswith("https:") else None
    return at_address or (_look_up(offer.name, provider_id=offer.provider) if offer.provider else None)


def _look_up(name: str, **where: Any) -> "PriceCalculation | None":
    from genai_prices import Usage, calc_price

    try:
        return calc_price(Usage(input_tokens=1), name, **where)
    except LookupError:
        return None
