"""`evenhand groups TABLE`: labels by group, and an audit of predictions, with no workspace."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from engine.errors import BadInput
from engine.groups import Distribution, GroupMargins, GroupReport, audit_groups, cross, distribution, skew
from engine.groups.report import Attribute, Estimate
from engine.reports.figures import fixed
from engine.reports.observed import MEASURES, fairness
from evenhand.management.files import NOT_PASSED, FileCommand, aligned, printable
from evenhand.management.reports import add_report_argument, check_reports, write_reports
from evenhand.management.tables import add_table_arguments, read_table


class Command(FileCommand):
    help = "Show labels by group. With --prediction, audit the errors too: exits 0 on parity and 1 if not."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_table_arguments(parser)
        add_report_argument(parser)
        parser.add_argument("--prediction", metavar="COL", help="the column of a model's answers, to audit")
        parser.add_argument(
            "--selected-from", metavar="LEVEL", help="the lowest level that counts as selected"
        )
        parser.add_argument(
            "--reference",
            metavar="COL=GROUP",
            action="append",
            default=[],
            help="the group that impact ratios divide by; the most selected, if left out",
        )
        parser.add_argument(
            "--selection-margin", metavar="N", type=float, help="let selection rates decide too, as in 0.1"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        for name in ("report", "selected_from", "reference", "selection_margin"):
            if options[name] and not options["prediction"]:
                raise BadInput(f"--{name.replace('_', '-')} is of an audit, so it needs --prediction.")
        check_reports(options["report"], options["table"], "table")
        table = read_table(options, *filter(None, [options["prediction"]]))
        labels, groupings, margin = table.answers[0], table.groupings, options["selection_margin"]
        if margin is not None and not 0 < margin < 1:
            raise BadInput("--selection-margin must be between 0 and 1.")
        references = {
            table.grid.name(n): g for n, _, g in (each.partition("=") for each in options["reference"])
        }
        if references.keys() - {each.attribute for each in groupings}:
            raise BadInput("--reference needs one of the --group columns, as in sex=M.")
        shown = [*groupings, cross(groupings)] if len(groupings) > 1 else groupings
        spread, scale = [distribution(labels, table.order, each) for each in shown], skew(labels, table.order)
        report = None
        if options["prediction"]:
            report = audit_groups(
                labels,
                table.answers[1],
                table.order,
                groupings,
                margins=GroupMargins(selection=margin),
                selected_from=options["selected_from"],
                references=references,
            )
        skipped = report.skipped if report else int((labels < 0).sum())
        left_out = f"Rows left out for a missing answer: {skipped:,}." if skipped else ""
        for warning in filter(None, [*table.grid.warnings, scale.warning, left_out]):
            self.tell(printable(f"Warning: {warning}"))
        if options["json"]:
            described = {"distributions": list(map(asdict, spread)), "scale": asdict(scale)}
            self.show_json((asdict(report) if report else {}) | described)
        else:
            lines = [
                *(_audit(report) if report else ()),
                *(line for each in spread for line in _labels(each)),
            ]
            self.show(map(printable, lines[:-1]))
        if report:
            origin = "Their labels and groups were taken as given, so there is no kappa."
            audit = {"subject": Path(options["table"]).name, "observed": True, "report": asdict(report)}
            write_reports(options["report"], audit | {"facts": [["Rows", origin]], "reproduce": []})
        if report and report.verdict != "parity":
            sys.exit(NOT_PASSED)


def _labels(found: Distribution) -> Iterator[str]:
    yield f"{found.headline} Unknown: {found.unknown:,}."
    yield from aligned(
        ["", *found.levels],
        *(
            [name, *(f"{count:,} ({count / sum(counts):.0%})" for count in counts)]
            for name, counts in found.counts.items()
            if any(counts)
        ),
    )
    yield from filter(None, [found.warning])
    yield ""


def _audit(report: GroupReport) -> Iterator[str]:
    yield f"{report.verdict.capitalize()}. {report.headline} {report.advice}".rstrip()
    yield f"Intervals are at 90%. Selected means {report.selected_from} or above."
    for name, found in report.dimensions.items():
        yield ""
        yield f"By {name}: {found.verdict}. Unknown: {found.unknown:,}."
        yield from _groups(found)
        yield from (f"{label}: {fairness(asdict(getattr(found, key)))}" for key, label in MEASURES.items())
    yield ""


def _groups(found: Attribute) -> Iterator[str]:
    yield from aligned(
        ["", "Rows", "Accuracy", "F1", "Absolute error", "Selected", "Base rate", "Impact ratio"],
        *(
            [
                name,
                f"{each.rows:,}",
                *map(_estimate, (each.accuracy, each.f1, each.mae)),
                f"{each.selected:,} ({each.selection_rate:.0%})",
                f"{each.base_rate:.0%}",
                fixed(each.impact_ratio, 2),
            ]
            for name, each in found.groups.items()
        ),
    )


def _estimate(figure: Estimate) -> str:
    return f"{figure.estimate:.2f} ({figure.interval[0]:.2f}-{figure.interval[1]:.2f})"
