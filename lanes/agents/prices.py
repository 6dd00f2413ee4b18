"""What tokens would cost at a provider's list prices, from the data that genai-prices ships."""

from functools import lru_cache
from math import ceil
from typing import NamedTuple

from lanes.agents.events import Usage

# Some prices rise past a size of context, which is a multiple of this.
CONTEXT_STEP = 8000


class Rates(NamedTuple):
    """Dollars for a token."""

    fresh: float
    cached: float
    stored: float
    given: float


# Few models cost more.
UNLISTED = Rates(10e-6, 1e-6, 10e-6, 50e-6)


def price_of(model: str, usage: Usage) -> float:
    taken, given = usage.input_tokens or 0, usage.output_tokens or 0
    if not taken and not given:
        return 0
    cached = min(usage.cached_tokens or 0, taken)
    stored = min(usage.stored_tokens or 0, taken - cached)
    rates = rates_for(model.rpartition("/")[2], max(ceil(taken / CONTEXT_STEP), 1) * CONTEXT_STEP)
    tokens = (taken - cached - stored, cached, stored, given)
    return sum(count * rate for count, rate in zip(tokens, rates, strict=True))


@lru_cache(maxsize=1000)
def rates_for(model: str, context: int) -> Rates:
    # Imported late, since most of Sentinel's commands price nothing.
    import genai_prices

    def rate(**tokens: int) -> float:
        usage = genai_prices.Usage(input_tokens=context, **tokens)
        return float(genai_prices.calc_price(usage, model).total_price) / context

    try:
        cache = rate(cache_read_tokens=context), rate(cache_write_tokens=context)
        return Rates(rate(), *cache, rate(output_tokens=context) - rate())
    except LookupError, ValueError:
        return UNLISTED
