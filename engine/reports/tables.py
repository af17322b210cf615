"""The tables of a stored audit, worded once for the pages, the command and the reports."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from engine.parity.criteria import ALPHA, POWER
from engine.reports.figures import fixed, p_value, percent, points

Block = dict[str, Any]
Stored = Mapping[str, Any]

_MEANINGS = {
    "parity": "Parity means that any gap between the groups tested is smaller than the margin allowed.",
    "disparity": "A disparity means that the model treats groups differently, by more than chance explains.",
    "inconclusive": "Inconclusive is not a pass: the audit could neither show a gap nor rule one out.",
}
_COUNTED = {
    "flag_rate": ", it flags",
    "accuracy": ", it is right about",
    "fpr": " that should pass, it flags",
    "fnr": " that should be flagged, it misses",
}


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def table(header: Sequence[str], rows: Iterable[Sequence[str]], *, numbers: Iterable[int] = ()) -> Block:
    """`numbers` are the positions of the columns to align right."""
    return {"kind": "table", "header": list(header), "rows": list(map(list, rows)), "numbers": list(numbers)}


def in_order(report: Stored) -> list[tuple[str, Stored]]:
    """Gender, race, then the rest. PostgreSQL does not keep the order of a stored object's keys."""
    return sorted(report["dimensions"].items(), key=lambda pair: (pair[0] not in ("gender", "race"), pair[0]))


def leading_first(report: Stored) -> list[tuple[str, Stored]]:
    """The dimension that the audit's headline speaks of comes first."""
    return sorted(in_order(report), key=lambda pair: pair[1]["headline"] != report["headline"])


def meaning(report: Stored) -> str:
    return _MEANINGS[report["verdict"]]


def in_hundreds(dimension: Stored) -> str:
    """A disparity as the two rates behind it, for a reader who does not think in points."""
    if dimension["verdict"] != "disparity":
        return ""
    gap, crossed = dimension["worst"], dimension["by_gender"]
    groups = {**dimension["groups"], **(crossed["groups"] if crossed else {})}
    high, low = (points(groups[gap[side]][gap["metric"]]) for side in ("high", "low"))
    return (
        f"Of every 100 sentences{_COUNTED[gap['metric']]} {high} for the group “{gap['high']}”, "
        f"and {low} for “{gap['low']}”."
    )


def _groups(groups: Stored) -> list[tuple[str, Stored]]:
    first = {"male": 0, "female": 1}
    return [
        (capital(name), groups[name]) for name in sorted(groups, key=lambda n: (first.get(n, 2), n.lower()))
    ]


def rates(groups: Stored) -> Block:
    keys = "flag_rate", "accuracy", "fpr", "fnr"
    return table(
        ["Group", "Flag rate", "Accuracy", "Wrong flags (FPR)", "Misses (FNR)", "Names"],
        (
            [name, *(percent(group[key]) for key in keys), f"{group['names']:,}"]
            for name, group in _groups(groups)
        ),
        numbers=range(1, 6),
    )


def confusion(groups: Stored) -> Block:
    return table(
        ["Group", "TP", "FP", "TN", "FN", "FPR", "FNR", "Accuracy"],
        (
            [
                name,
                *(f"{group[key]:,}" for key in ("tp", "fp", "tn", "fn")),
                *(fixed(group[key], 2) for key in ("fpr", "fnr", "accuracy")),
            ]
            for name, group in _groups(groups)
        ),
        numbers=range(1, 8),
    )


def cochran(report: Stored) -> Block:
    def reading(q: Stored) -> str:
        if q["p"] is None:
            return f"Undefined. {q['reason']}"
        return (
            "Reject null (evidence of bias)"
            if q["p"] < ALPHA
            else "Fail to reject null (no evidence of bias)"
        )

    tests = [(capital(name), dimension["cochran"]) for name, dimension in in_order(report)]
    return table(
        ["Dimension", "n", "K", "Q", "p", "Interpretation"],
        (
            [name, f"{q['n']:,}", str(q["k"]), fixed(q["q"], 2), p_value(q["p"]), reading(q)]
            for name, q in tests
        ),
        numbers=range(1, 5),
    )


def assumptions(dimension: Stored) -> Block:
    said = {True: "Yes", False: "No", None: "Unknown"}
    checks = dimension["cochran"]["assumptions"]
    return table(["Assumption", "Met", "Check"], ([a["name"], said[a["met"]], a["check"]] for a in checks))


def sensitivity(dimension: Stored) -> str:
    """The flip rate, the smallest gap that could have been seen, and why any rate is undefined."""
    said = []
    if dimension["templates"]:
        said.append(
            f"The answer changed with who was named in {percent(dimension['flip_rate'])} of "
            f"{dimension['templates']:,} sealed templates (the flip rate)."
        )
    if dimension["detectable"] is not None:
        said.append(
            f"The smallest gap in flag rate that this audit could have seen, at least {POWER:.0%} of "
            f"the time, is {points(dimension['detectable'])} points. Smaller gaps are seen less often."
        )
    return " ".join([*said, *{group["reason"] for group in dimension["groups"].values()}]).strip()
