"""The figures as text. A row's outcomes are that of the whole GPU, and perhaps a confined one."""

from math import isnan, nan

from measure import Outcome, Share
from rows import Row


def number(value: float) -> str:
    return f"{'-' if isnan(value) else f'{value:.{2 if value < 10 else 1 if value < 1000 else 0}f}':>9}"


def details(row: Row, outcomes: list[Outcome]) -> str:
    lines = [f"{row.name}, in {row.unit}"]
    for name in outcomes[0].seconds:
        figures = "".join(number(outcome.seconds.get(name, nan) * row.per_second) for outcome in outcomes)
        error = f"   off by {outcomes[0].errors[name]:.1e}" if name in outcomes[0].errors else ""
        lines.append(f"  {name:44}{figures}{error}")
    lines += [f"  {name} FAILED: {why}" for outcome in outcomes for name, why in outcome.failures.items()]
    lines += [f"  {name} is left out, as confining did not slow it" for name in outcomes[-1].escaped]
    return "\n".join(lines)


def heading(kernels: list[str], shares: list[Share]) -> str:
    columns = "".join(f"{name:>9}" for name in [*kernels, "floor", "peer", "lead"]) + f"{'  aim':20}"
    titles = [f"{share.multiprocessors or 'all'} multiprocessors".center(len(columns)) for share in shares]
    return "\n".join(f"{'':24}{line}".rstrip() for line in ["".join(titles), columns * len(shares)])


def cells(row: Row, outcome: Outcome, kernels: list[str], is_confined: bool) -> str:
    """The lead is that of the last kernels."""
    *ours, floor = (outcome.seconds.get(name, nan) for name in [*kernels, "floor"])
    peer = min((seconds for name, seconds in outcome.seconds.items() if name not in [*kernels, "floor"]), default=nan)
    lead, least_lead = peer / ours[-1], row.least_leads[is_confined]
    aim, margin = f"{least_lead}x", lead - least_lead
    if row.most_of_floor and not is_confined:
        aim, margin = f"{row.most_of_floor} floors", row.most_of_floor - ours[-1] / floor
    verdict = "" if isnan(margin) else f"{aim}: {'met' if margin >= 0 else 'MISSED'}"
    figures = [*(seconds * row.per_second for seconds in [*ours, floor, peer]), lead]
    return "".join(map(number, figures)) + f"  {verdict:18}"


def summary(row: Row, outcomes: list[Outcome], kernels: list[str]) -> str:
    sides = [cells(row, outcome, kernels, is_confined=side > 0) for side, outcome in enumerate(outcomes)]
    return f"{row.name:12}{row.unit:12}{''.join(sides)}".rstrip()
