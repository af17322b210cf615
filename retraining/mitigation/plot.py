"""The plot of overall against worst-group error, in the units of its viewBox."""

import math
from collections.abc import Callable, Sequence
from string import ascii_uppercase
from typing import Any

from engine.mitigation.methods import MAJORITY, UNMITIGATED
from engine.reports.plots import spanning

WIDTH, HEIGHT = 320, 240
LETTER = 10
# Points nearer than this share a label.
TOGETHER = 5


def keyed(result: dict[str, Any]) -> list[dict[str, Any]]:
    """Each method, with the letter and the shape that stand for it."""

    def shape(method: dict[str, Any]) -> str:
        named = {UNMITIGATED: "plain", result["recommended"]: "best"}
        return named.get(method["name"], "grouped" if method["needs_group"] else "other")

    methods = zip(ascii_uppercase, result["methods"], strict=False)
    return [{**each, "key": key, "shape": shape(each)} for key, each in methods]


def _axis(values: Sequence[float], length: int) -> tuple[Callable[[float], float], list[tuple[float, str]]]:
    """A scale that ends on round numbers, and its ticks."""
    ticks = spanning(max(0, min(values) - 0.005), max(values) + 0.005, 5)

    def place(value: float) -> float:
        return round(length * (max(value, 0) - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    return place, [(place(tick), f"{tick:.2f}") for tick in ticks]


def scatter(methods: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Each whisker is a change's interval, set on the unmitigated model's error."""
    plain = methods[0]["worst_group_mae"]
    real = [each for each in methods if each["name"] != MAJORITY]
    highest = max(plain + each["change"]["interval"][1] for each in real)
    # The baseline is often so far out that the others would shrink to a dot.
    shown = [each for each in methods if each in real or each["worst_group_mae"] <= highest]
    across, x_ticks = _axis([each["overall"]["mae"] for each in shown], WIDTH)
    up, y_ticks = _axis([plain + end for each in shown for end in each["change"]["interval"]], HEIGHT)
    points = [
        {
            "method": each,
            "x": across(each["overall"]["mae"]),
            "y": HEIGHT - up(each["worst_group_mae"]),
            "ends": [HEIGHT - up(plain + end) for end in each["change"]["interval"]],
        }
        for each in shown
    ]
    return {
        "points": points,
        "labels": _labels(points),
        "level": HEIGHT - up(plain),
        "x_ticks": x_ticks,
        "y_ticks": [(HEIGHT - at, text) for at, text in y_ticks],
        "beyond": next((each for each in methods if each not in shown), None),
    }


def _labels(points: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each beside its point, on whichever side leaves it the most room."""
    keys: dict[tuple[float, float], list[str]] = {}
    for point in points:
        here = point["x"], point["y"]
        near = next((spot for spot in keys if math.dist(spot, here) < TOGETHER), here)
        keys.setdefault(near, []).append(point["method"]["key"])
    taken, labels = [(x, y, 6.0) for x, y in keys], []
    for (x, y), letters in keys.items():
        half = LETTER * len(letters) / 2 + 2 * (len(letters) - 1)
        beside = [(x + dx * (half + 8), y + dy) for dy in (0, -12, 12) for dx in (1, -1)]
        sides = [*beside[:2], (x, y - 13), (x, y + 13), *beside[2:]]

        def room(spot: tuple[float, float], half: float = half) -> float:
            gaps = (max(abs(spot[0] - a) - half - reach, abs(spot[1] - b) - LETTER) for a, b, reach in taken)
            return min(1, *gaps, spot[0] - half, WIDTH + 20 - spot[0] - half)

        left, top = max(sides, key=room)
        taken.append((left, top, half))
        labels.append({"x": round(left, 1), "y": round(top + 4, 1), "text": " ".join(letters)})
    return labels
