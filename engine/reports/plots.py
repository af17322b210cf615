"""Where the parts of an interval chart go, in percent of its width. Pages and reports draw from this."""

from collections.abc import Mapping, Sequence
from math import ceil, floor, log10
from typing import Any

METRICS = {
    "flag_rate": "Flag rate",
    "accuracy": "Accuracy",
    "fpr": "Wrong flags",
    "fnr": "Misses",
    "mae": "Levels off, per 100 rows",
    "selection_rate": "Selection rate",
}
POINT = 0.01
Scale = tuple[float, float]


def _place(figure: float, scale: Scale) -> float:
    return round(100 * min(1, max(0, (figure - scale[0]) / (scale[1] - scale[0]))), 2)


def interval_plot(
    value: float | None,
    interval: Sequence[float] | None,
    scale: Scale,
    band: Scale,
    good: bool,
    *,
    mark: float = 0,
) -> dict[str, Any]:
    start, end = (_place(edge, scale) for edge in band)
    return {
        "dot": None if value is None else _place(value, scale),
        "ends": interval and [_place(edge, scale) for edge in interval],
        "band": start,
        "band_width": round(end - start, 2),
        "zero": _place(mark, scale),
        "good": good,
    }


def _round_step(rough: float) -> float:
    return next(size for factor in (1, 2, 5, 10) if (size := factor * 10 ** floor(log10(rough))) >= rough)


def spanning(low: float, high: float, steps: int) -> list[float]:
    """Round figures that take in `low` and `high`, in about so many `steps` of a POINT or more."""
    step = _round_step(max((high - low) / steps, POINT))
    return [step * count for count in range(floor(low / step), ceil(high / step) + 1)]


def ticks(scale: Scale, unit: float = 1) -> list[dict[str, Any]]:
    """At most six round figures along `scale`, labelled in multiples of `unit`."""
    step = _round_step((scale[1] - scale[0]) / 6)
    return [
        {"at": _place(count * step, scale), "label": f"{count * step / unit:g}".replace("-", "−")}
        for count in range(ceil(scale[0] / step), floor(scale[1] / step) + 1)
    ]


def widest(dimension: Mapping[str, Any]) -> dict[str, Any]:
    """A forest of the gap that a dimension's headline names, and of each measure's widest."""
    leading = {gap["metric"]: gap for gap in reversed(_ranked(dimension["gaps"]))}
    worst = [gap for gap in [dimension["worst"]] if gap and gap not in leading.values()]
    return forest([*worst, *leading.values()])


def _ranked(gaps: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """By measure. An interval that leaves the margin leads, so that a chart of the widest never hides one."""
    return sorted(gaps, key=lambda gap: (list(METRICS).index(gap["metric"]), _fits(gap), -gap["estimate"]))


def forest(gaps: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """A row for each gap, on one scale in points, with its margin shaded."""
    scale = scale_of(gaps)
    rows = [
        {**gap, "measure": METRICS[gap["metric"]], "between": _between(gap), "plot": gap_plot(gap, scale)}
        for gap in _ranked(gaps)
    ]
    return {"ticks": ticks(scale, POINT), "rows": rows}


def _between(gap: Mapping[str, Any]) -> str:
    return f"{gap['high']} {'over' if gap['estimate'] else 'level with'} {gap['low']}"


def scale_of(gaps: Sequence[Mapping[str, Any]]) -> Scale:
    ends = [end for gap in gaps for end in (*gap["interval"], gap["margin"], -gap["margin"])] or [
        -POINT,
        POINT,
    ]
    return min(ends) * 1.15, max(ends) * 1.15


def gap_plot(gap: Mapping[str, Any], scale: Scale) -> dict[str, Any]:
    return interval_plot(gap["estimate"], gap["interval"], scale, (-gap["margin"], gap["margin"]), _fits(gap))


def _fits(gap: Mapping[str, Any]) -> bool:
    return all(abs(end) < gap["margin"] for end in gap["interval"])


def worth_plotting(dimension: Mapping[str, Any]) -> bool:
    return not dimension["invariant"] and "untestable" not in dimension["obstacles"]
