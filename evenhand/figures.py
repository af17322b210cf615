"""Numbers and charts, as every template shows them. An undefined figure says so, and is never 0."""

from collections.abc import Sequence
from typing import Any

from django import template

from catalog.models import Question

register = template.Library()
UNDEFINED = "undefined"


@register.filter
def fixed(value: float | None, decimals: int = 4) -> str:
    return UNDEFINED if value is None else f"{value:z,.{decimals}f}"


@register.filter
def percent(share: float | None, decimals: int = 1) -> str:
    return UNDEFINED if share is None else f"{share * 100:z.{decimals}f}%"


@register.filter
def points(share: float | None) -> str:
    return UNDEFINED if share is None else f"{share * 100:z.1f}"


@register.filter
def answer_to(index: int, question: Question) -> str:
    return question.answers[index]


@register.inclusion_tag("charts/range.html")
def kappa_chart(
    kappa: float | None, threshold: float, interval: Sequence[float] | None = None
) -> dict[str, Any]:
    """Kappa on a scale from 0 to 1, with the open gate's range shaded."""
    return _range(kappa, interval, (0, 1), (threshold, 1), kappa is not None and kappa > threshold)


@register.inclusion_tag("charts/range.html")
def gap_chart(gap: dict[str, Any], gaps: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """A gap on the scale that it shares with `gaps`, with its margin shaded."""
    ends = [end for other in gaps for end in (*other["interval"], other["margin"], -other["margin"])]
    inside = all(abs(end) < gap["margin"] for end in gap["interval"])
    scale = (min(ends) * 1.1, max(ends) * 1.1)
    return _range(gap["estimate"], gap["interval"], scale, (-gap["margin"], gap["margin"]), inside)


@register.inclusion_tag("charts/range.html")
def change_chart(estimate: float, interval: Sequence[float]) -> dict[str, Any]:
    """A change on a scale centred on zero, with improvement shaded."""
    reach = max(0.05, *map(abs, interval)) * 1.15
    return _range(estimate, interval, (-reach, reach), (0, reach), interval[1] >= 0)


def _range(
    value: float | None,
    interval: Sequence[float] | None,
    scale: tuple[float, float],
    band: tuple[float, float],
    good: bool,
) -> dict[str, Any]:
    def place(figure: float) -> float:
        return round(100 * min(1, max(0, (figure - scale[0]) / (scale[1] - scale[0]))), 2)

    return {
        "dot": None if value is None else place(value),
        "ends": interval and [place(end) for end in interval],
        "band": place(band[0]),
        "band_width": round(place(band[1]) - place(band[0]), 2),
        "zero": place(0),
        "good": good,
    }
