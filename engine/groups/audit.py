"""Whether a model's errors fall alike on groups of real people."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import comb, inf, sqrt

import numpy as np
import scipy

from engine.errors import BadInput
from engine.formats.spelling import fold, listed, quoted
from engine.groups import wording
from engine.groups.gaps import FEWEST_ROWS, Tables, deciding, fairness, measure_gaps
from engine.groups.grouping import Grouping, cross
from engine.groups.report import Attribute, Estimate, GroupMargins, GroupReport, Observed
from engine.groups.scores import METRICS, RESAMPLES, intervals, score, tally
from engine.parity.criteria import ALPHA, Obstacle, alpha_at
from engine.parity.report import Gap, Verdict

MARGINS = GroupMargins()


@dataclass(frozen=True)
class _Terms:
    """What every attribute of one audit is judged by. A gap differs when its p is below `level`."""

    order: Sequence[str]
    cut: int
    margins: GroupMargins
    level: float
    rows: int
    beats_chance: bool
    resamples: int


def audit_groups(
    truth: np.ndarray,
    predicted: np.ndarray,
    order: Sequence[str],
    groupings: Sequence[Grouping],
    *,
    margins: GroupMargins = MARGINS,
    selected_from: str | None = None,
    references: Mapping[str, str] | None = None,
    intersections: Sequence[Grouping] | None = None,
    look: int = 1,
    resamples: int = RESAMPLES,
) -> GroupReport:
    """Audit each attribute, and the `intersections`: by default that of them all, if there are several.

    `truth` and `predicted` hold places in `order`, or -1. A row is selected when its prediction is
    `selected_from` or above: by default the top level. `references` names, by attribute, the group that
    impact ratios divide by: by default the most selected. Parity does not wait for the intersection, whose
    cells are small, but a disparity there counts.
    """
    scored = (truth >= 0) & (predicted >= 0)
    if not scored.any():
        raise BadInput("An audit needs rows with both a label and a prediction.")
    truth, predicted = truth[scored], predicted[scored]
    cuts = {fold(level): at for at, level in enumerate(order) if at}
    if (cut := cuts.get(fold(selected_from or order[-1]))) is None:
        raise BadInput(f"Selection must start at one of {listed(order[1:])}.")

    if intersections is None:
        intersections = [cross(groupings)] if len(groupings) > 1 else []
    tables = {}
    for each in [*groupings, *intersections]:
        counts = tally(truth, predicted, each.codes[scored], len(each.names), len(order))
        tables[each.attribute] = {name: t for name, t in zip(each.names, counts, strict=True) if t.any()}
    whole = tally(truth, predicted, np.zeros_like(truth), 1, len(order))[0]
    # For yes/no labels absolute error is the error rate, so its test repeats that of accuracy.
    tests = sum(comb(len(each), 2) for each in tables.values()) * (len(deciding(margins)) - (len(order) == 2))
    terms = _Terms(
        order, cut, margins, alpha_at(look) / max(tests, 1), len(truth), _beats_chance(whole), resamples
    )
    dimensions = {
        name: _judge(name, each, terms, (references or {}).get(name), crossed=at >= len(groupings))
        for at, (name, each) in enumerate(tables.items())
    }

    plain = [name for name, each in dimensions.items() if not each.crossed]
    found = [each for each in dimensions.values() if each.verdict == "disparity"]
    # The hardest to settle speaks for all, so that its advice is enough for the others too.
    unsettled = [name for name in plain if dimensions[name].verdict == "inconclusive"]
    unsettled.sort(key=lambda name: -_difficulty(dimensions[name], terms.level))
    found += [dimensions[name] for name in unsettled]
    verdict: Verdict
    if found:
        verdict, headline, advice = found[0].verdict, found[0].headline, found[0].advice
    elif plain:
        verdict, headline, advice = "parity", wording.parity(plain, margins), ""
    else:
        verdict, headline, advice = "inconclusive", *wording.NO_GROUPS
    caveat = wording.unknowns({name: dimensions[name].unknown for name in plain}, len(truth))
    return GroupReport(
        verdict=verdict,
        headline=f"{headline} {caveat}".strip(),
        caveat=caveat,
        advice=advice,
        scored=len(truth),
        skipped=int((~scored).sum()),
        levels=list(order),
        selected_from=order[cut],
        overall=_estimates(whole, resamples),
        dimensions=dimensions,
        margins=margins,
        look=look,
        alpha=alpha_at(look),
    )


def _judge(name: str, tables: Tables, terms: _Terms, reference: str | None, *, crossed: bool) -> Attribute:
    rates = {group: table[:, terms.cut :].sum() / table.sum() for group, table in tables.items()}
    small = [group for group, table in tables.items() if table.sum() < FEWEST_ROWS]
    if reference is None:
        reference = max(rates, key=lambda group: (group not in small, rates[group]), default=None)
    elif (reference := {fold(group): group for group in tables}.get(fold(reference))) is None:
        raise BadInput(f"The reference for {quoted(name)} must be one of {listed(tables)}.")
    groups = {group: _observe(table, terms, rates[reference or group]) for group, table in tables.items()}
    gaps = measure_gaps(tables, terms.margins, terms.cut, terms.level)
    fits = all(gap.within_margin for gap in gaps)
    # An intersection seldom fits its margins, so there a gap must also be large enough to matter.
    differing = [gap for gap in gaps if gap.differs and (not crossed or gap.estimate >= gap.margin)]

    verdict: Verdict = "inconclusive"
    worst = max(gaps, key=lambda gap: max(gap.interval[1], -gap.interval[0]) / gap.margin, default=None)
    if differing and not fits:
        worst = max(differing, key=lambda gap: gap.estimate / gap.margin)
        verdict, headline, advice = (
            "disparity",
            wording.disparity(worst, name, groups),
            wording.DISPARITY_ADVICE,
        )
    elif worst is None:
        headline, advice = wording.one_group(name)
    elif not terms.beats_chance:
        headline, advice = wording.CHANCE, "Improve the model, or add rows, and audit it again."
    elif small:
        headline, advice = wording.too_small(small, name)
    elif fits:
        verdict, headline, advice = "parity", wording.parity([name], terms.margins), ""
    else:
        headline = wording.uncertain(worst, name)
        advice = wording.more_rows(_growth_to_settle(gaps, terms.level), terms.rows)
    margin = terms.margins.selection or terms.margins.accuracy
    return Attribute(
        verdict=verdict,
        headline=headline,
        advice=advice,
        crossed=crossed,
        obstacles=[] if terms.beats_chance else [Obstacle.CHANCE],
        unknown=terms.rows - sum(each.rows for each in groups.values()),
        groups=groups,
        reference=reference,
        gaps=gaps,
        worst=worst,
        demographic_parity=fairness(tables, terms.order, ["selection_rate"], margin),
        equal_opportunity=fairness(tables, terms.order, ["tpr"], margin),
        equalised_odds=fairness(tables, terms.order, ["tpr", "fpr"], margin),
    )


def _estimates(table: np.ndarray, resamples: int) -> dict[str, Estimate]:
    bounds = intervals(table[None], resamples=resamples)[0].tolist()
    return dict(zip(METRICS, map(Estimate, score(table).tolist(), bounds, strict=True), strict=True))


def _observe(table: np.ndarray, terms: _Terms, reference_rate: float) -> Observed:
    cut = terms.cut
    rows, selected, positives = int(table.sum()), int(table[:, cut:].sum()), int(table[cut:].sum())
    reasons = {
        "The false negative rate is undefined: the group has no positives.": not positives,
        "The false positive rate is undefined: the group has no negatives.": positives == rows,
        "The impact ratio is undefined: nobody in the reference group is selected.": not reference_rate,
    }
    return Observed(
        rows=rows,
        **_estimates(table, terms.resamples),
        selected=selected,
        positives=positives,
        selection_rate=selected / rows,
        base_rate=positives / rows,
        impact_ratio=float(selected / rows / reference_rate) if reference_rate else None,
        fpr=int(table[:cut, cut:].sum()) / (rows - positives) if positives < rows else None,
        fnr=int(table[cut:, :cut].sum()) / positives if positives else None,
        confusion=table.tolist(),
        reason=" ".join(reason for reason, holds in reasons.items() if holds),
    )


def _beats_chance(table: np.ndarray) -> bool:
    """Whether predictions rise with the labels, by Mantel's one-sided test of trend."""
    shares, values = table / table.sum(), np.arange(len(table))
    true, said = shares.sum(axis=1), shares.sum(axis=0)
    rows, columns = values - true @ values, values - said @ values
    spread = sqrt((true @ rows**2) * (said @ columns**2))
    return bool(
        rows @ shares @ columns * sqrt(table.sum() - 1) > scipy.special.ndtri(1 - ALPHA) * spread + 1e-9
    )


def _difficulty(attribute: Attribute, level: float) -> float:
    if not attribute.gaps or any(group.rows < FEWEST_ROWS for group in attribute.groups.values()):
        return inf
    return _growth_to_settle(attribute.gaps, level)


def _growth_to_settle(gaps: Sequence[Gap], level: float) -> float:
    """The multiple of the rows at which every gap would fit, or one would differ, if estimates held."""
    usual, strict = float(scipy.special.ndtri(1 - ALPHA)), float(scipy.special.ndtri(1 - level / 2))
    to_fit = max(usual * g.se / (g.margin - g.estimate) if g.estimate < g.margin else inf for g in gaps)
    to_differ = min(strict * g.se / g.estimate if g.estimate else inf for g in gaps)
    return min(to_fit, to_differ) ** 2
