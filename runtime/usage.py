"""What a run used: one charge for each call, summed for each role."""

from collections.abc import Sequence

from typing_extensions import TypedDict


class Charge(TypedDict):
    role: str
    input_tokens: int
    output_tokens: int
    search_credits: float
    dollars: float | None


class Totals(TypedDict):
    calls: int
    input_tokens: int
    output_tokens: int
    total_tokens: int
    search_credits: float
    dollars: float | None


class Usage(Totals):
    by_role: dict[str, Totals]


def total(charges: Sequence[Charge]) -> Totals:
    """One unknown price makes the sum unknown."""
    read = sum(charge["input_tokens"] for charge in charges)
    written = sum(charge["output_tokens"] for charge in charges)
    known = [charge["dollars"] for charge in charges if charge["dollars"] is not None]
    return Totals(
        calls=len(charges),
        input_tokens=read,
        output_tokens=written,
        total_tokens=read + written,
        search_credits=sum(charge["search_credits"] for charge in charges),
        dollars=round(sum(known), 8) if len(known) == len(charges) else None,
    )


def summarize(charges: Sequence[Charge]) -> Usage:
    roles = dict.fromkeys(charge["role"] for charge in charges)
    by_role = {role: total([charge for charge in charges if charge["role"] == role]) for role in roles}
    return Usage(**total(charges), by_role=by_role)


def usage_line(usage: Totals) -> str:
    cost = "cost unknown" if usage["dollars"] is None else f"${usage['dollars']:.4f}"
    credits = f", {usage['search_credits']:g} search credits" if usage["search_credits"] else ""
    return f"{usage['input_tokens']:,} tokens in, {usage['output_tokens']:,} out{credits}, {cost}"
