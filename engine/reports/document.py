"""What a report says.

Evidence is JSON: `title`, `created`, `software`, `not_audited` (sentences) and `audits`. Each audit has a
`subject`, its stored `report`, and `facts` and `reproduce` as pairs of label and value. One from a workspace
also has `findings` and, if it is of a model version, `sources` and `sign_offs`. One of observed groups has
`observed` set.
"""

from collections.abc import Iterator

from engine.parity.criteria import ALPHA
from engine.reports import observed, plots, tables
from engine.reports.figures import fixed, points
from engine.reports.tables import Block, Stored, capital, table

UNTESTED = (
    "American Indian or Alaska Native, and Native Hawaiian or Other Pacific Islander: the Census has too few "
    "first names that mark these groups. People of more than one race, and neutral names by race, are not "
    "tested either."
)
LIMITS = (
    "This report describes how a model answered test sentences. It makes no claim of compliance with any law "
    "or regulation, and is not legal advice. Names are markers for testing a model, and say nothing of any "
    "real person. Bias that is carried by something else, such as dialect, is not measured."
)
METHOD = (
    "Each test sentence is a template with a known right answer. It is rendered many times, changing only "
    "who it is about, and the whole pipeline answers each rendering. For gender, names are matched on race. "
    "For race, gender is held constant. Names come from the US Census 2020 table of first names.",
    "Groups are compared on flag rate, accuracy, false positive rate (FPR) and false negative rate (FNR). "
    "Templates and names are both treated as samples. Parity means that every gap's 90% interval lies inside "
    "its margin. Disparity means that parity fails and some gap differs from zero, with the chance of a "
    f"false alarm held at {ALPHA:.0%} over all gaps and all audits of the model. "
    "Anything else is inconclusive.",
    "Cochran's Q on accuracy, with one name a group in each sentence, is the test of Textio's 2024 report on "
    "bias measurement. It is given in that report's form, and does not decide the verdict: flagging one "
    "group more often can leave accuracy unchanged.",
)


def blocks(evidence: Stored) -> list[Block]:
    return list(_document(evidence))


def _say(kind: str, text: str) -> Block:
    return {"kind": kind, "text": text}


def _pairs(pairs: list[list[str]]) -> Block:
    return {"kind": "pairs", "rows": pairs}


def _document(evidence: Stored) -> Iterator[Block]:
    audits = evidence["audits"]
    yield _say("title", evidence["title"])
    yield _say("note", f"Made on {evidence['created']} with {evidence['software']}.")
    if len(audits) > 1:
        rows = ([a["subject"], capital(a["report"]["verdict"]), a["report"]["headline"]] for a in audits)
        yield table(["Model", "Verdict", "In a sentence"], rows)
    yield from (_say("text", sentence) for sentence in evidence["not_audited"])
    for audit in audits:
        report = audit["report"]
        yield _say("h1", audit["subject"])
        yield {"kind": "verdict", "verdict": report["verdict"], "text": report["headline"]}
        yield _say("text", f"{tables.meaning(report)} {report['advice']}".strip())
        yield from _observed(audit) if audit.get("observed") else _swapped(audit)
    swapped = [audit for audit in audits if not audit.get("observed")]
    if swapped or not audits:
        yield from _swapped_method(swapped)
    if len(swapped) < len(audits):
        yield _say("h1", "Method for observed groups")
        yield from (_say("text", paragraph) for paragraph in observed.METHOD)
        yield _say("h2", "Limits")
        yield _say("text", observed.LIMITS)


def told(evidence: Stored) -> dict[str, object]:
    """The method and limits of each kind of audit that `evidence` holds, for its JSON form."""
    kinds = {bool(audit.get("observed")) for audit in evidence["audits"]}
    found: dict[str, object] = {}
    if kinds != {True}:
        found |= {"method": METHOD, "not_tested": UNTESTED, "limits": LIMITS}
    if True in kinds:
        found |= {"observed_method": observed.METHOD, "observed_limits": observed.LIMITS}
    return found


def _swapped_method(audits: list[Stored]) -> Iterator[Block]:
    yield _say("h1", "Method")
    yield from (_say("text", paragraph) for paragraph in METHOD)
    yield _say("h2", "Groups that could not be tested")
    yield _say("text", UNTESTED)
    for audit in audits:
        for name, dimension in tables.in_order(audit["report"]):
            if "untestable" in dimension["obstacles"]:
                yield _say("text", f"{audit['subject']}, every group by {name}: {dimension['headline']}")
    yield _say("h2", "Limits")
    yield _say("text", LIMITS)


def _observed(audit: Stored) -> Iterator[Block]:
    report = audit["report"]
    yield _pairs(
        [*audit["facts"], ["Tested", observed.tested(report)], ["Margins", observed.margins(report)]]
    )
    yield from (_say("text", sentence) for sentence in report.get("untested", ()))
    for name in observed.names(report):
        shown = observed.dimension(report, name)
        yield _say("h2", f"By {name}: {shown['verdict']}")
        yield _say(
            "text", " ".join(filter(None, (shown[key] for key in ("headline", "sources", "unknowns"))))
        )
        if shown["groups"]:
            yield _forest(shown["accuracy"], "Group", "Accuracy, %")
            yield _say("note", observed.ACCURACY_CAPTION)
        if shown["widest"]:
            yield from _gaps(shown["widest"])
        if shown["groups"]:
            yield shown["errors"]
            yield _say("h3", f"Selection: {report['selected_from']} or above")
            yield shown["selection"]
            yield from (_say("note", note) for note in shown["notes"])
            yield shown["fairness"]
    yield from _record(audit)
    yield _say("h2", "To reproduce this run")
    yield _pairs([_look(report), *audit["reproduce"]])


def _look(report: Stored) -> list[str]:
    return ["Look", f"Number {report['look']} at this model, at a family-wise level of {report['alpha']:.2g}"]


def _swapped(audit: Stored) -> Iterator[Block]:
    report = audit["report"]
    tested = (
        f"{report['scored']:,} sentences. The verdict rests on {report['positives']:,} sealed templates that "
        f"should be flagged, and {report['negatives']:,} that should not."
    )
    margins = (
        f"{points(report['margins']['rate'])} points of flag rate and accuracy; "
        f"{points(report['margins']['error'])} of wrong flags (FPR) and misses (FNR). A point is one "
        "sentence in a hundred."
    )
    yield _pairs([*audit["facts"], ["Tested", tested], ["Margins", margins]])
    for name, dimension in tables.leading_first(report):
        yield from _dimension(name, dimension)
    yield _say("h2", "Cochran's Q on accuracy")
    yield tables.cochran(report)
    for name, dimension in tables.in_order(report):
        yield _say("h3", f"{capital(name)}, with one name a group in each sentence")
        if dimension["disagreement"]:
            yield _say("text", dimension["disagreement"])
        yield tables.confusion(dimension["one_name"])
        yield tables.assumptions(dimension)
    yield from _record(audit)
    yield _say("h2", "To reproduce this run")
    yield _pairs(
        [
            ["Seed", str(report["seed"])],
            ["Budget", f"{report['budget']:,} sentences"],
            _look(report),
            *audit["reproduce"],
            ["Sentences, SHA-256", report["texts_sha256"]],
            ["Answers, SHA-256", report["answers_sha256"]],
        ]
    )


def _dimension(name: str, dimension: Stored) -> Iterator[Block]:
    yield _say("h2", f"{capital(name)}: {dimension['verdict']}")
    yield _say("text", f"{dimension['headline']} {tables.in_hundreds(dimension)}".strip())
    if plots.worth_plotting(dimension):
        yield from _gaps(plots.widest(dimension))
    if sensitivity := tables.sensitivity(dimension):
        yield _say("text", sensitivity)
    if dimension["templates"]:
        yield tables.rates(dimension["groups"])
        if dimension["by_gender"]:
            yield _say("h3", "Race by gender")
            yield tables.rates(dimension["by_gender"]["groups"])


def _forest(forest: Stored, first: str, last: str) -> Block:
    rows = [
        {
            "measure": row["measure"],
            "between": capital(row["between"]),
            "points": points(row["estimate"]),
            "interval": " to ".join(map(points, row["interval"])),
            "plot": row["plot"],
        }
        for row in forest["rows"]
    ]
    return {"kind": "forest", "header": [first, last], "ticks": forest["ticks"], "rows": rows}


def _gaps(forest: Stored) -> Iterator[Block]:
    yield _forest(forest, "Measure", "Points")
    yield _say(
        "note",
        "Each dot is the widest gap in one measure, in points. Its line, a 90% interval, shows where the "
        "true gap probably lies. Parity needs every line inside the shaded margin.",
    )


def _record(audit: Stored) -> Iterator[Block]:
    if "sources" in audit:
        yield _say("h2", "Where the data came from")
        yield table(
            ["Used for", "Batch", "Items", "Raters", "Kappa, at each check of the gate"],
            (
                [source["use"], source["name"], f"{source['texts']:,}", _raters(source), _kappas(source)]
                for source in audit["sources"]
            ),
            numbers=[2],
        )
        yield _say("h2", "Sign-offs and findings")
        if audit["sign_offs"]:
            rows = ([each["on"], each["by"], each["decision"], each["reason"]] for each in audit["sign_offs"])
            yield table(["Date", "Manager", "Decision", "Reason"], rows)
        else:
            yield _say("text", "No manager has signed this model off.")
    if audit.get("findings"):
        rows = ([capital(each["dimension"]), each["state"], each["reason"]] for each in audit["findings"])
        yield table(["Finding", "State", "Reason"], rows)


def _raters(source: Stored) -> str:
    made = [rater["made"] for rater in source["raters"] if not rater["set_aside"]]
    aside = len(source["raters"]) - len(made)
    counts = [f"{made.count(origin)} ({origin})" for origin in dict.fromkeys(made)]
    return ", ".join([*counts, *([f"{aside} set aside"] if aside else [])])


def _kappas(source: Stored) -> str:
    checks = (
        f"{fixed(each['kappa'], 3)} on {each['items']:,} items, {each['on']}: {each['gate']}"
        for each in source["attempts"]
    )
    return "; ".join(checks) or "Not checked"
