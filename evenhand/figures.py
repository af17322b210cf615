"""Numbers and charts, as every template shows them."""

from collections.abc import Sequence
from typing import Any

from django import template

from catalog.models import Question
from engine.reports.figures import fixed, percent, points
from engine.reports.plots import interval_plot, ticks
from retraining.kinds import kind_of

register = template.Library()
register.filter(fixed)
register.filter(percent)
register.filter(points)
register.filter(kind_of)


@register.filter
def answer_to(index: int, question: Question) -> str:
    return question.answers[index]


@register.inclusion_tag("charts/range.html")
def kappa_chart(
    kappa: float | None, threshold: float, interval: Sequence[float] | None = None
) -> dict[str, Any]:
    """Kappa on a scale from 0 to 1, with the open gate's range shaded."""
    good = kappa is not None and kappa > threshold
    return {"plot": interval_plot(kappa, interval, (0, 1), (threshold, 1), good)}


@register.inclusion_tag("charts/axis.html")
def kappa_axis() -> dict[str, Any]:
    return {"ticks": ticks((0, 1))}


@register.inclusion_tag("charts/change.html")
def change_chart(estimate: float, interval: Sequence[float]) -> dict[str, Any]:
    """A change on a scale centred on zero, with improvement shaded."""
    reach = max(0.05, *map(abs, interval)) * 1.15
    scale = -reach, reach
    return {
        "plot": interval_plot(estimate, interval, scale, (0, reach), interval[1] >= 0),
        "ticks": ticks(scale),
    }
