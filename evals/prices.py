"""What tokens cost: as the user says, or as the `genai-prices` package lists. Never a guess."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ..agents.models import Answer
from ..motion.errors import KinesicError, quote, unknown
from .config_files import amount_of, text_of
from .records import Condition

Price = Callable[[int, int], float]
"""US dollars for so many input and output tokens."""


@dataclass(frozen=True)
class GivenPrice:
    """US dollars for a million tokens. With no `model` it holds for all that are not named."""

    model: str
    input: float
    output: float

    def __call__(self, input_tokens: int, output_tokens: int) -> float:
        return (self.input * input_tokens + self.output * output_tokens) / 1e6


def read_price(name: str, value: Any) -> GivenPrice:
    model, _, amounts = text_of(name, value).rpartition("=")
    # With a semicolon between them, the amounts may have decimal commas.
    parts = amounts.replace(",", ".").split(";") if ";" in amounts else amounts.split(",")
    if len(parts) != 2:
        raise KinesicError(
            f"{name} is {quote(value)}. Write MODEL=IN,OUT in US dollars for a million tokens, "
            "as my-model=0.5,1.5."
        )
    return GivenPrice(model.strip(), *(amount_of(name, part) for part in parts))


def require_known_models(given: Iterable[GivenPrice], models: Iterable[str]) -> None:
    known = list(dict.fromkeys(models))
    for price in given:
        if price.model and price.model not in known:
            raise KinesicError(
                f"For the price, this run has {unknown('model', price.model, known)}"
            )


def given_price(condition: Condition, given: Iterable[GivenPrice]) -> Price | None:
    by_model = {price.model: price for price in given}
    return by_model.get(condition.model) or by_model.get("")


def listed_price(condition: Condition) -> Price | None:
    """Return the price at the condition's server, or else that of the model's own maker."""
    provider, _, name = condition.model.partition(":")
    if condition.source != "model" or provider == "ollama":
        return None
    if provider not in ("openai", "anthropic"):
        name = condition.model
        provider = "anthropic" if name.startswith("claude-") else "openai"

    from genai_prices import Usage, calc_price

    def at(**seller: Any) -> Price:
        def price(input_tokens: int, output_tokens: int) -> float:
            usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens)
            return float(calc_price(usage, name, **seller).total_price)

        return price

    sellers = [at(provider_api_url=condition.server)] if condition.server else []
    for price in (*sellers, at(provider_id=provider)):
        try:
            price(1, 1)
        except LookupError:
            continue
        return price
    return None


def cost_of(answer: Answer, price: Price | None) -> float | None:
    if price is None or answer.input_tokens is None or answer.output_tokens is None:
        return None
    return price(max(answer.input_tokens, 0), max(answer.output_tokens, 0))


def rough_tokens(text: str) -> int:
    """Return a count for planning only: prompts and clips, full of numbers, run to about this."""
    return len(text) // 3
