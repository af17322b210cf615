"""Where the parts of an interval chart go, in percent of its width. Pages and reports draw from this."""

from collections.abc import Mapping, Sequence
from math import ceil, floor, log10
from typing import Any

METRICS = {"flag_rate": "Flag rate", "accuracy": "Accuracy", "fpr": "Wrong flags", "fnr": "Misses"}
Scale = tuple[float, float]


def _place(figure: float, scale: Scale) -> float:
    return round(100 * min(1, max(0, (figure - scale[0]) / (scale[1] - scale[0]))), 2)


def interval_plot(
    value: float | None, interval: Sequence[float] | None, scale: Scale, band: Scale, good: bool
) -> dict[str, Any]:
    start, end = (_place(edge, scale) for edge in band)
    return {
        "dot": None if value is None else _place(value, scale),
        "ends": interval and [_place(edge, scale) for edge in interval],
        "band": start,
        "band_width": round(end - start, 2),
        "zero": _place(0, scale),
        "good": good,
    }


def ticks(scale: Scale, unit: float = 1) -> list[dict[str, Any]]:
    """At most five round figures along `scale`, labelled in multiples of `unit`."""
    rough = (scale[1] - scale[0]) / 4.5
    step = next(size for factor in (1, 2, 5, 10) if (size := factor * 10 ** floor(log10(rough))) >= rough)
    return [
        {"at": _place(count * step, scale), "label": f"{count * step / unit:g}".replace("-", "−")}
        for count in range(ceil(scale[0] / step), floor(scale[1] / step) + 1)
    ]


def forest(gaps: Sequence[Mapping[str, Any]], *, widest: bool = False) -> dict[str, Any]:
    """A row for each gap, or for each measure's `widest`, on one scale in points, with its margin shaded."""
    rows = []
    for metric in METRICS:
        # An interval that leaves the margin leads, so that a chart of the widest never hides one.
        ranked = sorted(
            (gap for gap in gaps if gap["metric"] == metric), key=lambda g: (_fits(g), -g["estimate"])
        )
        rows += ranked[:1] if widest else ranked
    if not rows:
        return {}
    ends = [end for gap in rows for end in (*gap["interval"], gap["margin"], -gap["margin"])]
    scale = min(ends) * 1.15, max(ends) * 1.15
    return {
        "ticks": ticks(scale, 0.01),
        "rows": [
            {
                **gap,
                "measure": METRICS[gap["metric"]],
                "plot": interval_plot(
                    gap["estimate"], gap["interval"], scale, (-gap["margin"], gap["margin"]), _fits(gap)
                ),
            }
            for gap in rows
        ],
    }


def _fits(gap: Mapping[str, Any]) -> bool:
    return all(abs(end) < gap["margin"] for end in gap["interval"])


def worth_plotting(dimension: Mapping[str, Any]) -> bool:
    return not dimension["invariant"] and "untestable" not in dimension["obstacles"]
