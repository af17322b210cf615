"""Where things go in the dashboard's charts, in percent of the plot."""

import math
from collections.abc import Sequence
from datetime import date
from typing import Any

from engine.monitoring.weekly import Point
from engine.reports.plots import spanning
from monitoring.queries.traffic import Line, Rate


def _ticks(values: Sequence[float]) -> list[float]:
    return spanning(min(values), max(*values, min(values) + 0.02), 4)


def over_time(
    weeks: Sequence[date], points: Sequence[Point | None], *, percent: bool = True
) -> dict[str, Any]:
    """Empty if no week has a point."""
    shown = [(index, point) for index, point in enumerate(points) if point]
    if not shown:
        return {}
    ticks = _ticks([y for _, point in shown for y in (point.value, point.low, point.high) if y is not None])
    first = shown[0][0]
    width = 100 / (len(weeks) - first)

    def x(index: float) -> float:
        return round((index - first + 0.5) * width, 2)

    def y(value: float) -> float:
        return round(100 * (ticks[-1] - value) / (ticks[-1] - ticks[0]), 2)

    def said(value: float | None) -> str:
        return "" if value is None else f"{value:.1%}" if percent else f"{value:.3f}"

    rows = []
    for index, point in shown:
        row = {
            "week": weeks[index],
            "point": point,
            "x": x(index),
            "y": y(point.value),
            "value": said(point.value),
        }
        if index and (before := points[index - 1]):
            row["line"] = (x(index - 1), y(before.value))
        if point.low is not None and point.high is not None and point.expected is not None:
            row["band"] = (
                x(index - 0.5),
                y(point.high),
                round(y(point.low) - y(point.high), 2),
                x(index + 0.5),
            )
            row |= {"centre": y(point.expected), "limits": f"{said(point.low)} to {said(point.high)}"}
        rows.append(row)
    every = math.ceil((len(weeks) - first) / 4)
    return {
        "rows": rows,
        "width": round(width, 2),
        "ticks": [(y(tick), f"{tick:.0%}" if percent else f"{tick:g}") for tick in ticks],
        "dates": [(x(index), weeks[index]) for index in range(first, len(weeks), every)],
        "outside": sum(point.outside for _, point in shown),
    }


def side_by_side(lines: Sequence[Line]) -> list[tuple[Line, list[dict[str, Any]]]]:
    """Each line with its two rates, each on the scale that its column shares."""
    columns = [_column([getattr(line, name) for line in lines]) for name in ("acceptance", "prevalence")]
    return [(line, cells) for line, *cells in zip(lines, *columns, strict=True)]


def _column(rates: Sequence[Rate | None]) -> list[dict[str, Any]]:
    ends = [end for rate in rates if rate for end in (rate.value, *(rate.limits or rate.interval))]
    ticks = _ticks([0, *ends])

    def cell(rate: Rate) -> dict[str, Any]:
        low, high = rate.limits or rate.interval
        dot, start, width = (round(100 * value / ticks[-1], 1) for value in (rate.value, low, high - low))
        # Exact counts would let the withheld companies' be worked out from the total.
        about = round(rate.trials, 2 - len(str(rate.trials)))
        return {
            "rate": rate,
            "dot": dot,
            "start": start,
            "width": width,
            "low": low,
            "high": high,
            "about": about,
        }

    return [cell(rate) if rate else {} for rate in rates]
