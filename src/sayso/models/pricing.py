"""What a reply cost: by the profile's own prices, else by the provider's list prices in US dollars."""

from sayso.models.messages import Usage
from sayso.models.profiles import Endpoint


def priced(endpoint: Endpoint, usage: Usage) -> Usage:
    cost = _cost(endpoint, usage)
    return usage.model_copy(update={"cost": cost or 0, "calls": 1, "unpriced_calls": int(cost is None)})


def _cost(endpoint: Endpoint, usage: Usage) -> float | None:
    profile = endpoint.profile
    if profile.input_price is not None or profile.output_price is not None:
        return (
            usage.input_tokens * (profile.input_price or 0) + usage.output_tokens * (profile.output_price or 0)
        ) / 1e6
    if profile.provider in ("local", "ollama", "vllm") or (profile.provider == "compatible" and endpoint.is_local):
        return 0
    import genai_prices

    counts = genai_prices.Usage(
        input_tokens=usage.input_tokens, output_tokens=usage.output_tokens, cache_read_tokens=usage.cached_tokens
    )
    try:
        if profile.provider == "compatible":
            return float(genai_prices.calc_price(counts, profile.model, provider_api_url=endpoint.url).total_price)
        seller = {"gemini": "google", "bedrock": "aws"}.get(profile.provider, profile.provider)
        return float(genai_prices.calc_price(counts, profile.model, provider_id=seller).total_price)
    except (LookupError, ValueError):
        return None
