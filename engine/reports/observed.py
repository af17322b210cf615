"""A stored audit of observed groups as charts and tables, worded once for the pages and the reports."""

from typing import Any

from engine.parity.criteria import ALPHA
from engine.reports import plots
from engine.reports.figures import fixed, percent, points
from engine.reports.tables import Block, Stored, capital, table

# Past this many, the pairs are left to the JSON report.
MOST_GAPS = 120
RATES = {"selection_rate": "selection rate", "tpr": "true positive rate", "fpr": "false positive rate"}
MEASURES = {
    "demographic_parity": "Demographic parity",
    "equal_opportunity": "Equal opportunity",
    "equalised_odds": "Equalised odds",
}
ACCURACY_CAPTION = (
    "How often the model gives the right answer, with 90% intervals. The mark and its band are for all "
    "rows together. A hollow dot marks a group that is served worse than another, by more than chance."
)
METHOD = (
    "Each row has a right answer, the model's answer and, where it is known, a group. Groups are compared on "
    "accuracy and on absolute error, counted in levels of the scale. Each group's intervals come from "
    "resampling its rows. F1 weighs each level by its rows.",
    "Parity means that every gap's 90% interval lies inside its margin, every group has 10 rows, and the "
    "model beats chance. Disparity means that parity fails and some gap differs from zero, with the chance "
    f"of a false alarm held at {ALPHA:.0%} over all gaps and all such audits of the model. Anything else is "
    "inconclusive. Parity does not wait for intersections, but a gap there that differs and passes its "
    "margin is a disparity.",
    "Where groups' labels differ, even a perfect model selects them at different rates. So selection rates "
    "stand beside base rates, and decide only if they are given a margin. Demographic parity, equal "
    "opportunity and equalised odds are each the largest gap over all pairs of groups and all cuts of the "
    "scale. They do not decide, so read them too: groups can be wrong equally often in opposite directions.",
)
LIMITS = (
    "This report describes how a model's answers compare with the labels given, and cannot see bias that the "
    "labels share. Perceived groups are other people's impressions, not self-reports. Rows are taken to be "
    "independent: several from one person make intervals too narrow. It makes no claim of compliance with "
    "any law or regulation, and is not legal advice."
)


def names(report: Stored) -> list[str]:
    """The attribute that the headline speaks of, then the others, then intersections."""
    found = report["dimensions"]
    return sorted(
        found,
        key=lambda name: (
            not report["headline"].startswith(found[name]["headline"]),
            found[name]["crossed"],
            name,
        ),
    )


def tested(report: Stored) -> str:
    skipped = f" {report['skipped']:,} more lacked one, and were left out." if report["skipped"] else ""
    return (
        f"{report['scored']:,} rows with a label and a prediction.{skipped} Over them all, accuracy is "
        f"{percent(report['overall']['accuracy']['estimate'])} and absolute error "
        f"{fixed(report['overall']['mae']['estimate'], 2)}. The scale is {', '.join(report['levels'])}."
    )


def margins(report: Stored) -> str:
    given = report["margins"]
    said = f"{points(given['accuracy'])} points of accuracy; {given['mae']:g} of a level of absolute error"
    if given["selection"] is None:
        return f"{said}. Selection rates do not decide."
    return f"{said}; {points(given['selection'])} points of selection rate."


def dimension(report: Stored, name: str) -> dict[str, Any]:
    """One attribute's result, with its charts and tables."""
    result = report["dimensions"][name]
    groups = sorted(result["groups"].items(), key=lambda pair: pair[0].casefold())
    # With two levels, absolute error is only the other side of accuracy.
    repeats = len(report["levels"]) == 2 and report["margins"]["mae"] >= report["margins"]["accuracy"]
    gaps = [gap for gap in result["gaps"] if not (repeats and gap["metric"] == "mae")]
    worst = _quoting(result["worst"]) if result["worst"] in gaps else None
    drawn = list(map(_quoting, gaps))
    return {
        **result,
        "name": name,
        "sources": " ".join(
            f"{capital(part)}: {source}."
            for part in report.get("made_of", {}).get(name, ())
            if (source := report["sources"].get(part))
        ),
        "unknowns": f"Rows of unknown group: {result['unknown']:,} of {report['scored']:,}.",
        "accuracy": _accuracy(groups, report["overall"]["accuracy"], gaps),
        "widest": gaps and plots.widest({"gaps": drawn, "worst": worst}),
        "every": len(groups) > 2 and len(gaps) <= MOST_GAPS and plots.forest(drawn),
        "errors": _errors(groups),
        "selection": _selection(groups, result["reference"]),
        "notes": [f"{group}: {each['reason']}" for group, each in groups if each["reason"]],
        "fairness": table(
            ["Measure", "Largest gap"], ([label, fairness(result[key])] for key, label in MEASURES.items())
        ),
    }


def _quoting(gap: Stored) -> Stored:
    """Groups' names are people's own, and “35 and over over under 35” cannot be read."""
    return {**gap, "high": f"“{gap['high']}”", "low": f"“{gap['low']}”"}


def worse_off(gap: Stored) -> str:
    return gap["high" if gap["metric"] == "mae" else "low"]


def fairness(found: Stored) -> str:
    if (gap := found["gap"]) is None:
        return f"Undefined. {found['reason']}"
    doubt = "" if gap["differs"] else "As the largest of several, or on so few rows, it may be chance."
    size = (
        f"{points(gap['estimate'])} points ({' to '.join(map(points, gap['interval']))}) of "
        f"{RATES[gap['metric']]} from {found['level']} up: “{gap['high']}” over “{gap['low']}”."
    )
    return " ".join(filter(None, [size, doubt, found["reason"]]))


def _accuracy(groups: list[tuple[str, Stored]], overall: Stored, gaps: list[Stored]) -> dict[str, Any]:
    low, high = overall["interval"]
    ends = [low, high, *(end for _, each in groups for end in each["accuracy"]["interval"])]
    scale = max(min(ends) - 0.05, 0), min(max(ends) + 0.05, 1)
    behind = {worse_off(gap) for gap in gaps if gap["differs"] and gap["metric"] != "selection_rate"}
    rows = [
        {
            "measure": name,
            "between": f"{each['rows']:,} row{'s' * (each['rows'] != 1)}",
            **each["accuracy"],
            "plot": plots.interval_plot(
                each["accuracy"]["estimate"],
                each["accuracy"]["interval"],
                scale,
                (low, high),
                name not in behind,
                mark=overall["estimate"],
            ),
        }
        for name, each in groups
    ]
    return {"ticks": plots.ticks(scale, plots.POINT), "rows": rows}


def _errors(groups: list[tuple[str, Stored]]) -> Block:
    def shown(figure: Stored) -> str:
        return f"{fixed(figure['estimate'], 2)} ({' to '.join(fixed(end, 2) for end in figure['interval'])})"

    return table(
        ["Group", "Rows", "Accuracy", "F1", "Absolute error"],
        (
            [name, f"{each['rows']:,}", *(shown(each[key]) for key in ("accuracy", "f1", "mae"))]
            for name, each in groups
        ),
        numbers=range(1, 5),
    )


def _selection(groups: list[tuple[str, Stored]], reference: str | None) -> Block:
    return table(
        ["Group", "Selected", "Selection rate", "Base rate", "Impact ratio", "FPR", "FNR"],
        (
            [
                f"{name} (reference)" if name == reference else name,
                f"{each['selected']:,} of {each['rows']:,}",
                percent(each["selection_rate"]),
                percent(each["base_rate"]),
                fixed(each["impact_ratio"], 2),
                percent(each["fpr"]),
                percent(each["fnr"]),
            ]
            for name, each in groups
        ),
        numbers=range(1, 7),
    )
