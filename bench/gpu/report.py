"""The figures as text."""

from math import isnan, nan

from measure import Outcome
from rows import Row


def number(value: float) -> str:
    return "-" if isnan(value) else f"{value:.{2 if value < 10 else 1 if value < 1000 else 0}f}"


def details(row: Row, outcome: Outcome) -> str:
    lines = [f"{row.name}, in {row.unit}"]
    for name, seconds in outcome.seconds.items():
        error = f"   off by {outcome.errors[name]:.1e}" if name in outcome.errors else ""
        lines.append(f"  {name:44}{number(seconds * row.per_second):>9}{error}")
    lines += [f"  {name} FAILED: {why}" for name, why in outcome.failures.items()]
    return "\n".join(lines)


def verdict(row: Row, of_floor: float, lead: float) -> str:
    if row.least_lead:
        target, margin = f"lead >= {row.least_lead}", lead - row.least_lead
    elif row.most_of_floor:
        target, margin = f"x floor <= {row.most_of_floor}", row.most_of_floor - of_floor
    else:
        return ""
    return f"{target}: {'not judged' if isnan(margin) else 'met' if margin >= 0 else 'MISSED'}"


def heading(kernels: list[str]) -> str:
    return f"{'':24}" + "".join(f"{name:>9}" for name in [*kernels, "floor", "peer", "x floor", "lead"]) + "  target"


def summary(row: Row, outcome: Outcome, kernels: list[str]) -> str:
    """The ratios are those of the last kernels. cuDNN is shown in the details, but the banks' rival is the FFT."""
    rivals = [seconds for name, seconds in outcome.seconds.items() if name not in [*kernels, "floor", "cuDNN"]]
    *ours, floor = (outcome.seconds.get(name, nan) for name in [*kernels, "floor"])
    peer = min(rivals, default=nan)
    of_floor, lead = ours[-1] / floor, peer / ours[-1]
    figures = [*(seconds * row.per_second for seconds in [*ours, floor, peer]), of_floor, lead]
    cells = "".join(f"{number(figure):>9}" for figure in figures)
    return f"{row.name:12}{row.unit:12}{cells}  {verdict(row, of_floor, lead)}".rstrip()
