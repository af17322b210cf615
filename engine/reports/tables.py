"""The tables of a stored audit, worded once for the pages, the command and the reports."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from engine.parity.criteria import ALPHA, POWER
from engine.reports.figures import fixed, p_value, percent, points

Block = dict[str, Any]
Stored = Mapping[str, Any]


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def table(header: Sequence[str], rows: Iterable[Sequence[str]], *, numbers: Iterable[int] = ()) -> Block:
    """`numbers` are the positions of the columns to align right."""
    return {"kind": "table", "header": list(header), "rows": list(map(list, rows)), "numbers": list(numbers)}


def in_order(report: Stored) -> list[tuple[str, Stored]]:
    """Gender, race, then the rest. PostgreSQL does not keep the order of a stored object's keys."""
    return sorted(report["dimensions"].items(), key=lambda pair: (pair[0] not in ("gender", "race"), pair[0]))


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
            f"the time, is {points(dimension['detectable'])} points."
        )
    return " ".join([*said, *{group["reason"] for group in dimension["groups"].values()}]).strip()
